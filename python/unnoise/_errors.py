"""An exception for each of the library's status codes."""

from typing import NoReturn


class Error(Exception):
    """A job or a stream failed. The message is the library's."""


class UsageError(Error, ValueError):
    """A setting or an argument is wrong."""


class DataError(Error, ValueError):
    """The data are damaged, or unfit for the job."""


class DivergedError(Error, ArithmeticError):
    """A given setting is unstable on this data. The message names a stable one."""


class FileError(Error, OSError):
    """Reading or writing failed."""


_BY_STATUS: dict[int, type[Exception]] = {1: UsageError, 2: MemoryError, 3: DivergedError, 4: DataError, 5: FileError}


def fail(status: int, message: str) -> NoReturn:
    """The extension calls this with a un_status."""
    raise _BY_STATUS.get(status, Error)(message)

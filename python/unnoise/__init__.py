"""Removes noise from sound, ECG/EEG and sensor recordings.

    cleaned = unnoise.cancel(primary, reference, rate=8000).cleaned

Each of the command's jobs is a function, whose keywords are the command's options. The classes
clean live signals a block at a time.
"""

from . import _core
from ._api import *  # noqa: F403
from ._errors import DataError as DataError
from ._errors import DivergedError as DivergedError
from ._errors import Error as Error
from ._errors import FileError as FileError
from ._errors import UsageError as UsageError
from ._result import Result as Result
from .dask import map_job as map_job

__version__ = _core.version

"""What users pass, turned into what the extension takes."""

import os
from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._errors import UsageError
from ._tables import Option

Path: TypeAlias = str | os.PathLike[str]
Signal: TypeAlias = ArrayLike | os.PathLike[str]
Samples: TypeAlias = NDArray[np.floating[Any]]

FLOAT32, FLOAT64 = np.dtype(np.float32), np.dtype(np.float64)
_READ_IN_PLACE = frozenset(np.dtype(code) for code in "fdbhilqBHILQ")


def is_path(value: object) -> bool:
    return isinstance(value, (str, os.PathLike))


def texts(option: Option, value: Any) -> list[bytes]:
    """The value as the command line would give it: a text for each time that the option is set."""
    if option.kind == "flag" and value in (True, False):
        return [b"true" if value else b"false"]
    if option.kind == "real" and isinstance(value, np.floating):
        value = float(value)
    if isinstance(value, str) or not isinstance(value, Iterable) or option.kind != "list":
        return [str(value).encode()]
    items = [str(item).encode() for item in value]
    if not items and option.name == "remove":
        return [b"none"]
    if not items:  # Left unset, it would choose every channel.
        raise UsageError(f"{option.keyword} is empty; name at least one, or leave it out")
    return items


def numbers(signal: Any, name: str) -> np.ndarray:
    """`signal` as an array that the extension can read, which is a copy only if it must be."""
    array = np.asarray(signal)
    if type(signal) is not np.ndarray and np.ma.is_masked(signal):
        return np.where(signal.mask, np.nan, numbers(array, name))
    if array.dtype in _READ_IN_PLACE and array.flags.aligned:
        return array
    if array.dtype.kind not in "fiubO":
        raise TypeError(f"{name} holds {array.dtype}; use real numbers")
    return array.astype(FLOAT32 if array.dtype.kind == "f" and array.itemsize <= FLOAT32.itemsize else FLOAT64)


def frames_by_channels(array: np.ndarray, name: str, axes: str | None) -> np.ndarray:
    if array.ndim == 1:
        return array[:, np.newaxis]
    if array.ndim != 2:
        raise UsageError(f"{name} has the shape {array.shape}; use frames, or frames by channels")
    if axes == "channels-first":
        return array.T
    frames, channels = array.shape
    if axes != "frames-first" and 0 < frames < channels:
        raise UsageError(
            f"{name} looks transposed: its shape {array.shape} means {frames} frames of {channels} channels. "
            'Pass its .T, or say how it is laid out with axes="channels-first" or axes="frames-first"'
        )
    return array

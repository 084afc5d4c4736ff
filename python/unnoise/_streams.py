"""What the streaming classes share. The build adds a constructor for each from the option tables."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._errors import UsageError
from ._tables import STREAMS
from ._values import FLOAT32, FLOAT64, Samples, numbers, texts

_MOST_CHANNELS = 1024


class Stream:
    """Cleans a signal a block at a time. Any cutting into blocks gives the same samples."""

    def __init__(self, kind: str, channels: int, keywords: dict[str, Any]) -> None:
        if not 1 <= channels <= _MOST_CHANNELS:
            raise UsageError(f"channels is {channels}; use 1 to {_MOST_CHANNELS}")
        given = [option for option in STREAMS[kind] if keywords[option.keyword] is not None]
        settings = {option.name: texts(option, keywords[option.keyword])[0] for option in given}
        self._cores = [_core.Stream(kind, settings) for _ in range(channels)]
        self._references, bits = self._cores[0].takes()
        self._dtype = np.dtype(f"float{bits}") if bits else None  # To work in, if not that of each block.

    @property
    def latency(self) -> int:
        """By how many samples the output lags. That many gaps (NaN) flush it."""
        return self._cores[0].latency()

    def reset(self) -> None:
        """Forgets all that was learnt."""
        for core in self._cores:
            core.reset()

    def _process(self, signal: ArrayLike, reference: ArrayLike | None) -> Samples:
        block = numbers(signal, "the block")
        returned = FLOAT32 if block.dtype == FLOAT32 else FLOAT64
        dtype = returned if self._dtype is None else self._dtype
        rows = _rows(block, "the block", len(self._cores), dtype)
        references = []
        if reference is not None:
            references.append(_rows(numbers(reference, "the reference"), "the reference", self._references, dtype))
            if references[0].shape[-1] != rows.shape[-1]:
                raise UsageError(f"the block has {rows.shape[-1]} frames, but the reference {references[0].shape[-1]}")
        cleaned = np.empty(rows.shape, dtype)
        if rows.ndim == 1:
            self._cores[0].process(rows, cleaned, *references)
        else:
            for core, row, cleaned_row in zip(self._cores, rows, cleaned, strict=True):
                core.process(row, cleaned_row, *references)
            cleaned = cleaned.T
        return cleaned if dtype is returned else cleaned.astype(returned)


def _rows(block: np.ndarray, name: str, channels: int, dtype: np.dtype) -> np.ndarray:
    """Channels by frames, or frames alone, each next to the last in memory."""
    if block.ndim <= 1 and channels == 1:
        return np.ascontiguousarray(block, dtype)
    if block.shape[1:] != (channels,):
        hint = "it looks transposed, so pass its .T" if block.ndim == 2 and len(block) == channels else ""
        wanted = f"use frames by {channels}, as the stream was made for"
        raise UsageError(f"{name} has the shape {block.shape}; {hint or wanted}")
    return np.ascontiguousarray(block.T, dtype)


class LoneStream(Stream):
    def process(self, block: ArrayLike) -> Samples:
        """Cleans frames, or frames by channels. float32 gives float32, and all else float64."""
        return self._process(block, None)


class PairedStream(Stream):
    def process(self, primary: ArrayLike, reference: ArrayLike) -> Samples:
        """The primary minus what the reference predicts of it. float32 gives float32, and all else float64.

        Each is frames, or frames by channels. Every channel of the primary uses all references.
        """
        if reference is None:
            raise TypeError("the reference is None")
        return self._process(primary, reference)


class WeightedStream(PairedStream):
    @property
    def weights(self) -> NDArray[np.float64]:
        """The taps of each reference in turn, the newest sample's first, then the offset if there is a bias.

        With several channels, each has a row. Setting the weights resets the filter first.
        """
        rows = [np.frombuffer(core.get_weights()) for core in self._cores]
        return rows[0] if len(rows) == 1 else np.stack(rows)

    @weights.setter
    def weights(self, weights: ArrayLike) -> None:
        rows = np.array(weights, FLOAT64, order="C").reshape(len(self._cores), -1)
        for core, row in zip(self._cores, rows, strict=True):
            core.set_weights(row)

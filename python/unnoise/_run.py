"""Runs a job on arrays and files."""

import json
import os
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np

from . import _core
from ._errors import DataError
from ._result import Result
from ._tables import JOBS, Job, Option
from ._values import FLOAT32, FLOAT64, frames_by_channels, is_path, numbers, texts

AnyResult = TypeVar("AnyResult", bound=Result)

_MATRICES = ("mixing", "unmixing")  # Outputs that are not signals, and keep their own shape and precision.


@dataclass(frozen=True)
class _Call:
    job: Job
    inputs: list[Any]  # Paths and arrays.
    given: dict[str, Any]  # By keyword.
    is_rehearsal: bool = False  # Run for the report alone, so nothing is kept or written.

    def options(self) -> list[tuple[Option, Any]]:
        """Those that were given, with their values. The main output is an array unless it has a path."""
        values = ((option, self.given.get(option.keyword, option.name == "output")) for option in self.job.options)
        return [(option, value) for option, value in values if value is not False]

    @property
    def axes(self) -> str:
        return str(self.given.get("axes")).lower()

    def dtype(self, attribute: str) -> np.dtype:
        is_single = getattr(self.inputs[0], "dtype", None) == FLOAT32
        return FLOAT32 if is_single and attribute not in _MATRICES else FLOAT64

    def shaped(self, sink: _core.Sink, attribute: str) -> np.ndarray:
        """What the sink holds, laid out like the first input."""
        frames, channels, _ = sink.layout()
        array = np.frombuffer(memoryview(sink), self.dtype(attribute)).reshape(frames, channels)
        if attribute in _MATRICES:
            return array
        if channels == 1 and getattr(self.inputs[0], "ndim", 1) == 1:
            return array.reshape(frames)
        return array.T if self.axes == "channels-first" else array


def _role(job: Job, index: int) -> str:
    last = len(job.roles) - 1
    role = job.roles[min(index, last)].removesuffix("...")
    return role if index <= last else f"{role} {index - last + 1}"


def _read(task: _core.Task, call: _Call, option: str | None, signal: Any, name: str) -> None:
    if is_path(signal):
        task.read_file(option, os.fsencode(signal))
    else:
        array = frames_by_channels(numbers(signal, name), name, call.axes)
        task.read_array(option, array, name, bool(call.given.get("audio")))


def _open_inputs(task: _core.Task, call: _Call) -> None:
    """Settings come first, since they tell how files are read."""
    options = call.options()
    for option, value in options:
        if not option.is_read and not option.is_written:
            for text in texts(option, value):
                task.set(option.name, text)
    for index, signal in enumerate(call.inputs):
        _read(task, call, None, signal, _role(call.job, index))
    for option, value in options:
        if option.kind == "source":
            _read(task, call, option.name, value, option.keyword)
        elif option.is_read and isinstance(value, str) and value.lstrip().startswith("{"):
            task.set(option.name, value.encode())
        elif option.is_read:
            task.read_document(option.name, os.fsencode(value))


def _open_outputs(task: _core.Task, call: _Call) -> dict[str, _core.Sink]:
    sinks = {}
    for option, value in call.options():
        if option.is_written and value is not True and not is_path(value):
            raise TypeError(f"{option.keyword} is of type {type(value).__name__}; use True or a path")
        if option.kind == "document out":
            task.set(option.name, b"wanted")
        elif option.kind == "sink" and is_path(value) and not call.is_rehearsal:
            task.write_file(option.name, os.fsencode(value))
        elif option.kind == "sink":
            attribute = call.job.attribute(option)
            sinks[attribute] = _core.Sink(0 if call.is_rehearsal else call.dtype(attribute).itemsize)
            task.write_array(option.name, sinks[attribute])
    return sinks


def _take_documents(task: _core.Task, call: _Call) -> dict[str, str]:
    documents = {}
    for option, value in call.options():
        if option.kind == "document out":
            text = documents[call.job.attribute(option)] = task.document(option.name)
            if is_path(value) and not call.is_rehearsal:
                task.write_text(os.fsencode(value), text)
    return documents


def _perform(call: _Call) -> tuple[dict[str, Any], dict[str, Any], float | None, str | None]:
    """The facts, the outputs, their rate, and the report if one was asked for."""
    with closing(_core.Task(call.job.name)) as task:
        _open_inputs(task, call)
        sinks = _open_outputs(task, call)
        if call.is_rehearsal or call.given.get("report"):
            channel = call.given.get("report_channel")
            task.watch(None if channel is None else str(channel))
        facts, page = task.run()
        outputs: dict[str, Any] = _take_documents(task, call)
        task.commit()
    outputs |= {attribute: call.shaped(sink, attribute) for attribute, sink in sinks.items()}
    rates = [sink.layout()[2] for sink in sinks.values()]
    return json.loads(facts), outputs, max(rates, default=None), page


def _rehearse(call: _Call, facts: dict[str, Any]) -> str:
    again, _, _, page = _perform(replace(call, is_rehearsal=True))
    about_files = {"verdict": None, "notices": None}  # A file's sink adds remarks of its own.
    if page is None or again | about_files != facts | about_files:
        raise DataError("the inputs have changed since the job ran; run it with report=True")
    return page


def run(name: str, inputs: Sequence[Any], keywords: dict[str, Any], kind: type[AnyResult]) -> AnyResult:
    """A keyword of None is left to the library, which tells what was given from what was not."""
    job = JOBS[name]
    signals = [signal if is_path(signal) else numbers(signal, _role(job, i)) for i, signal in enumerate(inputs)]
    call = _Call(job, signals, {keyword: value for keyword, value in keywords.items() if value is not None})
    if not isinstance(call.given.get("report", False), bool):
        raise TypeError("report is True or False; the result's save_report writes it to a file")
    facts, outputs, rate, page = _perform(call)
    if "remove" in call.given and "sources" in outputs:
        outputs["cleaned"] = outputs.pop("sources")
    return kind(facts, outputs, rate, page or (lambda: _rehearse(call, facts)))

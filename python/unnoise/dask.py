"""Runs a job over a corpus on a Dask cluster. Install unnoise[dask] to make one."""

import os
from collections.abc import Callable, Iterable
from typing import Any, Protocol

from ._errors import Error, UsageError
from ._result import Result
from ._values import Path, is_path


class Client(Protocol):
    """What is needed of a dask.distributed.Client."""

    def submit(self, func: Any, *args: Any, **kwargs: Any) -> Any: ...


def map_job(
    client: Client,
    job: Callable[..., Result],
    inputs: Iterable[Any],
    outputs: Iterable[Path] | None = None,
    **options: Any,
) -> list[Result | Error]:
    """Runs `job` once for each of `inputs` on a Dask cluster, and waits for all.

    The work of a worker that is lost is done again by another.

    Args:
        client: A dask.distributed.Client. Its workers need unnoise, and must see the same paths.
        job: Such as unnoise.cancel.
        inputs: For each run a path or an array, or a tuple of them, such as (primary, reference).
        outputs: For each run the file to write. Without them, the samples come back in the results.
        options: The job's keywords. `threads` is 1 unless given, since Dask fills the cores.

    Returns:
        For each run, in order, its result or the error that it ended in.
    """
    runs = [tuple(map(_absolute, item if isinstance(item, tuple) else (item,))) for item in inputs]
    shared = {"threads": 1} | {key: _share(key, value) for key, value in options.items()}
    keywords = [shared] * len(runs)
    if outputs is not None:
        paths = [os.path.abspath(path) for path in outputs]
        _check_outputs(runs, paths)
        keywords = [shared | {"output": path} for path in paths]
    futures = [client.submit(_attempt, job, run, given, pure=False) for run, given in zip(runs, keywords, strict=True)]
    try:
        return [future.result() for future in futures]
    finally:
        for future in futures:
            future.release()


def _absolute(signal: Any) -> Any:
    """A worker may have another working folder."""
    return os.path.abspath(signal) if is_path(signal) else signal


def _share(keyword: str, value: Any) -> Any:
    if is_path(value) and (keyword in ("output", "save_weights") or keyword.endswith("_out")):
        raise UsageError(f"every run would write {keyword} to {value}; use True, or `outputs` for the main one")
    return os.path.abspath(value) if isinstance(value, os.PathLike) else value


def _check_outputs(runs: list[tuple[Any, ...]], outputs: list[str]) -> None:
    """A run guards its own inputs, but cannot know of the others."""
    if len(outputs) != len(runs):
        raise UsageError(f"there are {len(runs)} inputs, but {len(outputs)} outputs")
    taken = {os.path.realpath(signal): "an input" for run in runs for signal in run if is_path(signal)}
    for path in map(os.path.realpath, outputs):
        if path in taken:
            raise UsageError(f"the output {path} would replace {taken[path]}; use another name")
        taken[path] = "another output"


def _attempt(job: Callable[..., Result], inputs: tuple[Any, ...], keywords: dict[str, Any]) -> Result | Error:
    try:
        if is_path(keywords.get("output")):
            os.makedirs(os.path.dirname(keywords["output"]), exist_ok=True)
        return job(*inputs, **keywords)
    except Error as error:
        return error

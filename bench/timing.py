"""Timing for the benchmarks that are written in Python."""

import math
import resource
import subprocess
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

PROGRAM = Path("build/unnoise").resolve()

Work = Callable[[], object]


def cpu_clock() -> float:
    """Counts the commands that this process has run too."""
    return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def command(*words: object) -> Work:
    return partial(subprocess.run, [str(word) for word in words], capture_output=True, check=True)


def race(
    entries: Sequence[Work], rounds: int, clock: Callable[[], float] = cpu_clock, prepare: Work = lambda: None
) -> list[float]:
    """Each entry's least time in seconds. They take turns, so that a change in the machine's load hits all."""
    least = [math.inf] * len(entries)
    for _ in range(rounds):
        for index, entry in enumerate(entries):
            prepare()
            start = clock()
            entry()
            least[index] = min(least[index], clock() - start)
    return least

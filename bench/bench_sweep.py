"""Every job as a command, a Python function and a C task, on inputs of many shapes and sizes.

Arguments pick jobs by the start of their names.
"""

import contextlib
import ctypes
import sys
import tempfile
import time
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path

import numpy as np
import unnoise
from scipy import signal
from scipy.io import wavfile
from timing import PROGRAM, Work, command, race

LIBRARY = ctypes.CDLL(Path("build/bench/libtask_call.so").resolve())
TINY_FRAMES = 331
QUICK_SECONDS = 0.5  # What takes less is timed several times.


@dataclass(frozen=True)
class Shape:
    rate: int
    channels: int
    kind: type
    frames: int

    def __str__(self) -> str:
        return f"{self.channels} x {self.rate} Hz, {np.dtype(self.kind)}"

    def scaled(self, factor: float) -> "Shape":
        return replace(self, frames=max(TINY_FRAMES, round(factor * self.frames)))


SHAPES = [
    Shape(250, 1, np.float64, 151_003),
    Shape(96000, 1, np.float32, 673_009),
    Shape(250, 64, np.float32, 9_311),
    Shape(96000, 64, np.float64, 23_011),
]
MONO = SHAPES[:2]
PAIRS = [replace(shape, channels=2) for shape in MONO]


@dataclass
class Job:
    words: str
    inputs: tuple[str, ...] = ("primary",)
    options: dict[str, object] = field(default_factory=dict)
    sources: dict[str, str] = field(default_factory=dict)  # Options that name a recording.
    shapes: list[Shape] = field(default_factory=lambda: SHAPES)
    model: bool = False  # Whether it takes the one that refine train has left.
    share: float = 1  # Of each shape's frames, for slow jobs.
    output: str | None = "out.wav"

    def flags(self) -> list[str]:
        return [f"--{name}" + ("" if value is True else f"={value}") for name, value in self.options.items()]

    def __str__(self) -> str:
        return " ".join([self.words, *self.flags()]).replace("--method=", "").replace("=", " ")


BOTH = ("primary", "reference")
PATHS = {"primary-path": "far", "secondary-path": "near"}
JOBS = [
    Job("convert"),
    Job("info", output=None),
    Job("score", ("wanted", "primary"), output=None),
    Job("cancel", BOTH),
    Job("cancel", BOTH, {"stream": True}),
    Job("cancel", BOTH, {"method": "nlms"}),
    Job("cancel", BOTH, {"method": "adaline", "taps": 47}),
    Job("cancel", BOTH, {"method": "apa", "taps": 47}),
    Job("cancel", BOTH, {"method": "rls", "taps": 47}),
    Job("cancel", BOTH, {"method": "wiener", "taps": 47}),
    Job("cancel", BOTH, {"method": "nlms", "taps": 47, "lowpass": 90}),
    Job("dehum"),
    Job("dehum", options={"stream": True}),
    Job("enhance", options={"keep": "broadband"}),
    Job("suppress"),
    Job("suppress", options={"stream": True}),
    Job("project", shapes=SHAPES[:3], share=0.03),
    Job("project", options={"embedding": 23}, shapes=SHAPES[:3], share=0.1),
    Job("separate", shapes=PAIRS + SHAPES[2:]),
    Job("separate", options={"method": "fastica"}, shapes=PAIRS + SHAPES[2:]),
    Job("refine train", ("primary", "wanted"), shapes=PAIRS, output="model.json"),
    Job("refine apply", shapes=PAIRS, model=True),
    Job("anc", ("reference",), sources=PATHS, shapes=MONO, share=0.1),
    Job("identify", BOTH, {"taps": 47}, shapes=MONO),
]


@cache
def scene(shape: Shape) -> dict[str, np.ndarray]:
    """Sources that come in bursts, mixed; under drifting hum, hiss, and noise that the reference hears."""
    rng = np.random.default_rng(shape.frames)
    frames, channels, burst = shape.frames, shape.channels, max(40, shape.rate // 7)
    loudness = np.repeat(rng.exponential(size=(frames // burst + 1, channels)) ** 2, burst, axis=0)[:frames]
    sources = loudness * signal.lfilter([0.3], [1, -1.6, 0.8], rng.standard_normal((frames, channels)), axis=0)
    wanted = sources @ (np.eye(channels) + rng.standard_normal((channels, channels)) / (3 * channels**0.5))
    phase = 2 * np.pi * np.cumsum(50 + 0.03 * np.sin(np.arange(frames) / (3 * shape.rate))) / shape.rate
    reference = rng.standard_normal(frames)
    far, near = (np.r_[np.zeros(lag), 1, rng.standard_normal(20) / 4] for lag in (11, 3))
    noise = signal.lfilter(far, 1, reference) + 2 * np.sin(phase) + np.cos(2 * phase)
    primary = wanted + np.outer(noise, 0.3 + 0.3 * rng.random(channels)) + 0.05 * rng.standard_normal(wanted.shape)
    recordings = {"primary": primary / 100, "wanted": wanted / 100, "reference": reference / 100}
    arrays = {
        name: x.astype(shape.kind).reshape(len(x), -1) for name, x in (recordings | {"far": far, "near": near}).items()
    }
    for name, samples in arrays.items():
        wavfile.write(path(shape, name), shape.rate, samples)
    return arrays


def path(shape: Shape, name: str) -> str:
    return f"{name}-{shape.rate}-{shape.channels}-{shape.frames}.wav"


def command_line(job: Job, shape: Shape, threads: int = 1) -> list[object]:
    scene(shape)
    inputs = [path(shape, name) for name in job.inputs]
    named = [f"--{option}={path(shape, name)}" for option, name in job.sources.items()]
    named += ["--model=model.json"] * job.model + [f"--output={job.output}"] * bool(job.output)
    return [PROGRAM, *job.words.split(), *inputs, *job.flags(), *named, "--threads", threads]


def settings(job: Job) -> dict[str, object]:
    return job.options | {"threads": 1} | ({"model": Path("model.json").read_text()} if job.model else {})


def as_function(job: Job, shape: Shape) -> Work:
    arrays = scene(shape)
    keywords = settings(job) | {option.replace("-", "_"): arrays[name] for option, name in job.sources.items()}
    function = getattr(unnoise, job.words.replace(" ", "_"))
    return partial(function, *(arrays[name] for name in job.inputs), rate=shape.rate, **keywords)


class Argument(ctypes.Structure):
    _fields_ = (
        ("name", ctypes.c_char_p),
        ("text", ctypes.c_char_p),
        ("samples", ctypes.POINTER(ctypes.c_double)),
        ("frames", ctypes.c_size_t),
        ("channels", ctypes.c_size_t),
    )


def as_task(job: Job, shape: Shape) -> Work:
    def recording(option: bytes | None, name: str) -> Argument:
        samples = scene(shape)[name].astype(float)
        return Argument(option, None, np.ctypeslib.as_ctypes(samples.ravel()), *samples.shape)

    arguments = [recording(None, name) for name in job.inputs]
    arguments += [recording(option.encode(), name) for option, name in job.sources.items()]
    arguments += [
        Argument(name.encode(), str(value).replace("True", "true").encode()) for name, value in settings(job).items()
    ]
    if job.output:
        arguments.append(Argument(b"output", None if job.output.endswith(".wav") else b"wanted"))
    table = (Argument * len(arguments))(*arguments)
    return partial(
        LIBRARY.bench_task, job.words.encode(), ctypes.c_double(shape.rate), table, ctypes.c_size_t(len(table))
    )


def remove_output() -> None:
    Path("out.wav").unlink(missing_ok=True)


def time_interfaces(job: Job, shape: Shape) -> list[float]:
    entries = [command(*command_line(job, shape)), as_function(job, shape), as_task(job, shape)]
    first = race(entries, 1, prepare=remove_output)
    return list(np.minimum(first, race(entries, 2, prepare=remove_output))) if sum(first) < QUICK_SECONDS else first


def time_large(job: Job, shape: Shape) -> tuple[float, float]:
    """The command's seconds, and its peak memory in MiB."""
    measured = command("time", "--format=%M", "--output=peak", *command_line(job, shape))
    return race([measured], 1, prepare=remove_output)[0], int(Path("peak").read_text()) / 1024


def gain_of_two_threads(job: Job, shape: Shape, seconds: float) -> float:
    entries = [command(*command_line(job, shape, threads)) for threads in (1, 2)]
    one, two = race(entries, 5 if seconds < QUICK_SECONDS else 1, time.perf_counter, remove_output)
    return one / two


def measure(job: Job) -> tuple[list[str], list[str]]:
    """The job's cells in the two tables."""
    tiny = time_interfaces(job, job.shapes[0].scaled(0))
    worst, sizes, gain = np.zeros(2), [], ""
    for shape in job.shapes:
        usual, large = shape.scaled(job.share), shape.scaled(10 * job.share)
        (own, *others), (seconds, memory) = time_interfaces(job, usual), time_large(job, large)
        worst = np.maximum(worst, np.array(others) / own)
        scale = 1e9 / (usual.frames * usual.channels)
        sizes.append(f"{own * scale:.0f} / {seconds * scale / 10:.0f} ({memory:.0f})")
        if shape == SHAPES[2]:
            gain = f"{gain_of_two_threads(job, large, seconds):.2f}"
    interfaces = [f"{1e3 * seconds:.1f}" for seconds in tiny] + [f"{ratio:.2f}" for ratio in worst]
    return interfaces, [*sizes, *[""] * (len(SHAPES) - len(sizes)), gain]


def print_table(headings: list[str], rows: dict[str, list[str]]) -> None:
    print(f"| Job | {' | '.join(headings)} |\n|---|{'--:|' * len(headings)}")
    for name, cells in rows.items():
        print(f"| `{name}` | {' | '.join(cells)} |")
    print()


def main() -> None:
    results = {str(job): measure(job) for job in JOBS if str(job).startswith(tuple(sys.argv[1:]) or "")}
    interfaces = ["Tiny: command, ms", "Python", "C", "Usual: Python over command", "C over command"]
    print_table(interfaces, {name: cells for name, (cells, _) in results.items()})
    print_table([*map(str, SHAPES), "Two threads"], {name: cells for name, (_, cells) in results.items()})


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        main()

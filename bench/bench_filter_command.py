"""cancel --method from file to file, beside the textbook program and ffmpeg; and on two threads."""

import contextlib
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from scipy.io import wavfile
from timing import PROGRAM, Work, command, cpu_clock, race

TEXTBOOK = Path("build/bench/textbook_command").resolve()
RATE, ROUNDS = 48000, 7


def milliseconds(entries: list[Work], rounds: int = ROUNDS, clock: Callable[[], float] = cpu_clock) -> list[float]:
    return [1000 * seconds for seconds in race(entries, rounds, clock, lambda: Path("out.wav").unlink(missing_ok=True))]


def write_inputs(seconds: float, channels: int, kind: type) -> None:
    """The wanted signal is as loud as the noise."""
    rng = np.random.default_rng(0)
    scale = 3000 if kind is np.int16 else 0.1
    noise = rng.standard_normal(int(seconds * RATE), np.float32)
    primary = np.roll(noise, 2)[:, None] + rng.standard_normal((len(noise), channels), np.float32)
    wavfile.write("primary.wav", RATE, (scale * primary).astype(kind))
    wavfile.write("reference.wav", RATE, (scale * noise).astype(kind))


def ours(method: str, taps: int, step: float, threads: int) -> Work:
    pace = "--forgetting" if method == "rls" else "--step"
    options = ["--method", method, "--taps", taps, pace, step, "--threads", threads, "--quiet"]
    return command(PROGRAM, "cancel", "primary.wav", "reference.wav", "-o", "out.wav", *options)


def peers(method: str, taps: int, step: float) -> list[Work]:
    files = ["primary.wav", "reference.wav", "out.wav"]
    commands = [command(TEXTBOOK, compiler, method, taps, step, *files) for compiler in ("gcc", "clang")]
    if method == "nlms":
        graph = ["-filter_complex_threads", 1, "-filter_complex", f"anlms=order={taps}:mu={step}"]
        commands.append(command("ffmpeg", "-nostdin", "-v", "error", "-i", files[1], "-i", files[0], *graph, files[2]))
    return commands


def file_to_file() -> None:
    print("A minute at 48 kHz from file to file, one thread, CPU time in ms\n")
    print(
        "| Samples | Method | Taps | unnoise | gcc | clang | ffmpeg anlms | Ratio |\n|---|---|--:|--:|--:|--:|--:|--:|"
    )
    cases = {
        np.int16: [("lms", 5, 0.1), ("nlms", 5, 0.01), ("nlms", 32, 0.01), ("nlms", 512, 0.01)],
        np.float32: [("nlms", 1, 0.01), ("nlms", 5, 0.01), ("nlms", 256, 0.01), ("rls", 5, 0.9999)],
    }
    for kind, settings in cases.items():
        write_inputs(60, 1, kind)
        for method, taps, step in settings:
            gcc, clang, *ffmpeg = peers(method, taps, step)
            times = milliseconds([ours(method, taps, step, 1), gcc, clang]) + milliseconds(ffmpeg, 1)
            cells = [f"{ms:.0f}" for ms in times] + [""] * (4 - len(times))
            ratio = min(times[1:]) / times[0]
            print(f"| {np.dtype(kind)} | {method} | {taps} | {' | '.join(cells)} | **{ratio:.2f}** |", flush=True)


def two_threads() -> None:
    print("\n64 channels of 5 s at 48 kHz, NLMS, wall time in ms\n")
    print("| Taps | One thread | Two | Ratio |\n|--:|--:|--:|--:|")
    write_inputs(5, 64, np.int16)
    for taps in 8, 64, 512:
        one, two = milliseconds([ours("nlms", taps, 0.01, threads) for threads in (1, 2)], clock=time.perf_counter)
        print(f"| {taps} | {one:.0f} | {two:.0f} | **{one / two:.2f}** |", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        file_to_file()
        two_threads()

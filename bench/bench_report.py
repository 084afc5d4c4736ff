"""What a report and a score cost on an hour of sound, and how long each demo takes."""

import os
import subprocess
import tempfile
import time
import wave
from pathlib import Path

import numpy as np

PROGRAM = Path("build/unnoise").resolve()
DEMOS = ["room", "song", "telephone", "whistle", "projective", "separation", "anc"]
RATE = 48000


def write_hour(path: Path, seed: int) -> None:
    minute = np.random.default_rng(seed).integers(-3000, 3000, 60 * RATE, np.int16).tobytes()
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        for _ in range(60):
            file.writeframes(minute)


def measure(folder: Path, command: str, rounds: int) -> tuple[float, float]:
    """The least wall time and CPU time, in seconds."""
    times = []
    for _ in range(rounds):
        start, used = time.perf_counter(), sum(os.times()[2:4])
        subprocess.run([PROGRAM, *command.split()], cwd=folder, capture_output=True, check=True)
        times.append((time.perf_counter() - start, sum(os.times()[2:4]) - used))
    return min(wall for wall, _ in times), min(cpu for _, cpu in times)


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_hour(folder / "a.wav", 0)
        write_hour(folder / "b.wav", 1)
        copy = "convert a.wav -o copy.wav"
        commands = [(copy, 2), (f"{copy} --report r.html", 2), ("score a.wav b.wav", 2)]
        commands += [(f"demo {demo}", 1) for demo in DEMOS]
        print("| Command | Wall (s) | CPU (s) |\n|---|---|---|")
        for command, rounds in commands:
            wall, cpu = measure(folder, command, rounds)
            print(f"| `{command}` | {wall:.1f} | {cpu:.1f} |", flush=True)
        print(
            f"\nThe files hold an hour at {RATE} Hz. The report has {(folder / 'r.html').stat().st_size / 1e6:.1f} MB."
        )


if __name__ == "__main__":
    main()

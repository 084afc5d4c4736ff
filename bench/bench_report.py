"""What a report and a score cost on an hour of sound, and how long each demo takes."""

import contextlib
import tempfile
import time
import wave
from pathlib import Path

import numpy as np
from timing import PROGRAM, command, race

DEMOS = ["room", "song", "telephone", "whistle", "projective", "separation", "anc"]
RATE = 48000


def write_hour(path: Path, seed: int) -> None:
    minute = np.random.default_rng(seed).integers(-3000, 3000, 60 * RATE, np.int16).tobytes()
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        for _ in range(60):
            file.writeframes(minute)


def main() -> None:
    write_hour(Path("a.wav"), 0)
    write_hour(Path("b.wav"), 1)
    copy = "convert a.wav -o copy.wav"
    lines = {copy: 2, f"{copy} --report r.html": 2, "score a.wav b.wav": 2} | {f"demo {demo}": 1 for demo in DEMOS}
    print("| Command | Seconds on two cores |\n|---|--:|")
    for line, rounds in lines.items():
        (seconds,) = race([command(PROGRAM, *line.split())], rounds, time.perf_counter)
        print(f"| `{line}` | {seconds:.1f} |", flush=True)
    print(f"\nThe files hold an hour at {RATE} Hz. The report has {Path('r.html').stat().st_size / 1e6:.1f} MB.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        main()

"""Projective filtering: its speed beside TISEAN's ghkss, if that is on the PATH, and its quality."""

import resource
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

sys.path.insert(0, "tests/command")
from series import ecg, factor, henon, lorenz, muscle, noisy, triangle

PROGRAM = str(Path("build/unnoise").resolve())
ROUNDS = 3


def cpu_seconds(folder: Path, *command: object) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([str(word) for word in command], cwd=folder, capture_output=True, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def project(folder: Path, name: str, *options: object) -> float:
    return cpu_seconds(folder, PROGRAM, "project", name, "-o", "out" + Path(name).suffix, "--threads", 1, *options)


def race_published(folder: Path) -> None:
    np.savetxt(folder / "lorenz.txt", noisy(lorenz(8000), 20))
    ghkss = shutil.which("ghkss")
    print("8000 samples of Lorenz's flow as text, 50 neighbours, rank 2, one thread. CPU seconds.\n")
    print("| Embedding | l2, mean | l1, median | ghkss | Times faster (l2) |\n|--:|--:|--:|--:|--:|")
    for embedding in (7, 20, 51):
        ours = ["lorenz.txt", "--embedding", embedding, "--neighbours", 50]
        theirs = [ghkss, "lorenz.txt", f"-m1,{embedding}", "-q2", "-k50", "-2", "-V0", "-opeer"]
        l2 = l1 = peer = np.inf
        for _ in range(ROUNDS):
            l2 = min(l2, project(folder, *ours), project(folder, *ours))
            l1 = min(l1, project(folder, *ours, "--norm", "l1", "--combine", "median"))
            peer = min(peer, cpu_seconds(folder, *theirs)) if ghkss else peer
        against = f"{peer:.2f} | {peer / l2:.0f}" if ghkss else "not on the PATH | -"
        print(f"| {embedding} | {l2:.3f} | {l1:.3f} | {against} |", flush=True)


def score_default(folder: Path) -> None:
    heart = ecg(10800)[0]
    cases = [
        ("Triangle, 10 dB", triangle(8000, 20.53), 10),
        ("Henon's map, 26 dB", henon(8000), 26),
        ("Lorenz's flow, 20 dB", lorenz(8000), 20),
        ("Synthetic ECG, 10 dB", heart, 10),
    ]
    scenes = [(name, clean, noisy(clean, snr)) for name, clean, snr in cases]
    scenes.append(("Synthetic ECG, coloured bursts, 6 dB", heart, heart + heart.std() / 2 * muscle(len(heart))))
    print("\n| The default on | Noise reduction factor | Microseconds a sample |\n|---|--:|--:|")
    for name, clean, samples in scenes:
        np.save(folder / "in.npy", samples)
        seconds = min(project(folder, "in.npy") for _ in range(ROUNDS))
        reduction = factor(clean, samples, np.load(folder / "out.npy").ravel())
        print(f"| {name} | {reduction:.1f} | {1e6 * seconds / len(clean):.0f} |", flush=True)


def time_lengths(folder: Path, longest: int) -> None:
    print("\n| Samples of ECG | The default (s) | Embedding 20 (s) |\n|--:|--:|--:|")
    for length in (longest // 10, longest):
        np.save(folder / "in.npy", noisy(ecg(length)[0], 10))
        default, published = project(folder, "in.npy"), project(folder, "in.npy", "--embedding", 20)
        print(f"| {length} | {default:.1f} | {published:.2f} |", flush=True)


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        race_published(Path(name))
        score_default(Path(name))
        time_lengths(Path(name), 1_000_000 if "--million" in sys.argv else 300_000)


if __name__ == "__main__":
    main()

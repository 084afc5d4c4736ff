"""Projective filtering: its speed beside TISEAN's ghkss, if that is on the PATH, and its quality."""

import contextlib
import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np
from timing import PROGRAM, Work, command, race

sys.path.insert(0, "tests/command")
from series import ecg, factor, henon, lorenz, muscle, noisy, triangle

ROUNDS = 3


def project(name: str, *options: object) -> Work:
    return command(PROGRAM, "project", name, "-o", "out" + Path(name).suffix, "--threads", 1, *options)


def race_published() -> None:
    np.savetxt("lorenz.txt", noisy(lorenz(8000), 20))
    ghkss = shutil.which("ghkss")
    print("8000 samples of Lorenz's flow as text, 50 neighbours, rank 2, one thread. CPU seconds.\n")
    print("| Embedding | l2, mean | l1, median | ghkss | Times faster (l2) |\n|--:|--:|--:|--:|--:|")
    for embedding in (7, 20, 51):
        ours = ["lorenz.txt", "--embedding", embedding, "--neighbours", 50]
        theirs = command(ghkss, "lorenz.txt", f"-m1,{embedding}", "-q2", "-k50", "-2", "-V0", "-opeer")
        entries = [project(*ours), project(*ours, "--norm", "l1", "--combine", "median")]
        l2, l1, *peer = race([*entries, theirs] if ghkss else entries, ROUNDS)
        against = f"{peer[0]:.2f} | {peer[0] / l2:.0f}" if ghkss else "not on the PATH | -"
        print(f"| {embedding} | {l2:.3f} | {l1:.3f} | {against} |", flush=True)


def score_default() -> None:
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
        np.save("in.npy", samples)
        (seconds,) = race([project("in.npy")], ROUNDS)
        reduction = factor(clean, samples, np.load("out.npy").ravel())
        print(f"| {name} | {reduction:.1f} | {1e6 * seconds / len(clean):.0f} |", flush=True)


def time_lengths(longest: int) -> None:
    print("\n| Samples of ECG | The default (s) | Embedding 20 (s) |\n|--:|--:|--:|")
    for length in (longest // 10, longest):
        np.save("in.npy", noisy(ecg(length)[0], 10))
        default, published = race([project("in.npy"), project("in.npy", "--embedding", 20)], 1)
        print(f"| {length} | {default:.1f} | {published:.2f} |", flush=True)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        race_published()
        score_default()
        time_lengths(1_000_000)


if __name__ == "__main__":
    main()

"""Times and scores separation beside scikit-learn, Picard and pyroomacoustics, and the refiner."""

import ctypes
import time
import warnings
from collections.abc import Callable
from functools import partial

import numpy as np
import pyroomacoustics as pra
from picard import picard
from scipy import optimize, signal
from sklearn.decomposition import FastICA
from timing import race

Array = np.ndarray
RATE = 8000
AUTO, FASTICA = 0, 1
FRAME, SWEEPS = 2048, 30
LIBRARY = ctypes.CDLL("build/bench/libseparate_calls.so")
LIBRARY.bench_auxiva.restype = ctypes.c_double


def call(name: str, *arguments: Array | int | float) -> float:
    types = {int: ctypes.c_size_t, float: ctypes.c_double}
    return getattr(LIBRARY, name)(*(a.ctypes if isinstance(a, np.ndarray) else types[type(a)](a) for a in arguments))


def voices(count: int, seed: int) -> Array:
    out = np.empty((count, 10 * RATE))
    for k, row in enumerate(out):
        call("bench_voice", row, len(row), float(RATE), count * seed + k)
    return out - out.mean(axis=1, keepdims=True)


def score(images: Array, outputs: Array) -> float:
    """The mean SNR under the best pairing, with no rescaling."""
    power = np.sum(images**2, axis=1)[:, None]
    table = 10 * np.log10(power / np.maximum(power - 2 * images @ outputs.T + np.sum(outputs**2, axis=1), 1e-9))
    return float(table[optimize.linear_sum_assignment(table, maximize=True)].mean())


def timed(run: Callable[[], Array], rounds: int) -> tuple[float, Array]:
    results = []
    return race([lambda: results.append(run())], rounds)[0], results[-1]


def ours(x: Array, method: int, out: Array) -> Array:
    call("bench_separate", x, *x.shape, float(RATE), method, out)
    return out


def by_scikit_learn(x: Array) -> Array:
    return FastICA(tol=1e-8, w_init=np.eye(len(x)), whiten_solver="eigh").fit_transform(x.T).T


def by_picard(x: Array) -> Array:
    return picard(x, extended=False, tol=1e-4, random_state=0)[2]


def projected_back(y: Array, x: Array) -> Array:
    y = y.astype(float)
    return y * np.linalg.solve(y @ y.T, y @ x[0])[:, None]


def instantaneous() -> None:
    print("| Laplace sources | Method | ms | dB | Peer | ms | dB | Ratio |\n|---|---|--:|--:|---|--:|--:|--:|")
    rng = np.random.default_rng(0)
    for channels, frames, rounds in [(2, 160_000, 7), (8, 100_000, 3), (64, 100_000, 1)]:
        sources = rng.laplace(size=(channels, frames))
        sources -= sources.mean(axis=1, keepdims=True)
        gains = rng.uniform(0.3, 1, (channels, channels)) * rng.choice([-1, 1], (channels, channels))
        x, images = gains @ sources, gains[0][:, None] * sources
        for name, method, peer_name, peer in [
            ("fastica", FASTICA, "scikit-learn", by_scikit_learn),
            ("default", AUTO, "Picard", by_picard),
        ]:
            seconds, y = timed(partial(ours, x, method, np.empty_like(x)), rounds + 1)
            peer_seconds, peer_y = timed(partial(peer, x), rounds)
            print(
                f"| {channels} x {frames:,} | {name} | {1e3 * seconds:.1f} | {score(images, y):.1f} | {peer_name} "
                f"| {1e3 * peer_seconds:.0f} | {score(images, projected_back(peer_y, x)):.1f} "
                f"| {peer_seconds / seconds:.1f} |"
            )


def in_room(sources: Array, t60: float, seed: int) -> tuple[Array, Array]:
    """Microphones 8 cm apart, talkers 1.2 m away. Returns the channels, and the talkers in the first."""
    rng, size = np.random.default_rng(seed), [5, 4, 2.7]
    absorption, order = pra.inverse_sabine(t60, size)
    room = pra.ShoeBox(size, fs=RATE, materials=pra.Material(absorption), max_order=order)
    centre = np.array([2.4, 1.6, 1.3]) + rng.uniform(-0.2, 0.2, 3)
    for source, angle in zip(sources, np.linspace(0.7, 2.4, len(sources)), strict=True):
        room.add_source(centre + 1.2 * np.array([np.cos(angle), np.sin(angle), 0.1]), signal=source)
    room.add_microphone_array(centre[:, None] + np.outer([0.08, 0, 0], np.arange(len(sources))))
    images = room.simulate(return_premix=True)[:, :, : sources.shape[1]]
    return images.sum(axis=0) + 3e-3 * images[0, 0].std() * rng.standard_normal(sources.shape), images[:, 0]


def by_pyroomacoustics(x: Array, sweeps: int) -> tuple[float, Array]:
    spectra = signal.stft(x, nperseg=FRAME, noverlap=FRAME * 3 // 4)[2].T.copy()
    seconds, y = timed(partial(pra.bss.auxiva, spectra, n_iter=sweeps, model="gauss"), 1)
    return seconds / sweeps, signal.istft(y.T, noverlap=FRAME * 3 // 4)[1][:, : x.shape[1]]


def rooms() -> None:
    print("\n| Talkers | T60 | AuxIVA iteration, ms | dB | pyroomacoustics, ms | dB | Ratio | Default, ms | dB |")
    print("|--:|--:|--:|--:|--:|--:|--:|--:|--:|")
    for talkers, t60, seeds in [(2, 0.15, 3), (2, 0.3, 3), (3, 0.2, 3), (8, 0.15, 1)]:
        rows = []
        for seed in range(seeds):
            x, images = in_room(voices(talkers, seed), t60, seed)
            y = np.empty_like(x)
            seconds = call("bench_auxiva", x, *x.shape, FRAME, SWEEPS, y)
            peer_seconds, peer_y = by_pyroomacoustics(x, SWEEPS)
            whole_seconds, whole = timed(partial(ours, x, AUTO, np.empty_like(x)), 1)
            rows.append([seconds, peer_seconds, whole_seconds, *(score(images, out) for out in (y, peer_y, whole))])
        ms, db = 1e3 * np.min(rows, axis=0)[:3], np.mean(rows, axis=0)[3:]
        print(
            f"| {talkers} | {t60} s | {ms[0]:.2f} | {db[0]:.1f} | {ms[1]:.1f} | {db[1]:.1f} | {ms[1] / ms[0]:.0f} "
            f"| {ms[2]:.0f} | {db[2]:.1f} |"
        )


def refiner() -> None:
    print("\n| Sensors | Blind, dB | Linear map, dB | Refiner, dB | Neurons | Seconds |\n|---|--:|--:|--:|--:|--:|")
    sensors: dict[str, Callable[[Array], Array]] = {
        "4 tanh(u/4)": lambda u: 4 * np.tanh(u / 4),
        "2 tanh(u/2)": lambda u: 2 * np.tanh(u / 2),
        "u + 0.03 u^2": lambda u: u + 0.03 * u**2,
        "clipped at 3": lambda u: u.clip(-3, 3),
    }
    sources, known = voices(2, 0), 3 * RATE
    targets = sources * [[1], [0.6]]
    for name, sensor in sensors.items():
        y = ours(sensor(np.array([[1, 0.6], [-0.5, 0.9]]) @ sources), FASTICA, np.empty_like(sources))
        refined, features = np.empty_like(y), np.vstack([y, np.ones(y.shape[1])])
        start = time.process_time()
        neurons = call("bench_refine", y, targets, *y.shape, known, refined)
        seconds = time.process_time() - start
        linear = np.linalg.lstsq(features[:, :known].T, targets[:, :known].T)[0].T @ features
        scores = " | ".join(f"{score(targets[:, known:], out[:, known:]):.1f}" for out in (y, linear, refined))
        print(f"| {name} | {scores} | {neurons} | {seconds:.2f} |")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    instantaneous()
    rooms()
    refiner()

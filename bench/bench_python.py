"""The Python package beside padasip and pyroomacoustics, and what one streaming call costs."""

import sys
import time
from collections.abc import Callable
from functools import partial

import numpy as np
import padasip
import pyroomacoustics

sys.path.insert(0, "build/python")
import unnoise

OUR_FRAMES, ROUNDS = 480_000, 5
PEER_FRAMES = {16: 8000, 64: 4000, 256: 300}  # They take the same time for every sample.
STEP, FORGETTING, EPSILON = 0.1, 0.9999, 0.001

Method = Callable[[np.ndarray, np.ndarray], object]


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """The least CPU time of one call."""
    times = []
    for _ in range(ROUNDS):
        start = time.process_time()
        for _ in range(repeats):
            work()
        times.append((time.process_time() - start) / repeats)
    return min(times)


def run_padasip(method: str, taps: int, primary: np.ndarray, reference: np.ndarray) -> object:
    kind, mu = (padasip.filters.FilterNLMS, STEP) if method == "nlms" else (padasip.filters.FilterRLS, FORGETTING)
    history = np.lib.stride_tricks.sliding_window_view(np.r_[np.zeros(taps - 1), reference], taps)
    return kind(taps, mu=mu, eps=EPSILON, w="zeros").run(primary, history)[1]


def run_pyroomacoustics(method: str, taps: int, primary: np.ndarray, reference: np.ndarray) -> None:
    adaptive = pyroomacoustics.adaptive
    made = adaptive.NLMS(taps, mu=STEP) if method == "nlms" else adaptive.RLS(taps, lmbd=FORGETTING)
    for x, d in zip(reference, primary, strict=True):
        made.update(x, d)


def compare(method: str, taps: int, primary: np.ndarray, reference: np.ndarray) -> None:
    def nanoseconds(run: Method, frames: int) -> float:
        return 1e9 * seconds(partial(run, primary[:frames], reference[:frames])) / frames

    options = {"method": method, "taps": taps, "epsilon": EPSILON}
    options |= {"step": STEP} if method == "nlms" else {"forgetting": FORGETTING}
    peers = [nanoseconds(partial(run, method, taps), PEER_FRAMES[taps]) for run in (run_padasip, run_pyroomacoustics)]
    job = nanoseconds(partial(unnoise.cancel, threads=1, **options), OUR_FRAMES)
    stream = nanoseconds(lambda *signals: unnoise.Filter(**options).process(*signals), OUR_FRAMES)
    ours = " | ".join(f"{cost:.1f} ({min(peers) / cost:.0f}x)" for cost in (job, stream))
    print(f"| {method} | {taps} | {peers[0]:.0f} | {peers[1]:.0f} | {ours} |", flush=True)


def main() -> None:
    reference, wanted = np.random.default_rng(7).standard_normal((2, OUR_FRAMES))
    primary = 0.1 * wanted + np.convolve(reference, [0.2, 0.7, -0.4])[:OUR_FRAMES]
    print("Nanoseconds of CPU time a sample, in float64. The ratios are to the faster peer.\n")
    print("| Method | Taps | padasip | pyroomacoustics | `cancel` | `Filter` |\n|---|---|---|---|---|---|")
    for method in ("nlms", "rls"):
        for taps in PEER_FRAMES:
            compare(method, taps, primary, reference)

    print("\n| A call with one sample | Microseconds |\n|---|---|")
    pair = primary[:1], reference[:1]
    calls = {
        "Filter.process": partial(unnoise.Filter().process, *pair),
        "Filter.process, float32": partial(unnoise.Filter().process, *(x.astype(np.float32) for x in pair)),
        "Canceller.process": partial(unnoise.Canceller(rate=16000).process, *pair),
        "Suppressor.process": partial(unnoise.Suppressor(rate=16000).process, pair[0]),
        "Dehummer.process": partial(unnoise.Dehummer(rate=16000).process, pair[0]),
    }
    for name, call in calls.items():
        print(f"| `{name}` | {1e6 * seconds(call, 10000):.1f} |")
    print(f"| `convert`, a whole job | {1e6 * seconds(partial(unnoise.convert, pair[0]), 200):.0f} |")


if __name__ == "__main__":
    main()

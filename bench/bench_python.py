"""The Python package beside padasip and pyroomacoustics, and what one streaming call costs."""

from collections.abc import Callable
from functools import partial

import numpy as np
import padasip
import pyroomacoustics
import unnoise
from timing import Work, race

OUR_FRAMES, ROUNDS = 480_000, 5
PEER_FRAMES = {16: 8000, 64: 4000, 256: 300}  # They take the same time for every sample.
STEP, FORGETTING, EPSILON = 0.1, 0.9999, 0.001

Method = Callable[[np.ndarray, np.ndarray], object]


def seconds(work: Work, repeats: int = 1) -> float:
    return race([lambda: [work() for _ in range(repeats)]], ROUNDS)[0] / repeats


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


def feed(process: Callable[..., object], blocks: list[list[np.ndarray]]) -> None:
    for block in blocks:
        process(*block)


def main() -> None:
    reference, wanted = np.random.default_rng(7).standard_normal((2, OUR_FRAMES))
    primary = 0.1 * wanted + np.convolve(reference, [0.2, 0.7, -0.4])[:OUR_FRAMES]
    print("Nanoseconds of CPU time a sample, in float64. The ratios are to the faster peer.\n")
    print("| Method | Taps | padasip | pyroomacoustics | `cancel` | `Filter` |\n|---|---|---|---|---|---|")
    for method in ("nlms", "rls"):
        for taps in PEER_FRAMES:
            compare(method, taps, primary, reference)

    print("\n| Streaming class | A call with one sample, us | In blocks of 4096, ns a sample |\n|---|--:|--:|")
    pair = primary, reference
    streams = {
        "Filter": (unnoise.Filter(), pair),
        "Filter, float32": (unnoise.Filter(bits=32), [x.astype(np.float32) for x in pair]),
        "Canceller": (unnoise.Canceller(rate=16000), pair),
        "Suppressor": (unnoise.Suppressor(rate=16000), pair[:1]),
        "Dehummer": (unnoise.Dehummer(rate=16000), pair[:1]),
        "Enhancer": (unnoise.Enhancer(rate=16000), pair[:1]),
    }
    for name, (stream, signals) in streams.items():
        blocks = [[x[at : at + 4096] for x in signals] for at in range(0, OUR_FRAMES, 4096)]
        bulk = seconds(partial(feed, stream.process, blocks)) / OUR_FRAMES
        call = seconds(partial(stream.process, *(x[:1] for x in signals)), 10000)
        print(f"| `{name}` | {1e6 * call:.1f} | {1e9 * bulk:.0f} |")


if __name__ == "__main__":
    main()

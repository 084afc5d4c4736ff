"""suppress beside ffmpeg's afftdn and SpeexDSP, in quality and speed; and the speed of dehum.

The speech is from Debian's asterisk-core-sounds-en-wav.
"""

import ctypes
import ctypes.util
import itertools
import subprocess
import tempfile
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from pystoi import stoi
from scipy import signal
from scipy.io import wavfile
from timing import PROGRAM, Work, command, race

Samples = NDArray[np.float64]
Cleaner = Callable[[Samples], Samples]

PROMPTS = Path("/usr/share/asterisk/sounds/en_US_f_Allison")
FFMPEG = ["ffmpeg", "-v", "error", "-y", "-threads", "1", "-filter_threads", "1", "-i"]
RATE, SECONDS, LEVEL = 8000, 10, 0.05
SPEEX_SET_NOISE_SUPPRESS = 18


def speech(rng: np.random.Generator, seconds: int) -> Samples:
    files = [path for path in sorted(PROMPTS.glob("*.wav")) if path.stat().st_size > 40_000]
    parts = [wavfile.read(path)[1] for path in rng.choice(files, seconds // 2)]
    joined = np.concatenate(parts)[: seconds * RATE].astype(float)
    return LEVEL * joined / joined.std()


def noise(rng: np.random.Generator, length: int, slope: float) -> Samples:
    spectrum = np.fft.rfft(rng.standard_normal(length))
    shaped = np.fft.irfft(spectrum / np.maximum(np.arange(len(spectrum)), length / 400) ** slope, length)
    return LEVEL * shaped / shaped.std()


def through_files(folder: Path, before: list[str], after: list[str], samples: Samples) -> Samples:
    wavfile.write(folder / "in.wav", RATE, samples.astype(np.float32))
    subprocess.run([*before, folder / "in.wav", *after, folder / "out.wav"], check=True)
    return wavfile.read(folder / "out.wav")[1].astype(float)


def speex(frame: int, depth: int, samples: Samples) -> Samples:
    library = ctypes.CDLL(ctypes.util.find_library("speexdsp"))
    library.speex_preprocess_state_init.restype = ctypes.c_void_p
    state = ctypes.c_void_p(library.speex_preprocess_state_init(frame, RATE))
    library.speex_preprocess_ctl(state, SPEEX_SET_NOISE_SUPPRESS, ctypes.byref(ctypes.c_int(-depth)))
    pcm = np.round(32767 * np.pad(samples, (0, 2 * frame))).astype(np.int16)
    for start in range(0, len(pcm) - frame + 1, frame):
        library.speex_preprocess_run(state, pcm[start:].ctypes.data_as(ctypes.c_void_p))
    library.speex_preprocess_state_destroy(state)
    return pcm / 32767


def scores(clean: Samples, out: Samples) -> tuple[float, float]:
    """SNR and STOI, after taking out a peer's delay."""
    lag = max(0, int(np.argmax(signal.correlate(out, clean))) - len(clean) + 1)
    length = min(len(clean), len(out) - lag)
    clean, out = clean[:length], out[lag : lag + length]
    return 10 * np.log10(np.sum(clean**2) / np.sum((out - clean) ** 2)), stoi(clean, out, RATE)


def cleaners(folder: Path) -> dict[str, list[Cleaner]]:
    """Each name has all the settings that are tried for it."""
    ours = partial(through_files, folder, [str(PROGRAM), "suppress", "-q"])
    afftdn = [
        partial(through_files, folder, FFMPEG, ["-af", f"afftdn=nr={depth}:nf={floor}:tn={track}", "-c:a", "pcm_f32le"])
        for depth, (floor, track) in itertools.product((12, 30), ((-20, 0), (-25, 0), (-30, 0), (-35, 0), (-25, 1)))
    ]
    return {
        "input": [lambda samples: samples],
        "afftdn": afftdn,
        "SpeexDSP": [partial(speex, *setting) for setting in itertools.product((80, 160, 256), (8, 15, 30))],
        "suppress --stream": [partial(ours, ["--stream", "-o"])],
        "suppress": [partial(ours, ["-o"])],
    }


def compare_quality(folder: Path) -> None:
    rng = np.random.default_rng(7)
    print("| Noise, dB | Input | afftdn | SpeexDSP | suppress --stream | suppress |\n|---|--:|--:|--:|--:|--:|")
    for (name, slope), snr in itertools.product((("white", 0.0), ("pink", 0.5)), (0, 5, 15)):
        clean = speech(rng, SECONDS)
        noisy = clean + 10 ** (-snr / 20) * noise(rng, len(clean), slope)
        best = [np.max([scores(clean, run(noisy)) for run in runs], axis=0) for runs in cleaners(folder).values()]
        print(f"| {name}, {snr} |", *(f"{db:.1f} / {intelligibility:.3f} |" for db, intelligibility in best))
    print("\nSNR in dB / STOI. Each peer has its best setting for each figure.\n")


def ours(folder: Path, *arguments: str) -> Work:
    return command(PROGRAM, *arguments, folder / "in.wav", "-q", "--threads", "1", "-o", folder / "out.wav")


def write_pcm(folder: Path, rate: int, samples: Samples) -> None:
    wavfile.write(folder / "in.wav", rate, np.round(32767 * samples).astype(np.int16))


def time_suppress(folder: Path, seconds: int = 300) -> None:
    rng = np.random.default_rng(8)
    print("| Rate | afftdn, ns a sample | suppress | Times faster | --stream | Times faster |\n" + "|--:" * 6 + "|")
    for rate in (16000, 48000):
        clean = signal.resample_poly(speech(rng, seconds), rate, RATE)
        write_pcm(folder, rate, clean + 0.3 * noise(rng, len(clean), 0.5))
        peer = [*FFMPEG, folder / "in.wav", "-af", "afftdn=nr=20:nf=-35", folder / "out.wav"]
        start_up = [*FFMPEG, folder / "in.wav", "-t", "0.01", folder / "out.wav"]
        times = race(
            [command(*peer), command(*start_up), ours(folder, "suppress"), ours(folder, "suppress", "--stream")], 3
        )
        theirs, *own = np.array([times[0] - times[1], *times[2:]]) * 1e9 / len(clean)
        print(f"| {rate} | {theirs:.1f} |", *(f"{time:.1f} | {theirs / time:.1f} |" for time in own))
    print("\nWhole commands on 16-bit files, less ffmpeg's start-up.\n")


def hum(length: int, rate: int, harmonics: int) -> Samples:
    phase = 2 * np.pi * np.cumsum(50 + 0.04 * np.sin(0.4 * np.arange(length) / rate)) / rate
    return LEVEL * sum(np.cos(k * phase + k * k) / k for k in range(1, harmonics + 1))


def time_dehum(folder: Path) -> None:
    rng = np.random.default_rng(9)
    voice = signal.resample_poly(speech(rng, 120), 2, 1)
    eeg = np.column_stack([noise(rng, 600 * 250, 0.5) for _ in range(64)])
    cases = {
        "speech and hum, 16 kHz": (16000, voice + hum(len(voice), 16000, 20)),
        "64 channels of EEG, 250 Hz": (250, eeg + np.outer(hum(len(eeg), 250, 3), rng.random(64))),
    }
    print("| dehum | Times real time | Seconds for an hour | --stream, times real time |\n|---|--:|--:|--:|")
    for name, (rate, samples) in cases.items():
        write_pcm(folder, rate, samples)
        whole, live = np.array(race([ours(folder, "dehum"), ours(folder, "dehum", "--stream")], 1))
        seconds = len(samples) / rate
        print(f"| {name} | {seconds / whole:.0f} | {3600 * whole / seconds:.1f} | {seconds / live:.0f} |")


if __name__ == "__main__":
    warnings.simplefilter("ignore", wavfile.WavFileWarning)
    with tempfile.TemporaryDirectory() as scratch:
        for part in (time_suppress, time_dehum, compare_quality):
            part(Path(scratch))
            print(flush=True)

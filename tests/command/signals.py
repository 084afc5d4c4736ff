"""Signals with a known answer."""

import numpy as np
from scipy import signal


def snr_db(clean, estimate):
    return 10 * np.log10(np.sum(clean**2) / max(np.sum((estimate - clean) ** 2), 1e-300))


def unit(samples):
    return (samples - samples.mean()) / samples.std()


def pink(rng, length):
    spectrum = np.fft.rfft(rng.standard_normal(length))
    spectrum /= np.sqrt(np.maximum(np.arange(len(spectrum)), length / 400))
    return unit(np.fft.irfft(spectrum, length))


def voice(rng, length, rate=8000):
    """Like speech where it matters here: gliding harmonics, in syllables, with pauses."""
    time = np.arange(length) / rate
    knots = np.arange(0, time[-1] + 0.4, 0.2)
    phase = 2 * np.pi * np.cumsum(np.interp(time, knots, rng.uniform(100, 220, len(knots)))) / rate
    loudness = np.interp(time, knots, rng.uniform(-0.7, 1, len(knots))).clip(0)
    voiced = sum(np.sin(k * phase) / k for k in range(1, 16))
    return unit(loudness * voiced + 1e-3 * rng.standard_normal(length))


def room(rng, rate=8000, t60=0.2):
    """A direct sound after 2 ms, then a diffuse tail of equal energy."""
    time = np.arange(int(0.75 * t60 * rate)) / rate
    tail = rng.standard_normal(len(time)) * 10 ** (-3 * time / t60)
    return np.r_[np.zeros(rate // 500), 1, tail / np.linalg.norm(tail)] / np.sqrt(2)


def through(path, source):
    return signal.oaconvolve(source, path)[: len(source)]

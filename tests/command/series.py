"""Series that repeat themselves, for the tests of `project`."""

import numpy as np
from scipy import signal


def triangle(length, period):
    return signal.sawtooth(2 * np.pi * np.arange(length) / period, 0.5)


def henon(length):
    x = [0.03, 0.07]
    while len(x) < length + 200:
        x.append(1 - 1.4 * x[-1] ** 2 + 0.3 * x[-2])
    return np.array(x[200:])


def lorenz(length, columns=1):
    """Every 0.05 time units, by the midpoint rule."""

    def slope(x, y, z):
        return 10 * (y - x), x * (28 - z) - y, x * y - 8 / 3 * z

    state, states = (-6.0, -8.0, 21.0), []
    for _ in range(5 * length):
        middle = [value + 0.005 * rate for value, rate in zip(state, slope(*state), strict=True)]
        state = [value + 0.01 * rate for value, rate in zip(state, slope(*middle), strict=True)]
        states.append(state)
    return np.array(states)[::5, 0 if columns == 1 else slice(columns)]


def noisy(clean, snr_db, seed=1):
    noise = np.random.default_rng(seed).standard_normal(clean.shape)
    return clean + clean.std(axis=0) * 10 ** (-snr_db / 20) * noise


def factor(clean, before, after):
    """The noise reduction factor: a ratio of amplitudes, over the samples that are not gaps."""
    return np.sqrt(np.nansum((before - clean) ** 2) / np.nansum((after - clean) ** 2))


def ecg(length, seed=1):
    """Beats of P, Q, R, S and T waves at 360 Hz that vary in spacing and height, and their R peaks."""
    rng = np.random.default_rng(seed)
    peaks = np.cumsum(rng.integers(260, 320, length // 260)) - 100
    peaks = peaks[peaks < length - 20]
    beats = np.zeros(length)
    beats[peaks] = rng.uniform(0.9, 1.1, len(peaks))
    waves = [(-60, 9, 0.12), (-10, 3, -0.15), (0, 3.5, 1), (10, 3, -0.25), (90, 18, 0.3)]
    shape = sum(height * np.exp(-(((np.arange(-160, 161) - at) / width) ** 2) / 2) for at, width, height in waves)
    return np.convolve(beats, shape, "same"), peaks


def muscle(length, seed=1):
    """Noise of unit power, from 15 to 60 Hz at 360 Hz, whose level changes from second to second."""
    rng = np.random.default_rng(seed)
    band = signal.lfilter(*signal.butter(2, [15, 60], "bandpass", fs=360), rng.standard_normal(length))
    knots = np.arange(0, length + 360, 360)
    noise = band * np.interp(np.arange(length), knots, rng.uniform(0.3, 1.5, len(knots)) ** 2)
    return noise / noise.std()

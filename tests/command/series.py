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

"""Mixtures with known sources. Arrays are frames by channels."""

import numpy as np
from scipy import optimize
from signals import room, snr_db, through, unit, voice

GAINS = np.array([[1, 0.6], [-0.5, 0.9]])


def talkers(count, seed=0, length=32000):
    rng = np.random.default_rng(seed)
    return np.column_stack([unit(voice(rng, length)) for _ in range(count)])


def laplace(count, seed=0, length=10000):
    sources = np.random.default_rng(seed).laplace(size=(length, count))
    return sources - sources.mean(axis=0)


def gains(channels, sources, seed=0):
    rng = np.random.default_rng(seed)
    while True:
        matrix = rng.uniform(0.3, 1, (channels, sources)) * rng.choice([-1, 1], (channels, sources))
        if np.linalg.cond(matrix) < 3 * sources:
            return matrix


def in_room(sources, microphones, seed=0):
    """Returns each source's image in each microphone, and the recording with a little noise."""
    rng = np.random.default_rng(seed)
    images = np.array([[through(room(rng, t60=0.08), s) for _ in range(microphones)] for s in sources.T])
    images = images.transpose(0, 2, 1)
    return images, images.sum(axis=0) + 1e-3 * rng.standard_normal(images.shape[1:])


def worst_snr_db(images, outputs):
    """Under the best pairing, with no rescaling."""
    assert outputs.shape == images.shape
    table = np.array([[snr_db(image, output) for output in outputs.T] for image in images.T])
    return table[optimize.linear_sum_assignment(table, maximize=True)].min()

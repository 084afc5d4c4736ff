"""The published method, against a direct implementation of it."""

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from series import factor, lorenz, noisy, triangle


def l1_axes(rows, rank):
    axes = []
    for _ in range(rank):
        axis, signs = rows[np.argmax(np.sum(rows**2, axis=1))], np.zeros(len(rows))
        while np.any(signs != np.where(rows @ axis < 0, -1, 1)):
            signs = np.where(rows @ axis < 0, -1, 1)
            axis = signs @ rows
        axes.append(axis / np.linalg.norm(axis))
        rows = rows - np.outer(rows @ axes[-1], axes[-1])
    return np.reshape(axes, (rank, rows.shape[1]))


def brute_force(samples, embedding, neighbours, rank, delay=1, norm="l2", combine="mean", window=0, radius=0):
    """One iteration, on a row for each sample and a column for each joint channel."""
    span, channels = (embedding - 1) * delay, samples.shape[1]
    vectors = sliding_window_view(samples, span + 1, axis=0)[:, :, ::delay].reshape(-1, channels * embedding)
    whole = np.flatnonzero(np.isfinite(vectors).all(axis=1))
    copies = np.full((len(samples), channels, embedding), np.nan)
    for n in whole:
        others = vectors[whole[abs(whole - n) <= window] if window else whole]
        distance = np.linalg.norm(others - vectors[n], axis=1)
        near = others[np.argsort(distance, kind="stable")[: max(neighbours, np.sum(distance <= radius))]]
        centre = near.mean(axis=0)
        rows = near - centre
        axes = l1_axes(rows, rank) if norm == "l1" else np.linalg.eigh(rows.T @ rows)[1].T[::-1][:rank]
        projected = centre + axes.T @ axes @ (vectors[n] - centre)
        copies[n + delay * np.arange(embedding), :, np.arange(embedding)] = projected.reshape(channels, -1).T
    uncovered = np.isnan(copies).all(axis=2)
    copies[uncovered] = 0
    return np.where(uncovered, samples, (np.nanmedian if combine == "median" else np.nanmean)(copies, axis=2))


def flags(settings):
    return [word for name, value in settings.items() for word in (f"--{name}", value)]


def rms(samples):
    return np.sqrt(np.nanmean(samples**2))


def assert_exact(unnoise, clean, samples, **settings):
    output, _ = unnoise.clean("project", [samples], *flags(settings))
    exact = brute_force(samples[:, None], **settings)[:, 0]
    assert np.array_equal(np.isnan(output), np.isnan(samples))
    assert rms(output - exact) < 0.01 * rms(samples - clean)


@pytest.mark.parametrize("combine", ["mean", "median"])
@pytest.mark.parametrize("norm", ["l2", "l1"])
@pytest.mark.parametrize(
    ("clean", "snr", "settings"),
    [
        (triangle(500, 20), 5, {"embedding": 51, "neighbours": 51, "rank": 5}),
        (lorenz(800), 40, {"embedding": 9, "delay": 2, "neighbours": 30, "rank": 3, "window": 300}),
    ],
)
def test_each_variant_is_the_exact_method(unnoise, clean, snr, settings, norm, combine):
    assert_exact(unnoise, clean, noisy(clean, snr), norm=norm, combine=combine, **settings)


@pytest.mark.parametrize(
    "settings",
    [
        {"embedding": 70, "neighbours": 12, "rank": 2},
        {"embedding": 2, "neighbours": 10, "rank": 1},
        {"embedding": 5, "neighbours": 10, "rank": 0, "delay": 37},
        {"embedding": 7, "neighbours": 10, "rank": 2, "radius": 8},
        {"embedding": 33, "neighbours": 6, "rank": 2, "radius": 25, "window": 0},
    ],
)
def test_other_shapes_are_exact_around_gaps_and_a_glitch(unnoise, settings):
    clean = lorenz(700)
    samples = noisy(clean, 20)
    samples[[0, 300, 303]] = np.nan
    assert_exact(unnoise, clean, samples, **settings)
    clean[500] = samples[500] = 1e4
    assert_exact(unnoise, clean, samples, **settings | {"rank": 0})


def test_iterations_repeat_the_method_and_report_each_correction(unnoise):
    settings = {"embedding": 7, "neighbours": 25, "rank": 2}
    samples = noisy(lorenz(600), 20)
    output, facts = unnoise.clean("project", [samples], *flags(settings), "--iterations", 2)
    once = brute_force(samples[:, None], **settings)
    twice = brute_force(once, **settings)
    assert rms(output - twice[:, 0]) < 0.01 * rms(samples - lorenz(600))
    expected = [rms(once[:, 0] - samples), rms(twice - once)]
    assert facts["channels"][0]["corrections_rms"] == pytest.approx(expected, rel=0.01)
    assert f"by iteration {expected[0]:.3g}, " in facts["verdict"]


def test_joint_channels_share_one_vector_whatever_their_units(unnoise):
    settings = {"embedding": 5, "neighbours": 25, "rank": 2}
    clean = lorenz(1000, columns=3) * [1, 1e-4, 1e3]
    samples = noisy(clean, 20)
    joint, _ = unnoise.clean("project", [samples], *flags(settings), "--joint")
    alone, _ = unnoise.clean("project", [samples], *flags(settings))
    unit = samples.std(axis=0)
    assert rms(joint / unit - brute_force(samples / unit, **settings)) < 0.01 * 0.1
    assert factor(clean / unit, samples / unit, joint / unit) > 1.2 * factor(clean / unit, samples / unit, alone / unit)


def test_a_long_series_has_no_seams_and_the_same_bits_on_any_threads(unnoise):
    options = [*flags({"embedding": 6, "delay": 3, "neighbours": 12, "window": 60, "iterations": 2}), "--threads"]
    samples = noisy(triangle(100_000, 23.7), 15)
    output, _ = unnoise.clean("project", [samples], *options, 1)
    assert np.array_equal(output, unnoise.clean("project", [samples], *options, 3)[0])
    excerpt, _ = unnoise.clean("project", [samples[60_000:70_000]], *options, 1)
    assert np.abs(excerpt[200:-200] - output[60_200:69_800]).max() < 1e-3


def test_scale_and_offset_do_not_matter_even_where_distances_tie(unnoise):
    samples = np.round(noisy(lorenz(1500), 20))
    plain, _ = unnoise.clean("project", [samples], "--embedding", 7)
    for gain, offset in [(1e-6, 0), (32768, 0), (1e6, 0), (0.1, 61000), (1e-200, 0), (1e200, 0)]:
        output, _ = unnoise.clean("project", [samples * gain + offset], "--embedding", 7)
        assert np.abs((output - offset) / gain - plain).max() < 1e-3


@pytest.mark.parametrize("norm", ["l2", "l1"])
def test_constants_and_exact_repeats_come_back(unnoise, norm):
    samples = np.c_[np.zeros(900), np.full(900, 3.3), np.arange(900) % 7.0, np.full(900, np.nan)]
    output, _ = unnoise.clean("project", [samples], "--norm", norm)
    assert np.array_equal(output, samples, equal_nan=True)


@pytest.mark.parametrize("window", [0, 8192])
@pytest.mark.parametrize("length", [0, 1, 45])
def test_a_short_series_is_told_the_length_needed(unnoise, length, window):
    options = flags({"embedding": 9, "delay": 2, "neighbours": 30, "window": window})
    done = unnoise.run("project", unnoise.write("in.wav", np.ones(length)), *options, "-o", "out.wav", status=1)
    assert "needs 46" in done.message
    assert unnoise.files() == ["in.wav"]
    assert len(unnoise.clean("project", [noisy(lorenz(46), 20)], *options)[0]) == 46


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        (["--embedding", 5, "--rank", 5], "use at most 4"),
        (["--neighbours", 5, "--rank", 4], "use at most 3"),
        (["--window", 10], "use at least 50"),
        (["--delay", 4000], "use at most 1310"),
    ],
)
def test_settings_that_clash_name_a_remedy(unnoise, options, advice):
    done = unnoise.run("project", unnoise.write("in.wav", lorenz(200)), *options, "-o", "out.wav", status=2)
    assert advice in done.message

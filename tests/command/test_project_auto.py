"""The default method, on series with a known answer."""

from pathlib import Path

import numpy as np
import pytest
from scipy import ndimage, signal, stats
from series import ecg, factor, henon, lorenz, muscle, noisy, triangle
from signals import pink, snr_db, voice

# Record 208 of the MIT-BIH Arrhythmia Database (Moody and Mark; PhysioNet), from python3-scipy.
RECORDED_ECG = Path("/usr/lib/python3/dist-packages/scipy/misc/ecg.dat")


def clean(unnoise, samples, *options):
    output, facts = unnoise.clean("project", [samples], *options)
    return output, facts["channels"][0] | {"verdict": facts["verdict"]}


@pytest.mark.parametrize(
    ("series", "snr", "least"),
    [
        (henon(4000), 26, 4.2),
        (lorenz(4000), 20, 3.4),
        (lorenz(500), 20, 2),
        (ecg(4000)[0], 5, 3.8),
    ],
)
def test_white_noise_is_measured_and_removed(unnoise, series, snr, least):
    samples = noisy(series, snr)
    output, found = clean(unnoise, samples)
    assert factor(series, samples, output) > least
    assert found["noise_rms"] == pytest.approx(np.std(samples - series), rel=0.12)
    assert (found["outcome"], found["noise_is_coloured"], found["impulses"]) == ("cleaned", False, 0)
    assert f"white noise of {found['noise_rms']:.3g}" in found["verdict"]


def test_a_periodic_series_keeps_only_the_noise_in_its_parameters(unnoise):
    series = triangle(4000, 20)
    samples = noisy(series, 10)
    left = 4000 / factor(series, samples, clean(unnoise, samples)[0]) ** 2
    assert left < stats.chi2.ppf(0.99, 12)  # Five harmonics, their frequency and the mean.


def test_impulses_are_counted_and_repaired(unnoise):
    series, rng = lorenz(4000), np.random.default_rng(2)
    samples, places = noisy(series, 20), rng.choice(4000, 80, replace=False)
    samples[places] += series.std() * rng.choice([-1, 1], 80) * rng.uniform(1, 5, 80)
    output, found = clean(unnoise, samples)
    assert found["impulses"] == pytest.approx(80, abs=5)
    assert factor(series, samples, output) > 14


@pytest.mark.parametrize(("period", "jitter", "swing"), [(100, 0, 0), (100, 1, 0), (73.4, 0, 2)])
def test_a_regular_train_of_pulses_is_signal(unnoise, period, jitter, swing):
    rng, places = np.random.default_rng(3), np.arange(20, 2990, period).astype(int)
    series = swing * np.sin(2 * np.pi * np.arange(3000) / 100)
    places += rng.integers(-jitter, jitter + 1, len(places))
    series[places] += 10
    samples = series + 0.1 * rng.standard_normal(3000)
    output, _ = clean(unnoise, samples)
    np.testing.assert_allclose(output[places], series[places], atol=0.5)
    assert factor(series, samples, output) > 2


def test_impulses_between_regular_pulses_are_repaired(unnoise):
    rng, series = np.random.default_rng(3), np.tile(np.r_[10.0, np.zeros(99)], 30)
    samples = series + 0.1 * rng.standard_normal(3000)
    samples[100 * rng.choice(30, 12, replace=False) + rng.integers(10, 90, 12)] += rng.choice([-8, 8], 12)
    output, found = clean(unnoise, samples)
    assert found["impulses"] == pytest.approx(12, abs=2)
    np.testing.assert_allclose(output, series, atol=0.5)


def test_a_tiny_change_of_power_is_not_given_a_sign(unnoise):
    samples = np.tile(np.r_[10.0, np.zeros(99)], 30) + 0.001 * np.random.default_rng(3).standard_normal(3000)
    assert "changed by less than 0.01 dB" in clean(unnoise, samples)[1]["verdict"]


def test_coloured_bursts_are_removed(unnoise):
    series = ecg(6000)[0]
    samples = series + series.std() / 3 * muscle(6000)
    output, found = clean(unnoise, samples)
    assert found["noise_is_coloured"]
    assert factor(series, samples, output) > 3


def test_noise_that_starts_halfway_is_followed(unnoise):
    series = ecg(5000)[0]
    samples = np.r_[noisy(series, 22)[:3000], noisy(series, 8)[3000:]]
    assert factor(series, samples, clean(unnoise, samples)[0]) > 3.5


def test_a_beat_unlike_all_others_survives(unnoise):
    series, peaks = ecg(5000)
    odd = slice(peaks[8] - 60, peaks[8] + 60)
    series[odd] = -1.2 * np.sin(np.linspace(0, 2 * np.pi, 120)) * np.hanning(120)
    for samples in (noisy(series, 10), series + series.std() / 3 * muscle(5000)):
        output, _ = clean(unnoise, samples)
        assert snr_db(series[odd], output[odd]) > 18


@pytest.mark.skipif(not RECORDED_ECG.exists(), reason="needs the recording in Debian 12's python3-scipy")
def test_recorded_r_peaks_keep_their_time_and_height(unnoise):
    series = np.load(RECORDED_ECG)["ecg"][:7200] / 200
    baseline = ndimage.median_filter(series, 181)
    peaks = signal.find_peaks(series - baseline, 0.6, distance=100)[0]
    around = peaks[:, None] + np.arange(-10, 11)
    samples = noisy(series, 20)
    output, _ = clean(unnoise, samples)
    assert len(peaks) > 30
    assert factor(series, samples, output) > 1.8
    assert np.abs(output[around].argmax(axis=1) - series[around].argmax(axis=1)).max() <= 1
    assert np.min((output[around].max(axis=1) - baseline[peaks]) / (series - baseline)[peaks]) > 0.95


@pytest.mark.parametrize(
    ("samples", "outcome", "words"),
    [
        (henon(2000), "no_noise", "clean"),
        (lorenz(2000), "no_noise", "clean"),
        (lorenz(4200)[::2], "no_noise", "clean"),
        (np.full(500, 3.3), "no_noise", "clean"),
        (np.eye(1, 51761, 777)[0], "no_noise", "clean"),
        (np.random.default_rng(1).standard_normal(2000), "no_structure", "no structure"),
        (pink(np.random.default_rng(1), 3000), "no_structure", "no structure"),
        (np.zeros(0), "too_short", "128 samples"),
        (np.ones(1), "too_short", "128 samples"),
        (noisy(lorenz(127), 20), "too_short", "128 samples"),
        (np.where(np.arange(999) % 2, np.nan, lorenz(999)), "too_short", "128 samples"),
    ],
)
def test_what_cannot_be_cleaned_is_left_alone(unnoise, samples, outcome, words):
    output, found = clean(unnoise, samples)
    assert np.array_equal(output, samples, equal_nan=True)
    assert found["outcome"] == outcome
    assert words in found["verdict"]
    assert "unchanged" in found["verdict"]


def test_series_that_it_was_not_made_for_come_to_no_harm(unnoise):
    speech = voice(np.random.default_rng(1), 6000)
    assert snr_db(speech, clean(unnoise, speech)[0]) > 30
    for chaos, trend in [(henon(300), 0), (henon(2000), 20), (lorenz(6300)[::3], 0)]:
        series = chaos + np.linspace(0, trend, len(chaos))
        samples = series + noisy(chaos, 30) - chaos
        assert factor(series, samples, clean(unnoise, samples)[0]) > 0.999


def test_notes_over_a_drone_are_not_taken_for_coloured_noise(unnoise):
    rng, time = np.random.default_rng(1), np.arange(8000) / 8000
    music = np.sin(2 * np.pi * 110 * time) + 0.003 * rng.standard_normal(len(time))
    for start, hertz in zip(rng.uniform(-0.2, 1, 120), rng.uniform(150, 3000, 120), strict=True):
        music += 0.15 * np.sin(2 * np.pi * hertz * time) * np.exp(-(((time - start) / 0.1) ** 2))
    assert snr_db(music, clean(unnoise, music)[0]) > 30


def test_coloured_noise_under_a_steady_tone_is_removed(unnoise):
    series = triangle(4000, 23.3)
    samples = series + series.std() / 2 * muscle(4000)
    assert factor(series, samples, clean(unnoise, samples)[0]) > 6


def test_scale_and_offset_do_not_matter(unnoise):
    samples = noisy(lorenz(1000), 20)
    plain, _ = clean(unnoise, samples)
    for gain, offset in [(1e-6, 0), (32768, 0), (1e6, 0), (0.1, 61000), (1e-200, 0), (1e200, 0)]:
        output, _ = clean(unnoise, samples * gain + offset)
        assert np.abs((output - offset) / gain - plain).max() < 1e-3


def test_gaps_silence_and_a_glitch_stay_where_they_are(unnoise):
    series = lorenz(4000)
    samples = noisy(series, 20)
    samples[[0, 700, 3999]] = samples[1000:1300] = np.nan
    series[2000:2200] = samples[2000:2200] = 0
    series[3000] = samples[3000] = 1e6
    output, found = clean(unnoise, samples)
    assert np.array_equal(np.isnan(output), np.isnan(samples))
    assert np.all(output[2000:2200] == 0)
    assert output[3000] == 1e6
    assert factor(series, samples, output) > 3
    assert "303 missing samples" in found["verdict"]


def test_segments_join_and_threads_change_no_bit(unnoise):
    series = triangle(26_000, 23.7)
    samples = noisy(series, 10)
    output, _ = clean(unnoise, samples, "--threads", 1)
    assert np.array_equal(output, clean(unnoise, samples, "--threads", 5)[0])
    assert factor(series[16_000:17_000], samples[16_000:17_000], output[16_000:17_000]) > 12
    short = noisy(lorenz(1000), 20)
    assert np.array_equal(clean(unnoise, short, "--threads", 1)[0], clean(unnoise, short, "--threads", 3)[0])


def test_each_of_64_channels_is_cleaned_on_its_own(unnoise):
    samples = noisy(np.outer(triangle(200, 20), np.arange(1, 65)), 10)
    output, facts = unnoise.clean("project", [samples])
    assert len(facts["channels"]) == 64
    assert np.array_equal(output[:, 40], clean(unnoise, samples[:, 40])[0])


@pytest.mark.parametrize("options", [[], ["--joint", "--embedding", 4]])
def test_columns_of_text_go_through_pipes_without_a_rate(unnoise, options):
    series = lorenz(1000, columns=2)
    samples = noisy(series, 20)
    text = "".join(f"{x:.6f} {y:.6f}\n" for x, y in samples)
    done = unnoise.run("project", "-", "-o", "-", *options, input=text.encode())
    assert factor(series, samples, np.loadtxt(done.stdout.splitlines())) > 1.8

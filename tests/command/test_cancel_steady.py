"""The default canceller under wanted signals that never pause, beside least squares that knows the path's length."""

import numpy as np
import pytest
from scipy import linalg, signal
from signals import snr_db, through, unit

RATE, FRAMES = 250, 15000
WANTED = {
    "white": lambda rng: rng.standard_normal(FRAMES),
    "slow": lambda rng: unit(signal.lfilter([1], [1, -0.99], rng.standard_normal(FRAMES))),
    "tone": lambda rng: unit(np.sin(0.41 * np.arange(FRAMES))),
}


def scene(kind, taps, references=1, seed=0):
    rng = np.random.default_rng(seed)
    heard = signal.lfilter([1], [1, -0.5], rng.standard_normal((references, FRAMES)))
    paths = rng.standard_normal((references, taps)) * np.exp(-3 * np.arange(taps) / taps)
    noise = sum(map(through, paths, heard))
    return WANTED[kind](rng), noise / noise.std(), heard


def least_squares(primary, heard, taps):
    columns = np.hstack([linalg.toeplitz(x, np.zeros(taps)) for x in heard])
    present = np.isfinite(primary)
    return primary - columns @ np.linalg.lstsq(columns[present], primary[present])[0]


@pytest.mark.parametrize("kind", WANTED)
@pytest.mark.parametrize("references", [1, 2])
def test_a_file_is_about_as_clean_as_least_squares_or_cleaner(unnoise, kind, references):
    wanted, noise, heard = scene(kind, 36, references)
    cleaned, facts = unnoise.clean("cancel", [wanted + noise, *heard], rate=RATE)
    assert snr_db(wanted, cleaned) > snr_db(wanted, least_squares(wanted + noise, heard, 36)) - 2
    assert facts["filter"] == "long"
    assert facts["filter_length_s"] * RATE == pytest.approx(36, abs=8)


@pytest.mark.parametrize("kind", WANTED)
@pytest.mark.parametrize(
    "missing",
    [slice(5000, 5100), slice(1000, 10000), slice(0, None, 5)],
    ids=["brief", "most", "scattered"],
)
def test_gaps_cost_no_more_than_they_cost_least_squares(unnoise, kind, missing):
    wanted, noise, heard = scene(kind, 36)
    primary = wanted + noise
    primary[missing] = np.nan
    kept = np.isfinite(primary)
    cleaned, _ = unnoise.clean("cancel", [primary, *heard], rate=RATE)
    best = least_squares(primary, heard, 36)
    assert snr_db(wanted[kept], cleaned[kept]) > snr_db(wanted[kept], best[kept]) - 2


@pytest.mark.parametrize("kind", WANTED)
def test_references_may_hear_each_other(unnoise, kind):
    wanted, noise, heard = scene(kind, 24, 2)
    heard[1] += heard[0]
    cleaned, _ = unnoise.clean("cancel", [wanted + noise, *heard], rate=RATE)
    assert snr_db(wanted, cleaned) > snr_db(wanted, least_squares(wanted + noise, heard, 24)) - 3


def test_a_hum_that_swells_is_still_followed(unnoise):
    frames = np.arange(40000)
    wanted = np.random.default_rng(0).standard_normal(len(frames))
    hum = np.sin(1.2566 * frames)
    swell = 0.75 * np.sin(frames / 1333) * hum  # What any fixed filter leaves.
    cleaned, _ = unnoise.clean("cancel", [wanted + 1.5 * hum + swell, hum], rate=8000)
    assert snr_db(wanted, cleaned) > snr_db(wanted, wanted + swell) + 3


@pytest.mark.parametrize("mode", [[], ["--stream"]], ids=["file", "stream"])
def test_a_tone_is_not_fitted_in_place_of_the_noise(unnoise, mode):
    wanted, noise, heard = scene("tone", 3)
    cleaned, facts = unnoise.clean("cancel", [wanted + noise, *heard], *mode, rate=8000)
    assert snr_db(wanted[FRAMES // 2 :], cleaned[FRAMES // 2 :]) > 50
    assert facts["filter"] == "short"


@pytest.mark.parametrize("kind", WANTED)
def test_an_unrelated_reference_changes_nothing(unnoise, kind):
    wanted, _, heard = scene(kind, 3)
    assert np.array_equal(unnoise.clean("cancel", [wanted, *heard], rate=RATE)[0], wanted)


@pytest.mark.parametrize("step", [5, 20, 200])
def test_unrelated_steps_mislead_neither_the_delay_nor_the_filter(unnoise, step):
    wanted, _, (heard,) = scene("slow", 3)
    heard[2000:] += step
    wanted[2900:] += 1.5 * step
    cleaned, facts = unnoise.clean("cancel", [wanted + 0.5 * heard, heard], rate=RATE)
    assert facts["delays_samples"] == [0]
    assert snr_db(wanted - wanted.mean(), cleaned - cleaned.mean()) > 25


def test_a_filter_that_removes_faint_noise_is_named(unnoise):
    wanted, noise, heard = scene("white", 3)
    cleaned, facts = unnoise.clean("cancel", [wanted + 0.25 * noise, *heard], rate=RATE)
    assert snr_db(wanted, cleaned) > 20
    assert facts["filter"] == "short"

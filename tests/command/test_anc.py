"""anc and identify, against the least-squares optimum."""

import numpy as np
import pytest
from scipy import linalg, signal
from signals import snr_db, through, unit

RATE, LENGTH, LAST = 8000, 64000, slice(-16000, None)


def path(rng, delay, taps):
    return np.r_[np.zeros(delay), rng.standard_normal(taps) * np.exp(-5 * np.arange(taps) / taps)]


def noise_of(kind, rng, length=LENGTH):
    if kind == "tone":
        return 0.1 * np.sin(2 * np.pi * 200 * np.arange(length) / RATE)
    white = rng.standard_normal(length)
    band = signal.sosfilt(signal.butter(4, [100, 800], "band", fs=RATE, output="sos"), white)
    return 0.1 * unit(white if kind == "white" else band)


def control(unnoise, noise, primary, secondary, model, *options):
    for name, taps in (("p", primary), ("s", secondary), ("m", model)):
        np.savetxt(unnoise.folder / f"{name}.txt", taps)
    paths = ["--primary-path", "p.txt", "--secondary-path", "s.txt", "--secondary-model", "m.txt"]
    residual, facts = unnoise.clean("anc", [noise], *paths, "--uncontrolled-out", "off.wav", *options)
    return unnoise.read("off.wav"), residual, facts


def attenuation_db(off, residual):
    return 10 * np.log10(np.sum(off[LAST] ** 2) / np.sum(residual[LAST] ** 2))


def optimum_db(noise, secondary, off):
    filtered = np.lib.stride_tricks.sliding_window_view(through(secondary, noise), 128)[LAST]
    weights = linalg.lstsq(filtered.T @ filtered, filtered.T @ off[LAST], cond=1e-12)[0]
    return attenuation_db(off, off[LAST] - filtered @ weights)


def shortfall_db(unnoise, kind, error, seed):
    rng = np.random.default_rng(seed)
    noise, primary, secondary = noise_of(kind, rng), path(rng, 40, 96), path(rng, 10, 32)
    wrong = rng.standard_normal(len(secondary)) * abs(secondary)
    model = secondary + error * wrong * np.linalg.norm(secondary) / np.linalg.norm(wrong)
    off, residual, facts = control(unnoise, noise, primary, secondary, model, "--microphone-noise", -40)
    assert snr_db(through(primary, noise), off) == pytest.approx(40, abs=0.5)
    assert facts["final_attenuation_db"] == pytest.approx(attenuation_db(off, residual), abs=0.5)
    assert facts["guard_trips"] == 0
    return optimum_db(noise, secondary, off) - attenuation_db(off, residual)


@pytest.mark.parametrize("kind", ["tone", "band", "white"])
def test_comes_close_to_the_optimum(unnoise, kind):
    assert shortfall_db(unnoise, kind, 0, seed=1) < 1


@pytest.mark.parametrize(("kind", "seed"), [("tone", 0), ("band", 1), *(("white", seed) for seed in range(8))])
def test_bears_a_model_that_is_a_tenth_wrong(unnoise, kind, seed):
    """The paths of seeds 1, 2 and 6 have deep notches: with the model as given, they lose 2 to 5 dB."""
    assert shortfall_db(unnoise, kind, 0.1, seed) < 0.5


@pytest.mark.parametrize("method", ["kalman", "nlms"])
@pytest.mark.parametrize("kind", ["tone", "white"])
def test_mutes_with_a_model_of_the_wrong_sign(unnoise, kind, method):
    rng = np.random.default_rng(2)
    primary, secondary = path(rng, 40, 96), path(rng, 10, 32)
    off, residual, facts = control(unnoise, noise_of(kind, rng), primary, secondary, -secondary, "--method", method)
    assert "muted" in facts["verdict"]
    assert np.mean(off == residual) > 0.7
    assert np.sum(residual**2) < 2 * np.sum(off**2)


def test_scales_gaps_and_a_late_start_do_not_matter(unnoise):
    rng = np.random.default_rng(3)
    noise, primary, secondary = noise_of("band", rng, 40000), path(rng, 40, 96), path(rng, 10, 32)
    noise[:3000], noise[5000] = 0, np.nan
    off, plain, facts = control(unnoise, noise, primary, secondary, secondary)
    assert np.flatnonzero(np.isnan(plain)).tolist() == [5000]
    assert attenuation_db(off, plain) > optimum_db(np.nan_to_num(noise), secondary, off) - 1
    assert facts["guard_trips"] == 0
    _, scaled, _ = control(unnoise, 1e-6 * noise, 1e3 * primary, 1e-3 * secondary, 1e-3 * secondary)
    np.testing.assert_allclose(1e3 * scaled, plain, atol=1e-6)


@pytest.mark.parametrize("length", [0, 1, 479])
def test_keeps_the_length(unnoise, length):
    assert len(control(unnoise, np.ones(length), [0, 1, 0.5], [1, 0.2], [1, 0.2])[1]) == length


def test_a_silent_path_is_refused(unnoise):
    np.savetxt(unnoise.folder / "p.txt", [0, 1, 0])
    np.savetxt(unnoise.folder / "s.txt", [0, 0])
    arguments = [unnoise.write("x.wav", np.ones(9)), "--primary-path", "p.txt", "--secondary-path", "s.txt"]
    assert "s.txt has no tap but zeros" in unnoise.run("anc", *arguments, "-o", "out.wav", status=1).message


def test_an_identified_path_serves_as_the_model(unnoise):
    rng = np.random.default_rng(4)
    primary, secondary, probe = path(rng, 40, 96), path(rng, 10, 32), rng.standard_normal(16000)
    heard = through(secondary, probe) + 0.02 * rng.standard_normal(len(probe)) + 0.3
    inputs = unnoise.write("heard.wav", heard), unnoise.write("probe.wav", probe)
    facts = unnoise.facts("identify", *inputs, "--taps", 64, "-o", "found.wav")
    assert snr_db(np.r_[secondary, np.zeros(22)], unnoise.read("found.wav")) > 50
    assert facts["peak_samples"] == np.argmax(abs(secondary))
    assert "That is poor" in unnoise.facts("identify", *inputs[::-1], "-o", "swapped.wav")["verdict"]

    unnoise.run("identify", *inputs, "--taps", 64, "-o", "found.txt")
    np.savetxt(unnoise.folder / "p.txt", primary)
    np.savetxt(unnoise.folder / "s.txt", secondary)
    paths = ["--primary-path", "p.txt", "--secondary-path", "s.txt", "--secondary-model", "found.txt"]
    assert unnoise.clean("anc", [noise_of("band", rng, 16000)], *paths)[1]["final_attenuation_db"] > 25

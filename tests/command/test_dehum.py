"""dehum on signals with a known answer, and on what it must leave alone."""

import numpy as np
import pytest
from scipy import signal
from signals import pink, snr_db, unit, voice

RATE, LENGTH = 8000, 12 * 8000
MODES = pytest.mark.parametrize("mode", [[], ["--stream"]], ids=["file", "stream"])


def hum(rng, length, rate, mains, harmonics):
    time = np.arange(length) / rate
    phase = 2 * np.pi * np.cumsum(mains + 0.04 * np.sin(2 * np.pi * (0.08 * time + rng.random()))) / rate
    return unit(sum(np.cos(k * phase + 7 * rng.random()) / k for k in range(1, harmonics + 1)))


def tone(hertz, length, rate=RATE):
    return np.sin(2 * np.pi * hertz * np.arange(length) / rate)


def ecg(rng, seconds, rate):
    time = np.arange(seconds * rate) / rate
    beats = np.cumsum(rng.normal(0.85, 0.05, seconds))
    waves = [(-0.2, 0.025, 0.15), (0, 0.01, 1), (0.03, 0.008, -0.25), (0.27, 0.05, 0.3)]
    shape = sum(h * np.exp(-0.5 * ((time - b - at) / w) ** 2) for b in beats for at, w, h in waves)
    return shape + 0.005 * rng.standard_normal(len(time))


def removed(facts):
    return [line["frequency_hz"] for line in facts["lines"] if line["removed"]]


@pytest.fixture
def rng():
    return np.random.default_rng(1)


@pytest.mark.parametrize("mains", [50, 60])
@pytest.mark.parametrize(("mode", "skip", "floor"), [([], 0, 38), (["--stream"], 4 * RATE, 25)])
def test_finds_follows_and_removes_mains(unnoise, rng, mains, mode, skip, floor):
    speech = voice(rng, LENGTH)
    out, facts = unnoise.clean("dehum", [speech + hum(rng, LENGTH, RATE, mains, 20)], *mode)
    assert snr_db(speech[skip:], out[skip:]) > floor
    assert removed(facts) == [pytest.approx(mains, abs=0.05)]
    assert "mains hum at" in facts["verdict"]
    assert 0.04 < np.ptp([hertz for hertz in facts["track_hz"]["values"] if hertz]) < 0.2


@MODES
def test_without_a_line_nothing_changes(unnoise, rng, mode):
    for clean, rate in (voice(rng, LENGTH), RATE), (pink(rng, LENGTH), RATE), (ecg(rng, 40, 360), 360):
        out, facts = unnoise.clean("dehum", [clean], *mode, rate=rate)
        assert out.tobytes() == clean.tobytes()
        assert "No hum or whistle was found" in facts["verdict"]


@pytest.mark.parametrize(("before", "after"), [(0, 1), (1, 0), (1, 2)])
def test_a_step_in_the_level_is_not_smeared(unnoise, rng, before, after):
    speech = voice(rng, LENGTH)
    level = np.where(np.arange(LENGTH) < 55555, before, after)
    out, facts = unnoise.clean("dehum", [speech + level * hum(rng, LENGTH, RATE, 50, 20)])
    assert snr_db(speech, out) > 30
    assert "steps in its level" in facts["verdict"]


def test_a_whistle_goes_from_sound_but_a_held_note_stays(unnoise, rng):
    speech = voice(rng, 5 * RATE)
    assert snr_db(speech, unnoise.clean("dehum", [speech + tone(1207, len(speech))])[0]) > 40
    held = 0.1 * speech + sum(tone(220 * k, len(speech)) / k for k in (1, 2, 3))
    out, facts = unnoise.clean("dehum", [held])
    assert out.tobytes() == held.tobytes()
    assert "held note" in facts["verdict"]


@pytest.mark.parametrize("hertz", [83.0, 7.3])
def test_a_line_in_sensor_data_stays_unless_named(unnoise, rng, hertz):
    floor = 0.1 * rng.standard_normal(60000)
    samples = floor + tone(hertz, len(floor), 1000)
    out, facts = unnoise.clean("dehum", [samples], rate=1000)
    assert out.tobytes() == samples.tobytes()
    assert hertz < 15 or f"--frequency {hertz:g} removes it" in facts["verdict"]
    out, facts = unnoise.clean("dehum", [samples], "--frequency", 1.005 * hertz, rate=1000)
    assert snr_db(floor, out) > 20
    assert removed(facts) == [pytest.approx(hertz, rel=1e-4)]


def machine(rng, hertz, harmonics):
    lines = sum(np.sin(2 * np.pi * k * hertz * np.arange(20000) / 1000 + k * k) / k for k in range(1, harmonics + 1))
    return lines + 0.05 * rng.standard_normal(len(lines))


@MODES
@pytest.mark.parametrize(
    ("hertz", "harmonics"), [(24.8, 5), (25, 5), (29.7, 4), (20, 6), (10, 11), (12.45, 12), (29.9, 12), (40, 12)]
)
def test_a_machines_harmonic_is_not_mains(unnoise, rng, mode, hertz, harmonics):
    samples = machine(rng, hertz, harmonics)
    out, facts = unnoise.clean("dehum", [samples], *mode, rate=1000)
    assert removed(facts) == []
    assert out.tobytes() == samples.tobytes()


@pytest.mark.parametrize(("hertz", "harmonics", "mains"), [(10, 1, 60), (23, 5, 50), (24.5, 1, 50)])
def test_mains_beside_a_machine_is_removed(unnoise, rng, hertz, harmonics, mains):
    clean = machine(rng, hertz, harmonics)
    out, facts = unnoise.clean("dehum", [clean + 0.5 * tone(mains, len(clean), 1000)], rate=1000)
    assert removed(facts) == [pytest.approx(mains, abs=0.05)]
    assert snr_db(clean, out) > 30


@MODES
@pytest.mark.parametrize("hertz", [440, 1000])
def test_a_pure_note_that_is_all_of_the_signal_stays(unnoise, rng, mode, hertz):
    fork = tone(hertz, 25 * RATE) + 0.003 * rng.standard_normal(25 * RATE)
    out, facts = unnoise.clean("dehum", [fork], *mode)
    assert out.tobytes() == fork.tobytes()
    assert "held note" in facts["verdict"]


def test_a_sweep_and_a_note_with_vibrato_stay(unnoise, rng):
    time = np.arange(20 * RATE) / RATE
    phase = 2 * np.pi * np.cumsum(330 * (1 + 0.01 * tone(5.5, len(time)))) / RATE
    for clean in signal.chirp(time, 20, 20, 3500, "log"), sum(np.sin(k * phase + k) / k for k in range(1, 9)):
        samples = clean + 0.01 * rng.standard_normal(len(time))
        assert unnoise.clean("dehum", [samples])[0].tobytes() == samples.tobytes()


def test_notes_on_a_harmonic_are_not_taken_for_it(unnoise, rng):
    time = np.arange(20 * RATE) / RATE
    music = 0.1 * pink(rng, len(time))
    for start in rng.uniform(0, 20, 12):
        music += 1.5 * np.sin(2 * np.pi * 349.8 * time + start) * np.exp(-(((time - start) / 0.5) ** 4))
    out, facts = unnoise.clean("dehum", [music + 0.3 * hum(rng, len(time), RATE, 50, 20)])
    assert snr_db(music, out) > 28
    assert "steps" not in facts["verdict"]


@pytest.mark.parametrize("level", [-10, 0, 10])
def test_a_whistle_is_measured_against_the_rest_and_can_be_kept(unnoise, rng, level):
    samples = unit(voice(rng, LENGTH)) + 10 ** (level / 20) * unit(tone(1207, LENGTH))
    _, facts = unnoise.clean("dehum", [samples])
    assert facts["lines"][0]["level_db"] == pytest.approx(level, abs=0.3)
    assert "--lines mains keeps it" in facts["verdict"]
    assert unnoise.clean("dehum", [samples], "--lines", "mains")[0].tobytes() == samples.tobytes()


def test_an_offset_stays_and_the_start_does_not_ring(unnoise, rng):
    eeg = 61000 + 10 * pink(rng, 7500) + np.linspace(0, 900, 7500)
    out, facts = unnoise.clean("dehum", [eeg + 300 * hum(rng, 7500, 250, 60, 3)], rate=250)
    assert np.max(abs(out - eeg)) < 10
    assert np.mean(out - eeg) == pytest.approx(0, abs=0.1)
    assert facts["lines"][0]["harmonics_hz"][:3] == pytest.approx([60, 120, 70], abs=0.1)


def test_low_rates_are_treated_at_the_alias_or_skipped_with_a_note(unnoise, rng):
    clean = ecg(rng, 40, 100)
    out, facts = unnoise.clean("dehum", [clean + 0.2 * hum(rng, len(clean), 100, 60, 1)], rate=100)
    assert snr_db(clean, out) > 35
    assert facts["lines"][0]["harmonics_hz"][0] == pytest.approx(40, abs=0.05)
    at_half = clean + 0.2 * hum(rng, len(clean), 100, 50, 1)
    out, facts = unnoise.clean("dehum", [at_half], rate=100)
    assert out.tobytes() == at_half.tobytes()
    assert "50 Hz was not sought" in facts["verdict"]
    assert "too low" in unnoise.clean("dehum", [clean], rate=10)[1]["verdict"]


def test_r_peaks_and_the_spectrum_beside_the_line_are_kept(unnoise, rng):
    clean = ecg(rng, 80, 500)
    out, _ = unnoise.clean("dehum", [clean + 0.3 * hum(rng, len(clean), 500, 50, 3)], rate=500)
    peaks = signal.find_peaks(clean, 0.7, distance=100)[0]
    assert np.max(abs(signal.find_peaks(out, 0.7, distance=100)[0] - peaks)) <= 1
    np.testing.assert_allclose(out[peaks], clean[peaks], rtol=0.01)
    (hertz, before), (_, after) = (signal.welch(x, 500, nperseg=2000) for x in (clean, out))
    beside = (abs(hertz - 50) > 0.9) & (abs(hertz - 50) < 5)
    np.testing.assert_allclose(after[beside], before[beside], rtol=0.1)


def test_channels_share_the_track_on_any_number_of_threads(unnoise, rng):
    clean = rng.standard_normal((250 * 80, 64))
    gains = np.r_[0, 0.3, rng.uniform(1, 20, 62)]
    noisy = clean + np.outer(hum(rng, len(clean), 250, 50, 2), gains)
    out, _ = unnoise.clean("dehum", [noisy], "--threads", 1, rate=250)
    assert out[:, 0].tobytes() == clean[:, 0].tobytes()
    assert min(snr_db(clean[:, c], out[:, c]) for c in range(64)) > 23
    assert unnoise.clean("dehum", [noisy], "--threads", 3, rate=250)[0].tobytes() == out.tobytes()


@MODES
def test_scale_gaps_and_silence(unnoise, rng, mode):
    speech = voice(rng, LENGTH)
    noisy = speech + hum(rng, LENGTH, RATE, 50, 5)
    noisy[::10000], noisy[40001:44000] = np.nan, 0
    out, facts = unnoise.clean("dehum", [noisy], *mode)
    assert np.array_equal(np.isnan(out), np.isnan(noisy))
    assert facts["gaps"] == 10
    assert not out[40010:44000].any()
    assert snr_db(speech[60001:70000], out[60001:70000]) > 25
    for scale in 1e-6, 32768:
        scaled, _ = unnoise.clean("dehum", [scale * noisy], *mode)
        np.testing.assert_allclose(scaled / scale, out, atol=0.01)


@MODES
@pytest.mark.parametrize("samples", [[], [1], np.ones(479), np.zeros(30000), np.full(30000, np.nan)], ids=len)
def test_next_to_no_input_comes_back(unnoise, mode, samples):
    samples = np.array(samples, float)
    np.testing.assert_array_equal(unnoise.clean("dehum", [samples], *mode)[0], samples)


@pytest.mark.parametrize("level", [lambda t: t > 30, lambda t: 1 + 0.8 * np.sin(t / 6)], ids=["starts", "swells"])
def test_faint_hum_of_changing_level_is_found_in_sensor_data(unnoise, rng, level):
    rate, length = 250, 15000
    wanted = unit(signal.lfilter([1], [1, -0.98], rng.standard_normal(length)))
    noisy = wanted + 0.3 * level(np.arange(length) / rate) * tone(50.02, length, rate)
    assert snr_db(wanted, unnoise.clean("dehum", [noisy], rate=rate)[0]) > 30

"""suppress and enhance on signals with a known answer."""

import numpy as np
import pytest
from scipy import signal
from series import ecg
from signals import pink, snr_db, unit, voice

RATE, LENGTH = 8000, 10 * 8000
MODES = pytest.mark.parametrize("mode", [[], ["--stream"]], ids=["file", "stream"])
CAUSAL_OR_NOT = pytest.mark.parametrize("job", [["suppress"], ["suppress", "--stream"], ["enhance"]], ids=" ".join)


@pytest.fixture
def rng():
    return np.random.default_rng(1)


def chords(rng, length):
    time = np.arange(RATE) / RATE
    notes = 110 * 2 ** (rng.integers(30, size=(length // RATE, 4)) / 12)
    bars = [sum(np.sin(2 * np.pi * k * f * time) / k for f in chord for k in range(1, 6)) for chord in notes]
    return np.concatenate([bar * np.exp(-time) for bar in bars])


@MODES
def test_lowers_noise_under_a_voice_across_segments(unnoise, rng, mode):
    speech = voice(rng, 45 * RATE)
    out, facts = unnoise.clean("suppress", [speech + 0.56 * pink(rng, len(speech))], *mode)
    assert snr_db(speech, out) > 11
    assert facts["found_noise"]


@MODES
@pytest.mark.parametrize("depth", [6, 12])
def test_noise_alone_falls_by_up_to_the_depth(unnoise, rng, mode, depth):
    noise = rng.standard_normal(LENGTH)
    out, _ = unnoise.clean("suppress", [noise], "--depth", depth, *mode)
    assert depth - 2 < 10 * np.log10(noise[RATE:].var() / out[RATE:].var()) <= depth


@MODES
def test_faint_hiss_is_judged_by_its_own_fall(unnoise, rng, mode):
    speech, pause = np.r_[np.zeros(3 * RATE), voice(rng, 4 * LENGTH)], slice(RATE, 2 * RATE)
    noisy = speech + 0.02 * speech.std() * rng.standard_normal(len(speech))
    out, facts = unnoise.clean("suppress", [noisy], "--depth", 15, *mode)
    assert facts["removed_db"] < 0.05
    assert facts["noise_level_db"] == pytest.approx(-34, abs=1.5)
    assert facts["noise_fall_db"] == pytest.approx(10 * np.log10(noisy[pause].var() / out[pause].var()), abs=2)
    assert "Lowered steady noise by" in facts["verdict"]


@MODES
def test_music_and_clean_speech_are_unharmed(unnoise, rng, mode):
    music, speech = chords(rng, LENGTH), voice(rng, LENGTH)
    out, facts = unnoise.clean("suppress", [music], *mode)
    assert out.tobytes() == music.tobytes()
    assert "No steady noise" in facts["verdict"]
    assert snr_db(speech, unnoise.clean("suppress", [speech], *mode)[0]) > 45


@MODES
def test_a_moment_like_noise_does_not_cost_the_notes_after_it(unnoise, rng, mode):
    time = np.arange(LENGTH) / RATE
    music = unit(sum(np.sin(2 * np.pi * hertz * time) for hertz in (131, 196, 330, 440, 523)))
    moment, after = slice(4 * RATE, 4 * RATE + 2200), slice(5 * RATE, None)
    band = signal.lfilter(*signal.butter(6, 650, fs=RATE), rng.standard_normal(LENGTH))
    music[moment] = unit(band)[moment]
    out, _ = unnoise.clean("suppress", [music + 1e-3 * rng.standard_normal(LENGTH)], *mode)
    assert snr_db(music[after], out[after]) > 30


@MODES
def test_silence_stays_and_channels_are_apart(unnoise, rng, mode):
    speech = voice(rng, LENGTH)
    noisy = speech + 0.3 * rng.standard_normal(LENGTH)
    noisy[:16000] = noisy[40000:48000] = 0
    out, _ = unnoise.clean("suppress", [np.c_[noisy, np.zeros(LENGTH)]], *mode)
    assert not out[:16000].any()
    assert not out[40000:48000].any()
    assert not out[:, 1].any()
    assert snr_db(speech[48000:], out[48000:, 0]) > snr_db(speech[48000:], noisy[48000:]) + 3


@CAUSAL_OR_NOT
def test_scale_offset_and_gaps(unnoise, rng, job):
    noisy = voice(rng, LENGTH) + 0.3 * rng.standard_normal(LENGTH) + np.sin(np.arange(LENGTH))
    noisy[5000::10000] = np.nan
    out, facts = unnoise.clean(job[0], [noisy], *job[1:])
    assert np.array_equal(np.isnan(out), np.isnan(noisy))
    assert facts["gaps"] == 8
    assert facts["removed_db"] > 0.1
    for scale, offset in (1e-6, 0), (32768, 0), (1, 1e6):
        scaled, _ = unnoise.clean(job[0], [scale * noisy + offset], *job[1:])
        np.testing.assert_allclose((scaled - offset) / scale, out, atol=0.01)


@CAUSAL_OR_NOT
@pytest.mark.parametrize("length", [0, 1, 479, 51761])
def test_a_click_keeps_its_place(unnoise, rng, job, length):
    samples = 0.01 * rng.standard_normal(length)
    samples[length * 9 // 10 :][:1] = 5
    out, _ = unnoise.clean(job[0], [samples], *job[1:])
    assert len(out) == length
    assert length == 0 or np.argmax(out) == length * 9 // 10


def test_enhance_leaves_a_signal_without_tones(unnoise, rng):
    swaying = ecg(7200)[0] + 0.2 * np.sin(np.arange(7200) / 200)
    for clean in (ecg(7200)[0], swaying, np.cumsum(rng.standard_normal(7200))):
        assert snr_db(clean - clean.mean(), unnoise.clean("enhance", [clean], rate=360)[0] - clean.mean()) > 30


def test_enhance_takes_hum_from_an_ecg_and_leaves_its_baseline(unnoise):
    clean = ecg(7200)[0] + 0.2 * np.sin(np.arange(7200) / 200)
    out, _ = unnoise.clean("enhance", [clean + 0.3 * np.sin(2 * np.pi * 50 / 360 * np.arange(7200))], rate=360)
    assert snr_db(clean[2400:], out[2400:]) > 20


@pytest.mark.parametrize("options", [[], ["--step", 0.001]])
def test_enhance_is_not_thrown_off_by_an_onset(unnoise, rng, options):
    clean = rng.standard_normal(LENGTH) * np.interp(np.arange(LENGTH), [2000, 2001], [1e-4, 1])
    assert snr_db(clean, unnoise.clean("enhance", [clean], *options)[0]) > 28


def test_enhance_says_when_it_made_things_worse(unnoise):
    clean = ecg(7200)[0]
    out, facts = unnoise.clean("enhance", [clean], "--step", 0.1, rate=360)
    assert f"made worse: it has {10 * np.log10(out.var() / clean.var()):.1f} dB more power" in facts["verdict"]


def test_enhance_splits_a_tone_from_the_rest(unnoise, rng):
    tone, noise, late = np.sin(0.9 * np.arange(LENGTH)), rng.standard_normal(LENGTH), slice(5 * RATE, None)
    tones, _ = unnoise.clean("enhance", [tone + noise], "--keep", "tones")
    rest, facts = unnoise.clean("enhance", [tone + noise], "--keep", "broadband", "--step", 0.001)
    assert snr_db(tone[late], tones[late]) > 17
    np.testing.assert_allclose(tones + rest, tone + noise, atol=1e-12)
    lags = facts["weights_first_lag"] + np.arange(facts["taps"])
    assert np.corrcoef(facts["weights"][0], np.cos(0.9 * lags))[0, 1] > 0.85  # As Wiener's solution is.

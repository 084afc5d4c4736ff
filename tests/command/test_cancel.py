"""The default canceller, on scenes whose answer is known."""

import numpy as np
import pytest
from scipy import signal
from signals import pink, room, snr_db, through, unit, voice

RATE = 8000
both_modes = pytest.mark.parametrize("mode", [[], ["--stream"]], ids=["file", "stream"])


def scene(seconds=8, rate=RATE, t60=0.2, seed=0):
    """The wanted signal, the noise as the primary hears it, and the reference."""
    rng = np.random.default_rng(seed)
    reference = pink(rng, int(seconds * rate))
    return voice(rng, len(reference), rate), through(room(rng, rate, t60), reference), reference


def late_snr_db(wanted, cleaned):
    half = len(wanted) // 2
    return snr_db(wanted[half:], cleaned[half:])


def test_a_file_is_clean_from_its_first_second(unnoise):
    wanted, noise, reference = scene(9)
    cleaned, facts = unnoise.clean("cancel", [(wanted + noise)[RATE:], reference[RATE:]])
    error = cleaned - wanted[RATE:]
    assert snr_db(noise[:RATE], noise[:RATE] + error[RATE // 10 : RATE + RATE // 10]) > 38
    assert snr_db(wanted[RATE:], cleaned) > 25
    assert facts["filter"] == "long"
    assert facts["delays_samples"] == [16]


@both_modes
def test_direct_coupling_is_removed_almost_wholly(unnoise, mode):
    wanted, _, reference = scene(4)
    cleaned, facts = unnoise.clean("cancel", [wanted + through([0, 2, -1], reference), reference], *mode)
    assert late_snr_db(wanted, cleaned) > 60
    assert facts["filter"] == "short"
    assert facts["delays_samples"] == [1]


@both_modes
def test_the_filter_grows_to_fit_a_hall(unnoise, mode):
    wanted, noise, reference = scene(16, t60=0.7)
    cleaned, facts = unnoise.clean("cancel", [wanted + noise, reference], *mode)
    assert late_snr_db(wanted, cleaned) > 33
    assert facts["filter_length_s"] > 0.4


@both_modes
@pytest.mark.parametrize(("gain", "reference_gain"), [(1e-6, 1e-6), (32768, 32768), (1, 1e5), (1e150, 1e-150)])
def test_the_output_scales_with_the_primary(unnoise, mode, gain, reference_gain):
    wanted, noise, reference = scene(3)
    plain, _ = unnoise.clean("cancel", [wanted + noise, reference], *mode)
    scaled, _ = unnoise.clean("cancel", [gain * (wanted + noise), reference_gain * reference], *mode)
    assert snr_db(plain, scaled / gain) > 60


@both_modes
def test_an_offset_stays(unnoise, mode):
    wanted, noise, reference = scene()
    cleaned, _ = unnoise.clean("cancel", [wanted + noise + 61000, reference - 2000], *mode)
    assert late_snr_db(wanted, cleaned - 61000) > 28


@pytest.mark.parametrize("lag", [928, -320, 3 * RATE, -3 * RATE])
def test_a_delay_of_either_sign_is_found(unnoise, lag):
    wanted, noise, reference = scene(16)
    part = slice(4 * RATE, 12 * RATE)
    recorded = reference[part.start + lag :]  # a reference that started first also runs on longer
    cleaned, facts = unnoise.clean("cancel", [(wanted + noise)[part], recorded])
    assert facts["delays_samples"] == [lag + 16]
    assert ("before" if lag > 0 else "after") in facts["verdict"]
    heard = slice(max(lag, 0) + RATE // 4, None)
    assert snr_db(wanted[part][heard], cleaned[heard]) > 35


def test_a_stream_holds_back_an_early_reference(unnoise):
    wanted, noise, reference = scene(9)
    cleaned, facts = unnoise.clean("cancel", [(wanted + noise)[:-4000], reference[4000:]], "--stream")
    assert facts["delays_samples"] == [4016]
    assert late_snr_db(wanted[:-4000], cleaned) > 35


@pytest.mark.parametrize(("mode", "ppm", "least_db"), [([], 110, 30), ([], -600, 22), (["--stream"], 110, 25)])
def test_a_drifting_clock_is_followed_and_reported(unnoise, mode, ppm, least_db):
    wanted, noise, reference = scene(14)
    lowpass = signal.firwin(63, 0.8)
    reference, fine = through(lowpass, reference), signal.resample_poly(through(lowpass, noise), 32, 1)
    heard = np.interp(np.arange(len(noise)) * 32 * (1 - ppm * 1e-6), np.arange(len(fine)), fine)
    cleaned, facts = unnoise.clean("cancel", [wanted + heard, reference], *mode)
    assert facts["drift_ppm"] == pytest.approx(ppm, rel=0.1)
    assert "ppm" in facts["verdict"]
    assert late_snr_db(wanted, cleaned) > least_db


@both_modes
def test_a_jump_in_the_path_is_overcome(unnoise, mode):
    wanted, noise, reference = scene(12)
    noise[3 * RATE :] = through(-room(np.random.default_rng(9)), reference)[3 * RATE :]
    assert late_snr_db(wanted, unnoise.clean("cancel", [wanted + noise, reference], *mode)[0]) > 30


@both_modes
def test_a_talker_who_starts_late_survives(unnoise, mode):
    wanted, noise, reference = scene()
    wanted[: 4 * RATE] = 0
    assert late_snr_db(wanted, unnoise.clean("cancel", [wanted + noise, reference], *mode)[0]) > 40


@both_modes
def test_the_verdict_warns_when_nearly_everything_goes(unnoise, mode):
    wanted = scene(3)[0]
    assert "nearly everything" in unnoise.clean("cancel", [wanted, 0.5 * wanted], *mode)[1]["verdict"]


@both_modes
def test_an_unrelated_reference_does_no_harm(unnoise, mode):
    wanted = scene()[0] + 0.03 * scene(seed=1)[2]
    cleaned, facts = unnoise.clean("cancel", [wanted, scene(seed=2)[0]], *mode)
    assert snr_db(wanted, cleaned) > 50
    assert "othing was removed" in facts["verdict"]
    assert "order of the inputs" in facts["verdict"]
    assert facts["delays_samples"] == [None]


@both_modes
def test_faint_noise_under_a_loud_talker_is_not_called_nothing(unnoise, mode):
    wanted, noise, reference = scene()
    _, facts = unnoise.clean("cancel", [wanted + 0.1 * noise, reference], *mode)
    assert facts["removed_db"] < 0.1
    assert facts["mean_drop_db"] > 5
    assert "far weaker than the wanted signal" in facts["verdict"]
    assert "order" not in facts["verdict"]


def test_swapped_files_suggest_checking_the_order(unnoise):
    wanted, noise, reference = scene(5)
    assert "order of the inputs" in unnoise.clean("cancel", [reference, wanted + noise])[1]["verdict"]


def test_a_stream_with_swapped_inputs_says_what_to_try(unnoise):
    wanted, noise, reference = scene(5)
    verdict = unnoise.clean("cancel", [reference[800:], (wanted + noise)[:-800]], "--stream")[1]["verdict"]
    assert "order of the inputs" in verdict
    assert "without --stream" in verdict


@both_modes
@pytest.mark.parametrize("level", [0, 0.25, np.nan])
def test_a_silent_reference_leaves_every_bit(unnoise, mode, level):
    wanted = scene(2)[0]
    cleaned, facts = unnoise.clean("cancel", [wanted, np.full(len(wanted), level, float)], *mode)
    assert np.array_equal(cleaned, wanted)
    assert "unchanged" in facts["verdict"]


@both_modes
def test_it_converges_after_a_long_silence(unnoise, mode):
    wanted, noise, reference = scene()
    lead, zeros = voice(np.random.default_rng(1), 300_000), np.zeros(300_000)
    cleaned, _ = unnoise.clean("cancel", [np.r_[lead, wanted + noise], np.r_[zeros, reference]], *mode)
    assert np.array_equal(cleaned[: len(lead) - RATE], lead[:-RATE])
    assert late_snr_db(wanted, cleaned[len(lead) :]) > 35


@both_modes
def test_a_muted_primary_stays_silent_and_teaches_nothing(unnoise, mode):
    wanted, noise, reference = scene()
    primary = wanted + noise
    primary[30000:40000] = 0
    cleaned, _ = unnoise.clean("cancel", [primary, reference], *mode)
    assert not cleaned[30000:40000].any()
    assert snr_db(wanted[40400:], cleaned[40400:]) > 30


@both_modes
def test_a_mute_stays_silent_wherever_its_ends_fall(unnoise, mode):
    wanted, noise, reference = scene(4)
    primary = wanted + noise
    for shift in range(12):
        primary[1280 * (shift + 5) - shift :][:9] = 0
    assert not unnoise.clean("cancel", [primary, reference], *mode)[0][primary == 0].any()


@pytest.mark.parametrize("seed", range(4))
def test_unrelated_noises_leave_a_file_unchanged(unnoise, seed):
    primary, reference = np.random.default_rng(seed).standard_normal((2, 2 * RATE))
    assert np.array_equal(unnoise.clean("cancel", [primary, reference])[0], primary)
    verdict = unnoise.clean("cancel", [primary, reference], "--lowpass", 1000)[1]["verdict"]
    assert "explains little" in verdict
    assert "modelled" not in verdict


def test_the_verdict_names_the_channels_that_differ(unnoise):
    wanted, noise, reference = scene(3)
    verdict = unnoise.clean("cancel", [np.c_[wanted, wanted + 3 * noise], reference])[1]["verdict"]
    assert "from 0.0 dB in channel 1 to" in verdict


@both_modes
@pytest.mark.parametrize("length", [0, 1, 479, 51761])
def test_the_length_is_kept_and_nothing_is_shifted(unnoise, mode, length):
    _, noise, reference = (0.01 * x[:length] for x in scene())
    noise[length * 3 // 4 :][:1] += 1
    cleaned, facts = unnoise.clean("cancel", [noise, reference], *mode)
    assert len(cleaned) == facts["frames"] == length
    assert length == 0 or np.argmax(cleaned) == length * 3 // 4


@both_modes
def test_a_short_reference_is_reported(unnoise, mode):
    wanted, noise, reference = scene()
    cleaned, facts = unnoise.clean("cancel", [wanted + noise, reference[: 5 * RATE]], *mode)
    assert "shorter than the primary" in facts["verdict"]
    assert "misses" not in facts["verdict"]
    assert late_snr_db(wanted[: 5 * RATE - 400], cleaned[: 5 * RATE - 400]) > 30
    assert snr_db((wanted + noise)[7 * RATE :], cleaned[7 * RATE :]) > 100


@both_modes
def test_gaps_stay_and_do_not_spread(unnoise, mode):
    wanted, noise, reference = scene()
    primary = wanted + noise
    primary[::10000] = primary[20000:22000] = reference[7777] = np.nan
    cleaned, facts = unnoise.clean("cancel", [primary, reference], *mode)
    present = np.isfinite(primary)
    assert np.array_equal(np.isfinite(cleaned), present)
    assert facts["gaps"] == np.sum(~present)
    assert "The reference misses 1 sample," in facts["verdict"]
    assert late_snr_db(wanted[present], cleaned[present]) > 33


@both_modes
@pytest.mark.parametrize("size", [1e4, 1e30])
@pytest.mark.parametrize("which", [0, 1])
def test_one_wild_sample_does_no_lasting_harm(unnoise, mode, size, which):
    wanted, noise, reference = scene()
    inputs = [wanted + noise, reference]
    inputs[which][9000] = size
    cleaned, _ = unnoise.clean("cancel", inputs, *mode)
    assert late_snr_db(wanted, cleaned) > 30
    assert which == 0 or np.abs(cleaned).max() < 2 * np.abs(inputs[0]).max()


@both_modes
def test_channels_and_references_in_one_file(unnoise, mode):
    (first, noise, reference), (second, other_noise, other_reference) = scene(), scene(seed=1)
    recording = np.c_[first + noise + other_noise, reference, second + noise, other_reference, second - other_noise]
    choice = ["--reference-channel", "2,4", "--channel", "1", "--channel", "5", "--noise-out", "noise.wav"]
    cleaned, _ = unnoise.clean("cancel", [recording], *choice, *mode)
    assert cleaned.shape[1] == 3
    assert late_snr_db(first, cleaned[:, 0]) > 28
    assert np.array_equal(cleaned[:, 1], recording[:, 2])
    assert late_snr_db(second, cleaned[:, 2]) > 28
    assert np.allclose(unnoise.read("noise.wav") + cleaned[:, [0, 2]], recording[:, [0, 4]])


@both_modes
def test_many_references_even_alike(unnoise, mode):
    rng = np.random.default_rng(0)
    wanted, references = voice(rng, 8000, 4000), rng.standard_normal((8000, 18))
    references[:, 1] = references[:, 0]
    cleaned, _ = unnoise.clean("cancel", [wanted + references.sum(1), references], *mode, rate=250)
    assert late_snr_db(wanted, cleaned) > 25


@both_modes
@pytest.mark.parametrize("rate", [100, 1500, 44100, 192000])
def test_any_rate(unnoise, mode, rate):
    rng = np.random.default_rng(0)
    length = 100 * max(rate // 62, 32)
    wanted, reference = 0.03 * rng.standard_normal(length), rng.standard_normal(length)
    noise = unit(through(np.exp(-np.arange(40) / 10) * rng.standard_normal(40), reference))
    cleaned, _ = unnoise.clean("cancel", [wanted + noise, reference], *mode, rate=rate)
    assert late_snr_db(noise, noise + cleaned - wanted) > 28


@both_modes
def test_any_number_of_threads_gives_the_same_bits(unnoise, mode):
    rng = np.random.default_rng(0)
    reference = rng.standard_normal(130_000)  # at this rate, four segments
    wanted = 0.1 * rng.standard_normal((len(reference), 2))
    primary = wanted + through(np.hanning(40), reference)[:, None]
    one, two, five = (unnoise.clean("cancel", [primary, reference], *mode, "--threads", n, rate=500) for n in (1, 2, 5))
    assert np.array_equal(one[0], two[0])
    assert np.array_equal(one[0], five[0])
    assert one[1] == two[1] == five[1]
    assert np.abs(one[0] - wanted)[4000:-100].max() < 0.15  # no click at a join

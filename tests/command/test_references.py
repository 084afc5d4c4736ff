"""A reference that is not what it should be, in each mode of each job that takes one."""

import os

import numpy as np
import pytest
from modes import CANCEL, DEFAULT_CANCEL, RATE, TEXTBOOK, clean, recording
from scipy import signal
from signals import pink, room, snr_db, through, voice

LENGTH = 4 * RATE
LATE = slice(LENGTH // 2 - LENGTH, None)
LONG_RUN = 10**7 if os.environ.get("UNNOISE_LONG_TESTS") else 300_000
PATH = [0.6, 0.3, -0.2]
STAGED = [job for job in DEFAULT_CANCEL if "--suppress" in job or "--lowpass" in job]
every_mode = pytest.mark.parametrize("job", CANCEL)


def scene(length=LENGTH):
    """The wanted signal, the noise as the primary hears it, and the reference, which runs on."""
    rng = np.random.default_rng(0)
    reference = pink(rng, length + RATE)
    return voice(rng, length), through(PATH, reference)[:length], reference


def without_the_filter(unnoise, job, primary):
    """What the stages after the filter make of it."""
    return clean(unnoise, job, [primary, 0 * primary])[0] if "--suppress" in job or "--lowpass" in job else primary


@every_mode
def test_its_scale_does_not_matter(unnoise, job):
    primary, reference = recording(job)
    assert snr_db(*(clean(unnoise, job, [primary, gain * reference])[0] for gain in (1, 1e-6))) > 50


@pytest.mark.parametrize("options", ["", "--stream", "--suppress", "--lowpass 3000"])
def test_a_step_that_diverges_is_named_and_writes_nothing(unnoise, options):
    names = [unnoise.write(f"{i}.wav", 100 * samples) for i, samples in enumerate(recording("cancel"))]
    command = f"cancel 0.wav 1.wav --method lms --step 0.01 {options} -o out.wav"
    assert "step 0.01" in unnoise.run(*command.split(), status=1).message
    assert unnoise.files() == names


@pytest.mark.parametrize("job", [*STAGED, *TEXTBOOK, "cancel --method rls --forgetting 0.99"])
def test_after_a_long_silence_it_learns_as_from_a_fresh_start(unnoise, job):
    wanted, noise, reference = scene()
    wanted, lead = 0.1 * wanted, 0.1 * np.tile(wanted, 3)
    fresh, _ = clean(unnoise, job, [wanted + noise, reference])
    cleaned, _ = clean(unnoise, job, [np.r_[lead, wanted + noise], np.r_[0 * lead, reference]])
    if "adaline" not in job:  # Its bias goes on learning.
        assert np.array_equal(cleaned[: len(lead) - RATE], without_the_filter(unnoise, job, lead)[:-RATE])
    assert snr_db(wanted[LATE], cleaned[LATE]) > min(30, snr_db(wanted[LATE], fresh[LATE]) - 3)


@pytest.mark.parametrize("job", [*CANCEL, "enhance"])
@pytest.mark.parametrize("kind", ["tone", "constant"])
def test_a_narrow_one_causes_no_late_burst(unnoise, job, kind):
    wanted = 0.1 * np.random.default_rng(0).standard_normal(LONG_RUN, np.float32)
    phase = 0.7 * np.arange(LONG_RUN) if kind == "tone" else np.zeros(LONG_RUN)
    inputs = [wanted + np.cos(phase + 1).astype(np.float32), np.cos(phase).astype(np.float32)]
    cleaned, _ = clean(unnoise, job, inputs[: 1 + (job in CANCEL)], *(["--taps", 32] if job in TEXTBOOK else []))
    late = cleaned[3 * RATE : -RATE]
    assert np.abs(late - late.mean()).max() < 1.3 * np.abs(wanted).max()


@pytest.mark.parametrize("job", [*STAGED, *TEXTBOOK])
@pytest.mark.parametrize("lag", [928, -320])
def test_a_lag_is_undone_or_named(unnoise, job, lag):
    wanted, _, reference = scene()
    wanted *= 0.1
    cleaned, facts = clean(unnoise, job, [wanted + np.roll(reference, lag)[:LENGTH], reference])
    if job in STAGED:
        assert facts["delays_samples"] == [lag]
        assert snr_db(wanted[LATE], cleaned[LATE]) > 25
    elif 0 < lag < facts["taps"]:
        assert np.argmax(facts["weights"][0]) == lag
    else:
        assert facts["lag_samples"] == lag
        assert f"{abs(lag)} samples" in facts["verdict"]


@pytest.mark.parametrize("job", [*STAGED, *TEXTBOOK])
@pytest.mark.parametrize("ppm", [0, 110, -400])
def test_a_drifting_clock_is_named(unnoise, job, ppm):
    wanted, noise, reference = scene(2 * LENGTH)
    fine = signal.resample_poly(noise, 32, 1)
    heard = np.interp(32 * (np.arange(len(noise)) * (1 - ppm * 1e-6) - 30), np.arange(len(fine)), fine)
    _, facts = clean(unnoise, job, [wanted + heard, reference])
    assert (facts.get("drift_ppm") or 0) == pytest.approx(ppm, rel=0.2, abs=10)
    assert ("ppm" in facts["verdict"]) == (ppm != 0)


@every_mode
def test_swapped_inputs_suggest_checking_the_order(unnoise, job):
    wanted, _, reference = scene()
    primary = wanted + through(room(np.random.default_rng(1)), reference)[:LENGTH]
    assert "order of the inputs" in clean(unnoise, job, [reference[:LENGTH], primary])[1]["verdict"]


@pytest.mark.parametrize("job", [*CANCEL, "identify", "refine train"])
def test_the_primary_cannot_be_its_own_reference(unnoise, job):
    unnoise.write("in.wav", scene()[0])
    (unnoise.folder / "link.wav").symlink_to("in.wav")
    assert "same" in unnoise.run(*job.split(), "in.wav", "link.wav", "-o", "out.wav", status=2).message
    assert unnoise.files() == ["in.wav", "link.wav"]


@every_mode
def test_one_that_is_the_wanted_signal_gets_a_warning(unnoise, job):
    wanted = scene()[0]
    assert "nearly everything" in clean(unnoise, job, [wanted, 0.5 * wanted])[1]["verdict"]


@pytest.mark.parametrize("job", [*STAGED, *TEXTBOOK])
def test_a_talker_who_starts_late_survives(unnoise, job):
    wanted, noise, reference = scene()
    wanted[: LENGTH // 2] = 0
    cleaned, _ = clean(unnoise, job, [0.1 * wanted + noise, reference])
    assert snr_db(wanted[LATE], 10 * cleaned[LATE]) > (35 if job in STAGED else 6)  # From -17 dB.


@every_mode
def test_a_short_one_is_reported(unnoise, job):
    wanted, noise, reference = scene()
    cleaned, facts = clean(unnoise, job, [wanted + noise, reference[: LENGTH // 2]])
    assert len(cleaned) == LENGTH
    assert "shorter than the primary" in facts["verdict"]


@every_mode
def test_an_unrelated_one_is_named_even_if_a_later_stage_removes_much(unnoise, job):
    primary = scene()[0] + np.random.default_rng(1).standard_normal(LENGTH)
    cleaned, facts = clean(unnoise, job, [primary, pink(np.random.default_rng(2), LENGTH)])
    assert snr_db(without_the_filter(unnoise, job, primary), cleaned) > (25 if job in DEFAULT_CANCEL else 9)
    assert "othing" in facts["verdict"] or "explains little" in facts["verdict"]
    assert "first" in facts["verdict"]
    assert "ppm" not in facts["verdict"]


@pytest.mark.parametrize(("gain", "probe_gain", "offset"), [(1e-6, 1e-6, 0), (32768, 1, 0), (1, 1, 61000)])
def test_identify_bears_scales_offsets_gaps_and_a_lag(unnoise, gain, probe_gain, offset):
    probe = np.random.default_rng(0).standard_normal(RATE)
    path = np.r_[np.zeros(100), PATH, np.zeros(153)]
    heard = through(path, probe) + offset
    heard[1000] = probe[2000] = np.nan
    found, facts = unnoise.clean("identify", [gain * heard, probe_gain * probe])
    assert snr_db(path * gain / probe_gain, found) > 80
    assert (facts["peak_samples"], facts["fit_db"] > 40) == (100, True)
    assert f"{1 + len(path)} of the {RATE} samples" in facts["verdict"]


@pytest.mark.parametrize(
    ("kind", "words"),
    [("unrelated", "poor"), ("late", "poor"), ("short", "shorter")],
)
def test_identify_names_a_probe_that_does_not_suit(unnoise, kind, words):
    probe, other = np.random.default_rng(0).standard_normal((2, RATE))
    given = {"unrelated": other, "late": np.roll(probe, 40), "short": probe[: RATE // 2]}[kind]
    assert words in unnoise.clean("identify", [through(PATH, probe), given])[1]["verdict"]


@pytest.mark.parametrize(("length", "words"), [(0, "at least"), (1, "at least"), (479, "at least"), (RATE, "silent")])
def test_identify_refuses_a_probe_that_is_too_short_or_silent(unnoise, length, words):
    names = unnoise.write("heard.wav", scene()[0][:length]), unnoise.write("probe.wav", np.zeros(length))
    assert words in unnoise.run("identify", *names, "-o", "out.wav", status=1).message

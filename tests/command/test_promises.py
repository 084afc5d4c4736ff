"""What every job that cleans a recording promises, checked on each of them alike."""

import numpy as np
import pytest
from modes import CANCEL, JOBS, KEEP_OFFSETS, RATE, clean, recording
from records import read
from signals import snr_db

every_job = pytest.mark.parametrize("job", JOBS)


@every_job
@pytest.mark.parametrize("gain", [1e-6, 32768])
def test_scaling_the_input_scales_the_output(unnoise, job, gain):
    signals = recording(job)
    plain, _ = clean(unnoise, job, signals)
    assert snr_db(signals[0], plain) < 40  # it did something
    assert snr_db(plain, clean(unnoise, job, [gain * signal for signal in signals])[0] / gain) > 50


@pytest.mark.parametrize("job", KEEP_OFFSETS)
def test_an_offset_stays_and_does_not_ring(unnoise, job):
    primary, *references = recording(job)
    plain, _ = clean(unnoise, job, [primary, *references])
    lifted = clean(unnoise, job, [primary + 61000, *references])[0] - 61000
    assert np.abs(lifted).max() < 1.5 * np.abs(primary).max()
    half = len(primary) // 2
    assert snr_db(plain[half:], lifted[half:]) > 25


@every_job
@pytest.mark.parametrize("length", [0, 1, 479])
def test_a_short_input_keeps_its_length_or_is_refused_by_name(unnoise, job, length):
    name, *flags = job.split()
    names = [unnoise.write(f"in{i}.wav", signal) for i, signal in enumerate(recording(job, length))]
    if job == "project --embedding 8" and length < 479:
        assert "needs 58" in unnoise.run(name, *names, *flags, "-o", "out.wav", status=1).message
        return
    unnoise.run(name, *names, *flags, "-o", "out.wav")
    assert len(unnoise.read("out.wav")) == length
    assert np.isfinite(unnoise.read("out.wav")).all()


@every_job
def test_a_gap_stays_and_does_not_spread(unnoise, job):
    signals = recording(job)
    plain, _ = clean(unnoise, job, signals)
    signals[0][[0, 1000, -1]] = np.nan
    cleaned, facts = clean(unnoise, job, signals)
    present = np.isfinite(signals[0])
    assert np.array_equal(np.isfinite(cleaned), present)
    assert facts["gaps"] == 3
    assert snr_db(plain[present], cleaned[present]) > 20


@every_job
@pytest.mark.parametrize("level", [0, np.nan])
def test_silence_stays_silence(unnoise, job, level):
    signals = [np.full_like(signal, level) for signal in recording(job)]
    assert np.array_equal(clean(unnoise, job, signals)[0], signals[0], equal_nan=True)


@every_job
def test_other_channels_pass_and_threads_change_no_bit(unnoise, job):
    primary, *references = recording(job)
    signals = [np.c_[primary, primary[::-1], -primary].astype(np.float32), *references]
    one, three = (clean(unnoise, job, signals, "--channel", "1,3", "--threads", n) for n in (1, 3))
    assert one[0].dtype == np.float32
    assert np.array_equal(one[0][:, 1], signals[0][:, 1])
    assert np.array_equal(one[0], three[0])
    assert one[1] == three[1]


@pytest.mark.parametrize("job", [job for job in JOBS if job not in KEEP_OFFSETS])
def test_an_offset_that_may_be_lost_causes_no_burst(unnoise, job):
    primary, *references = recording(job)
    cleaned, facts = clean(unnoise, job, [primary + 61000, *references])
    assert np.abs(cleaned).max() < 3 * 61000
    assert job not in CANCEL or "adaline" in job or "--bias" in facts["verdict"]


@pytest.mark.parametrize(
    "job", [job for job in JOBS if job not in ("project", "enhance --keep tones")]
)  # They drop it.
@pytest.mark.parametrize("length", [479, 51761])
def test_a_click_near_the_end_keeps_its_place(unnoise, job, length):
    signals = recording(job, min(length, 5177) if job.startswith("project") else length)
    plain, _ = clean(unnoise, job, signals)
    signals[0][-3] += 3 if job.startswith("project") else 30
    cleaned, facts = clean(unnoise, job, signals)
    assert len(cleaned) == facts["frames"] == len(signals[0])
    assert np.argmax(cleaned - plain) == len(cleaned) - 3


@every_job
def test_digital_silence_in_stereo_makes_no_nan_and_nothing_crosses_over(unnoise, job):
    primary, *references = signals = recording(job)
    tenth = len(primary) // 10
    for signal in signals:
        signal[:tenth] = signal[4 * tenth : 7 * tenth] = 0
    cleaned, _ = clean(unnoise, job, [np.c_[primary, 0 * primary], *references])
    assert np.isfinite(cleaned).all()
    assert not cleaned[:, 1].any()
    assert np.abs(cleaned[: tenth // 2]).max() < 1e-9
    assert np.abs(cleaned[6 * tenth : 13 * tenth // 2]).max() < 1e-9


@every_job
def test_the_removed_part_can_be_saved_and_its_share_is_never_called_snr(unnoise, job):
    signals = recording(job)
    cleaned, facts = clean(unnoise, job, signals, "--noise-out", "noise.wav")
    assert np.allclose(cleaned + unnoise.read("noise.wav"), signals[0])
    assert facts["removed_db"] == pytest.approx(10 * np.log10(signals[0].var() / cleaned.var()), abs=0.01)
    assert "dB" in facts["verdict"]
    assert "SNR" not in facts["verdict"]


@every_job
def test_a_peak_past_full_scale_is_clamped_and_counted(unnoise, job):
    primary, *references = recording(job, 8 * RATE if job == "dehum --stream" else None)
    gain = 25000 if job.startswith("dehum") else 60000
    codes = np.clip(gain * primary, -32768, 32767).astype(np.int16)
    cleaned, facts = clean(unnoise, job, [codes, *references])
    unclamped = np.rint(32768 * clean(unnoise, job, [codes, *references], "--encoding", "f64")[0])
    beyond = np.sum((unclamped < -32768) | (unclamped > 32767))
    assert beyond > 0
    assert np.abs(cleaned - np.clip(unclamped, -32768, 32767)).max() <= 1
    assert f"{beyond} sample" in " ".join(facts["notices"])


@pytest.mark.parametrize(
    "job", ["cancel", "cancel --method nlms", "dehum", "suppress", "enhance", "project", "separate --remove 1"]
)
@pytest.mark.parametrize("extension", ["flac", "edf", "bdf", "hea", "npy", "csv"])
def test_the_format_does_not_change_the_result(unnoise, job, extension):
    primary, *references = recording(job, 4000 if job == "project" else None)
    other = references[0] if references else np.roll(primary, 1000) ** 3 / 9
    codes = np.rint(2000 * np.c_[primary + 0.2 * other, other]).astype(np.int16)
    name, *flags = job.split()
    unnoise.run("convert", unnoise.write("in.wav", codes), "-o", f"in.{extension}")
    results = []
    for kind in "wav", extension:
        first = int(kind == "csv")  # After the time.
        choice = ["--reference-channel", first + 2] if references else []
        unnoise.run(name, f"in.{kind}", *flags, *choice, "--rate", RATE, "-o", f"out.{kind}")
        results.append(read(unnoise, f"out.{kind}")[:, first])
    assert snr_db(*results) > 45

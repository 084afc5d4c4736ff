"""What every job that cleans a recording promises, checked on each of them alike."""

import numpy as np
import pytest
from signals import pink, snr_db, through, voice

RATE = 8000
TEXTBOOK = [f"cancel --method {method}" for method in ("adaline", "lms", "nlms", "apa", "rls", "wiener")]
KEEP_OFFSETS = [
    "cancel",
    "cancel --stream",
    "cancel --suppress",
    "cancel --lowpass 3000",
    "dehum",
    "dehum --stream",
    "suppress",
    "suppress --stream",
    "project",
    "project --embedding 8",
]
JOBS = [*KEEP_OFFSETS, *TEXTBOOK, "enhance --keep broadband"]
every_job = pytest.mark.parametrize("job", JOBS)


def recording(job, length=None):
    """Something that the job has work to do on, and a reference if it takes one."""
    length = (3000 if job.startswith("project") else 3 * RATE) if length is None else length
    rng = np.random.default_rng(0)
    time, noise = np.arange(max(length, 500)) / RATE, pink(rng, max(length, 500))
    if job.startswith("project"):
        signals = [np.sin(900 * time) + 0.2 * rng.standard_normal(len(time))]
    elif job.startswith("cancel"):
        signals = [voice(rng, len(time)) + through([0.6, 0.3], noise), noise]
    else:
        signals = [voice(rng, len(time)) + 0.1 * noise + job.startswith(("de", "en")) * np.sin(100 * np.pi * time)]
    return [signal[:length] for signal in signals]


def clean(unnoise, job, signals, *options):
    name, *flags = job.split()
    return unnoise.clean(name, signals, *flags, *options)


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

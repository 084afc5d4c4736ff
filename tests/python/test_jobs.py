"""Each job's function against the command."""

import inspect
import pickle
from pathlib import Path

import numpy as np
import pytest
import unnoise
from numpy.testing import assert_allclose, assert_array_equal
from scipy.io import wavfile
from unnoise._tables import JOBS

RUNS = [
    ("cancel", 2, {}, "cleaned"),
    ("cancel", 2, {"stream": True}, "cleaned"),
    ("cancel", 2, {"method": "nlms", "taps": 8, "step": 0.1 + 0.2, "step_decay": 5000}, "cleaned"),
    ("cancel", 2, {"method": "rls", "taps": 8}, "cleaned"),
    ("dehum", 1, {}, "cleaned"),
    ("enhance", 1, {"keep": "tones"}, "cleaned"),
    ("suppress", 1, {"depth": 12}, "cleaned"),
    ("project", 1, {"embedding": 5, "neighbours": 10, "window": 100}, "cleaned"),
    ("identify", 2, {"taps": 16}, "path"),
    ("convert", 1, {}, "samples"),
]


def flags(options):
    return [f"--{key.replace('_', '-')}" + ("" if value is True else f"={value}") for key, value in options.items()]


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize(("job", "count", "options", "name"), RUNS)
def test_gives_the_commands_samples_and_facts(command, scene, dtype, job, count, options, name):
    inputs = [signal.astype(dtype) for signal in scene[1 : 1 + count]]
    for index, signal in enumerate(inputs):
        wavfile.write(f"{index}.wav", 8000, signal)
    facts = command(job, *(f"{index}.wav" for index in range(count)), *flags(options), "-o", "out.npy")
    result = getattr(unnoise, job)(*inputs, rate=8000, audio=True, **options)
    samples = getattr(result, name)
    assert samples.dtype == dtype
    assert_array_equal(samples, np.load("out.npy").astype(dtype).ravel())
    assert result.facts.keys() == facts.keys()
    assert result.facts.get("removed_db") == facts.get("removed_db")


def test_every_job_has_a_function_with_each_option_documented():
    for job in JOBS.values():
        function = getattr(unnoise, job.name.replace(" ", "_"))
        for option in job.options:
            assert option.keyword in inspect.signature(function).parameters
            assert f"{option.keyword}: " in function.__doc__


def test_cancel_cleans(scene):
    wanted, primary, reference = scene
    result = unnoise.cancel(primary, reference=reference, rate=8000, noise_out=True)
    assert unnoise.score(wanted, result.cleaned, rate=8000).facts["channels"][0]["snr_db"] > 20
    assert_allclose(result.cleaned + result.noise, primary, atol=1e-15)
    assert result.removed_db == result.facts["removed_db"] > 5
    assert (result.rate, repr(result)) == (8000, result.verdict)
    with pytest.raises(AttributeError, match=r"it has .*cleaned"):
        _ = result.sources


def test_separates_and_refines(scene):
    sources = np.random.default_rng(1).laplace(size=(4000, 2))
    mixed = sources @ [[1, 0.5], [0.6, 1]]
    result = unnoise.separate(mixed, method="newton", mixing_out=True)
    assert_allclose(result.sources @ result.mixing.T + mixed.mean(0), mixed + result.sources.mean(0) @ result.mixing.T)
    assert_allclose(unnoise.separate(mixed, remove=[]).cleaned, mixed, atol=1e-6)
    model = unnoise.refine_train(result.sources, sources, generations=1, population=4).model
    assert np.std(unnoise.refine_apply(result.sources, model=model).refined - sources) < 0.05


def test_anc_takes_its_paths_as_arrays(scene):
    result = unnoise.anc(scene[2], primary_path=[0, 0, 0, 0, 0.8], secondary_path=[0, 1], taps=16, rate=8000)
    assert np.std(result.residual[16000:]) < 0.1 * np.std(scene[2])


def test_reads_and_writes_files(command, scene):
    _, primary, reference = scene
    unnoise.convert(primary, rate=8000, output="p.wav", encoding="s16")
    unnoise.convert(reference, rate=8000, output=Path("r.flac"))
    options = {"method": "nlms", "taps": 8}
    command("cancel", "p.wav", "r.flac", *flags(options), "-o", "a.wav", "--save-weights", "a.json")
    result = unnoise.cancel("p.wav", Path("r.flac"), **options, output="b.wav", save_weights="b.json")
    assert Path("a.wav").read_bytes() == Path("b.wav").read_bytes()
    assert Path("a.json").read_text() == Path("b.json").read_text() == result.weights
    from_text, from_file = (
        unnoise.cancel("p.wav", "r.flac", method="nlms", load_weights=weights) for weights in (result.weights, "b.json")
    )
    assert_array_equal(from_text.cleaned, from_file.cleaned)
    assert from_file.rate == result.rate == 8000
    with pytest.raises(unnoise.UsageError, match="would replace the input"):
        unnoise.suppress("p.wav", output="p.wav")


def test_errors_carry_the_librarys_message_and_leave_no_file(command, scene):
    _, primary, reference = scene
    with pytest.raises(ValueError, match="taps is 0; use 1 to 65536"):
        unnoise.cancel(primary, reference, method="nlms", taps=0)
    with pytest.raises(unnoise.UsageError, match="primary states no sampling rate"):
        unnoise.cancel(primary, reference)
    with pytest.raises(unnoise.DivergedError, match="step"):
        unnoise.cancel(primary, reference, method="lms", taps=64, step=50, output="out.npy")
    with pytest.raises(OSError, match=r"cannot read none\.wav"):
        unnoise.dehum("none.wav")
    with pytest.raises(TypeError, match="True or a path"):
        unnoise.convert(primary, output=np.empty(3))
    with pytest.raises(unnoise.UsageError, match="channel is empty"):
        unnoise.dehum(primary, rate=8000, channel=[])
    with pytest.raises(unnoise.UsageError, match="holds integers"):
        unnoise.convert(np.arange(9, dtype=np.int16), rate=8000, output="out.wav")
    assert not list(Path().iterdir())


def test_a_result_shows_its_report(command, scene):
    _, primary, reference = scene
    at_once = unnoise.cancel(primary, reference, rate=8000, report=True)
    later = unnoise.cancel(primary, reference, rate=8000, output="out.npy")
    Path("out.npy").unlink()
    assert "<svg" in at_once.report()
    assert later.report() == at_once.report()
    assert not Path("out.npy").exists()
    assert later._repr_html_().startswith("<iframe sandbox")
    assert "<svg" not in later._repr_html_()
    assert pickle.loads(pickle.dumps(at_once)).report() == at_once.report()


def test_no_report_is_made_of_inputs_that_changed(scene):
    _, primary, reference = scene
    result = unnoise.cancel(primary, reference, method="nlms", taps=8)
    assert len(pickle.dumps(result)) < 1.2 * primary.nbytes
    primary[:] = result.cleaned
    assert "have changed" in result._repr_html_()


def test_a_saved_report_never_replaces_a_recording(tmp_path):
    recording = tmp_path / "talk.wav"
    recording.write_text("precious")
    result = unnoise.convert(np.arange(100.0), rate=8000)
    with pytest.raises(unnoise.UsageError, match="html"):
        result.save_report(recording)
    result.save_report(tmp_path / "page.html")
    assert recording.read_text() == "precious"
    assert (tmp_path / "page.html").read_text(encoding="utf-8") == result.report()
    assert len(list(tmp_path.iterdir())) == 2

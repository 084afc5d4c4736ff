import json
from pathlib import Path

import numpy as np
import pytest
from mixtures import GAINS, talkers
from signals import snr_db

VERSION_1 = Path(__file__).parent / "data" / "refiner_version_1.json"
QUICK = ("--population", 20, "--generations", 10)
SOURCES = talkers(2, length=48000)
TARGETS = SOURCES * GAINS[0]
SATURATED = 4 * np.tanh(SOURCES @ GAINS.T / 4)
KNOWN = 24000


def train(unnoise, estimates, targets, *options):
    names = unnoise.write("estimates.wav", estimates), unnoise.write("targets.wav", targets)
    return unnoise.facts("refine", "train", *names, "-o", "model.json", *options)


def apply(unnoise, model="model.json", status=0):
    done = unnoise.run("refine", "apply", "estimates.wav", "--model", model, "-o", "out.wav", status=status)
    return done.message if status else unnoise.read("out.wav")


def as_documented(model, estimates):
    x = np.c_[(estimates - model["mean"]) @ np.transpose(model["whitening"]), np.ones(len(estimates))]
    hidden = np.tanh(x @ np.transpose(model["hidden_weights"])) * model["active"]
    return np.c_[hidden, x] @ np.transpose(model["output_weights"])


def mean_snr_db(targets, outputs):
    return np.mean([snr_db(*pair) for pair in zip(targets.T, outputs.T, strict=True)])


def test_it_undoes_saturation_on_samples_that_it_never_saw(unnoise):
    estimates, _ = unnoise.clean("separate", [SATURATED], "--method", "fastica")
    facts = train(unnoise, estimates, TARGETS[:KNOWN])
    refined, features = apply(unnoise), np.c_[estimates, np.ones(len(estimates))]
    linear = features @ np.linalg.lstsq(features[:KNOWN], TARGETS[:KNOWN])[0]
    assert mean_snr_db(TARGETS[KNOWN:], refined[KNOWN:]) > max(28, mean_snr_db(TARGETS[KNOWN:], linear[KNOWN:]) + 10)
    assert 0 < facts["active_neurons"] < 16
    assert np.all(np.diff(facts["fitness"]["best"]) <= 0)

    model = json.loads((unnoise.folder / "model.json").read_text())
    np.testing.assert_allclose(refined, as_documented(model, estimates), atol=1e-9)
    held_out = np.flatnonzero(np.arange(KNOWN) // 64 % 5 == 4)
    assert facts["held_out_frames"] == len(held_out)
    assert facts["snr_db"] == pytest.approx(mean_snr_db(TARGETS[held_out], refined[held_out]), abs=0.05)


def test_the_held_out_samples_teach_nothing(unnoise):
    facts = train(unnoise, SATURATED, TARGETS[:KNOWN], *QUICK)
    model, spoilt = (unnoise.folder / "model.json").read_bytes(), TARGETS[:KNOWN].copy()
    spoilt[np.arange(KNOWN) // 64 % 5 == 4] *= -1
    assert train(unnoise, SATURATED, spoilt, *QUICK)["snr_db"] < 0 < facts["snr_db"]
    assert (unnoise.folder / "model.json").read_bytes() == model


@pytest.mark.parametrize("noise", [0, 0.01])
def test_a_linear_mixture_leaves_no_neuron_active(unnoise, noise):
    estimates = SOURCES @ GAINS.T + noise * np.random.default_rng(0).standard_normal(SOURCES.shape)
    facts = train(unnoise, estimates, TARGETS[:KNOWN])
    assert (facts["active_neurons"], facts["snr_db"]) == (0, facts["linear_snr_db"])
    assert mean_snr_db(TARGETS, apply(unnoise)) > (35 if noise else 200)


def test_a_seed_gives_the_same_model_on_any_threads(unnoise):
    def model(*options):
        train(unnoise, SATURATED, TARGETS[:4000], *QUICK, "--population", 21, *options)
        return (unnoise.folder / "model.json").read_bytes()

    assert model("--threads", 1) == model("--threads", 3) != model("--seed", 1)


def test_the_output_weights_can_be_evolved(unnoise):
    facts = train(
        unnoise, SATURATED, TARGETS[:KNOWN], "--output-weights", "evolved", "--population", 30, "--generations", 400
    )
    assert facts["fitness"]["best"][-1] < 0.9 * facts["fitness"]["best"][0]
    assert facts["snr_db"] >= facts["linear_snr_db"]


@pytest.mark.parametrize("scale", [1e-6, 32768])
def test_scales_offsets_and_gaps_change_nothing(unnoise, scale):
    estimates, targets = scale * (SATURATED + 1000), (TARGETS - 50) / scale
    estimates[100, 1] = targets[:5000] = targets[25000:] = np.nan
    facts = train(unnoise, estimates, targets, *QUICK)
    assert facts["trained_frames"] + facts["held_out_frames"] == 20000
    refined = apply(unnoise) * scale + 50
    assert np.argwhere(np.isnan(refined)).tolist() == [[100, 0], [100, 1]]
    assert mean_snr_db(TARGETS[101:], refined[101:]) > 28


@pytest.mark.parametrize(
    ("estimates", "targets", "message"),
    [
        (SATURATED, TARGETS[:0], "known in 0 samples"),
        (SATURATED[:100], TARGETS, "at least 150"),
        (SATURATED * 0, TARGETS, "estimates are constant"),
        (SATURATED, TARGETS * [1, 0], "target 2 is constant"),
    ],
)
def test_nothing_to_learn_from_is_an_error(unnoise, estimates, targets, message):
    names = unnoise.write("estimates.wav", estimates), unnoise.write("targets.wav", targets)
    assert message in unnoise.run("refine", "train", *names, "-o", "model.json", status=1).message
    assert unnoise.files() == sorted(names)


@pytest.mark.parametrize("length", [0, 1, 479, 5000])
def test_a_model_of_version_1_still_applies(unnoise, length):
    unnoise.write("estimates.wav", SATURATED[:length])
    expected = as_documented(json.loads(VERSION_1.read_text()), SATURATED[:length])
    np.testing.assert_allclose(apply(unnoise, VERSION_1).reshape(expected.shape), expected, atol=1e-12)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": "other"}, "not made by refine train"),
        ({"version": 2}, "format version 2"),
        ({"version": "1"}, 'no valid "version"'),
        ({"mean": [0] * 33}, '"mean" has 33 entries'),
        ({"most": None}, '"most" lacks a list of 2 numbers'),
        ({"whitening": [[1, "x"], [0, 1]]}, "not a finite number"),
        ({"active": [1, 0, 1]}, "neither true nor false"),
        ({"active": [True]}, '"hidden_weights" has 3 entries, not 1'),
        ({"output_weights": [[1, 2]]}, "lacks a list of 6 numbers"),
        ({"output_weights": [[1e308] * 6]}, "overflows"),
    ],
)
def test_a_damaged_model_is_named_as_such(unnoise, change, message):
    unnoise.write("estimates.wav", SATURATED)
    (unnoise.folder / "model.json").write_text(json.dumps(json.loads(VERSION_1.read_text()) | change))
    assert message in apply(unnoise, status=1)
    assert "out.wav" not in unnoise.files()


def test_a_cut_model_and_one_for_other_channels_are_refused(unnoise):
    unnoise.write("estimates.wav", SATURATED[:, 0])
    assert "trained on 2 channels, but estimates.wav has 1" in apply(unnoise, VERSION_1, status=1)
    (unnoise.folder / "model.json").write_text(VERSION_1.read_text()[:200])
    assert "not valid JSON" in apply(unnoise, status=1)


def test_the_help_says_that_it_is_not_blind(unnoise):
    assert b"calibration, not blind" in unnoise.run("refine", "train", "--help").stdout

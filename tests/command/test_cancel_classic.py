"""cancel --method, --lowpass and --suppress, against NumPy."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from scipy import linalg, signal
from signals import snr_db, through, voice

METHODS = ["adaline", "lms", "nlms", "apa", "rls", "wiener"]
PATH = [0.2, 0.9, -0.5, 0.3, 0.1, -0.2]
WEIGHTS_V1 = Path(__file__).parent / "data/weights-v1.json"


def scene(length=20000, seed=0):
    rng = np.random.default_rng(seed)
    wanted, noise = 0.01 * voice(rng, length), 0.1 * rng.standard_normal(length)
    return wanted, wanted + through(PATH, noise), noise


def taps_of(references, taps):
    return np.hstack([linalg.toeplitz(x, np.zeros(taps)) for x in references])


@pytest.mark.parametrize("method", METHODS)
def test_defaults_clean_at_any_scale(unnoise, method):
    wanted, primary, noise = scene()
    cleaned, facts = unnoise.clean("cancel", [primary, noise], "--method", method)
    assert snr_db(wanted[10000:], cleaned[10000:]) > 11
    assert len(PATH) <= facts["taps"] <= 16
    assert np.allclose(facts["weights"][0][: len(PATH)], PATH, atol=0.05)
    curve, interval = facts["learning_curve"], facts["learning_curve"]["interval_samples"]
    assert curve["cleaned"][3] == pytest.approx(np.mean(cleaned[3 * interval : 4 * interval] ** 2))
    for gain, reference_gain in (1e-6, 1e-6), (32768, 1e-3):
        scaled, _ = unnoise.clean("cancel", [gain * primary, reference_gain * noise], "--method", method)
        assert snr_db(cleaned, scaled / gain) > 120


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("length", [0, 1, 3, 479])
def test_short_inputs_keep_their_length(unnoise, method, length):
    _, primary, noise = scene(1000)
    cleaned, _ = unnoise.clean("cancel", [primary[:length], noise[:length]], "--method", method)
    assert len(cleaned) == length
    assert np.isfinite(cleaned).all()


@pytest.mark.parametrize("method", ["lms", "nlms", "apa", "rls", "wiener"])
def test_a_silent_reference_changes_no_bit(unnoise, method):
    primary = (30000 * scene()[0]).astype(np.int16)
    cleaned, facts = unnoise.clean("cancel", [primary, 0 * primary], "--method", method)
    assert np.array_equal(cleaned, primary)
    assert "silent" in facts["verdict"]


@pytest.mark.parametrize(("kind", "bits", "floor_db"), [(np.float32, 32, 100), (np.float64, 64, 250)])
def test_a_named_method_is_the_plain_recursion(unnoise, kind, bits, floor_db):
    _, primary, noise = (row.astype(kind) for row in scene(2000))
    options = "--method", "adaline", "--taps", 5, "--step", 0.05, "--step-decay", 500, "--leakage", 1e-4
    cleaned, facts = unnoise.clean("cancel", [primary, noise], *options)
    w, expected = np.zeros(6), []
    for n, x in enumerate(np.c_[taps_of([noise], 5), np.ones(2000)]):
        expected.append(primary[n] - w @ x)
        w = (1 - 1e-4) * w + 2 * 0.05 / (1 + n / 500) * expected[-1] * x
    assert facts["precision_bits"] == bits
    assert snr_db(np.array(expected), cleaned) > floor_db
    assert np.allclose([*facts["weights"][0], facts["offset"]], w, atol=1e-5)


@pytest.mark.parametrize("case", ["plain", "gaps", "twice the same", "constant", "few samples"])
def test_wiener_gives_the_smallest_least_squares_weights(unnoise, case):
    _, primary, noise = scene(30 if case == "few samples" else 3000)
    other = {"twice the same": 3 * noise, "constant": np.ones(len(noise))}.get(case, scene(len(noise), 1)[2])
    primary += 0.3
    if case == "gaps":
        primary[[0, 700, 701, 2999]] = other[1500] = np.nan
    options = "--method", "wiener", "--taps", 45, "--bias", "--save-weights", "w.json"
    cleaned, facts = unnoise.clean("cancel", [primary, noise, other], *options)
    taps = np.c_[taps_of([noise, other], 45), np.ones(len(noise))]
    whole = np.isfinite(taps.sum(axis=1) + primary)
    expected, _, rank, _ = np.linalg.lstsq(taps[whole], primary[whole], rcond=1e-9)
    saved = json.loads((unnoise.folder / "w.json").read_text())["channels"][0]
    assert np.allclose([*np.ravel(saved["weights"]), saved["offset"]], expected, atol=1e-7)
    filled = np.nan_to_num(taps, nan=other[:1500].mean())
    assert np.allclose(cleaned, primary - filled @ expected, atol=1e-7, equal_nan=True)
    assert facts["least_error"] == pytest.approx(np.mean(cleaned[whole] ** 2), abs=1e-12)
    assert facts["rank"] == rank


@pytest.mark.parametrize("method", ["nlms", "rls", "wiener"])
@pytest.mark.parametrize(("targets", "references"), [(1, 5), (4, 1), (3, 7)])
def test_the_taps_suit_the_last_channel_and_reference_too(unnoise, method, targets, references):
    rng = np.random.default_rng(0)
    primary, noises = 0.01 * rng.standard_normal((20000, targets)), 0.1 * rng.standard_normal((20000, references))
    primary[:, -1] += through(0.3 * rng.standard_normal(24), noises[:, -1])
    cleaned, facts = unnoise.clean("cancel", [primary, noises], "--method", method)
    assert facts["taps"] == 32
    assert np.std(cleaned.reshape(primary.shape)[10000:, -1]) < 0.012


@pytest.mark.parametrize("method", ["rls", "wiener"])
@pytest.mark.parametrize("offset", [2, 1000])
def test_with_a_bias_a_gap_in_the_reference_makes_no_jump(unnoise, method, offset):
    _, primary, noise = scene()
    reference = noise[:-800] + offset
    reference[[15000, 15003]] = np.nan
    if method == "wiener":
        reference[:50] = np.nan
    cleaned, _ = unnoise.clean("cancel", [primary + 2, reference], "--method", method, "--bias", "--taps", 8)
    assert np.abs(cleaned[14000:]).max() < 1.1 * np.abs(primary).max()
    assert np.allclose(cleaned[-790:], primary[-790:], atol=0.01)
    if method == "wiener":
        assert np.allclose(cleaned[7:50], primary[7:50], atol=0.01)


@pytest.mark.parametrize("kind", [np.float32, np.float64])
def test_a_filled_gap_teaches_nothing(unnoise, kind):
    _, primary, noise = (row.astype(kind) + 0.5 for row in scene(2000))
    noise[[509, 1203, 1210]] = noise[1500:1800] = np.nan
    cleaned, _ = unnoise.clean("cancel", [primary, noise], "--method", "adaline", "--taps", 5, "--step", 0.05)
    filled = np.where(np.isnan(noise), np.nancumsum(noise) / np.cumsum(np.isfinite(noise)), noise)
    whole = np.isfinite(taps_of([noise], 5).sum(axis=1))
    w, expected = np.zeros(6), []
    for n, x in enumerate(np.c_[taps_of([filled], 5), np.ones(2000)]):
        expected.append(primary[n] - w @ x)
        w += whole[n] * 2 * 0.05 * expected[-1] * x
    assert np.allclose(cleaned, expected, atol=1e-5)


@pytest.mark.parametrize(("method", "pace"), [("nlms", "--step=0.01"), ("rls", "--forgetting=1")])
def test_saved_weights_clean_another_recording_from_its_first_sample(unnoise, method, pace):
    unnoise.clean("cancel", scene()[1:], "--method", method, pace, "--taps", 8, "--save-weights", "w.json")
    wanted, primary, noise = scene(seed=1)
    cleaned, _ = unnoise.clean("cancel", [primary, noise], "--method", method, "--load-weights", "w.json", "--step", 0)
    weights = json.loads((unnoise.folder / "w.json").read_text())["channels"][0]["weights"][0]
    assert np.allclose(cleaned, primary - through(weights, noise))
    assert snr_db(wanted, cleaned) > snr_db(wanted, primary) + 30
    learning, _ = unnoise.clean("cancel", [primary, noise], "--method", method, "--load-weights", "w.json")
    assert np.std((learning - wanted)[:200]) < 0.1 * np.std(noise)


def test_weights_of_version_1_still_load(unnoise):
    inputs = scene(100)
    cleaned, _ = unnoise.clean("cancel", inputs, "--method", "lms", "--load-weights", WEIGHTS_V1, "--step", 0)
    expected = inputs[0] - through([0.5, -0.25, 0.125], inputs[1]) - through([0, 1], inputs[2]) - 0.75
    assert np.allclose(cleaned, expected)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("{", "", "not JSON"),
        ("unnoise-weights", "other", "not one that"),
        ('"version": 1', '"version": 2', "version 2"),
        ("8000", "16000", "16000 Hz"),
        ("-0.25", "null", "not a number"),
        ("[0, 1, 0]", "[0, 1]", "differ in length"),
        (", [0, 1, 0]", "", "1 reference"),
    ],
)
def test_unfit_weights_are_refused(unnoise, old, new, words):
    names = [unnoise.write(f"{i}.wav", row) for i, row in enumerate(scene(100))]
    (unnoise.folder / "w.json").write_text(WEIGHTS_V1.read_text().replace(old, new, 1))
    done = unnoise.run("cancel", *names, "--method", "lms", "--load-weights", "w.json", "-o", "o.wav", status=1)
    assert words in done.message


@pytest.mark.parametrize("method", ["lms", "adaline"])
def test_a_diverging_step_names_one_that_is_stable_to_the_end(unnoise, method):
    _, primary, noise = scene()
    noise[15000:] *= 30
    names = unnoise.write("p.wav", primary), unnoise.write("r.wav", 100 * noise)
    command = "cancel", *names, "--method", method, "--taps", 8, "-o", "o.wav", "--save-weights", "w.json"
    message = unnoise.run(*command, "--step", 0.01, status=1).message
    assert "step 0.01" in message
    assert unnoise.files() == sorted(names)
    unnoise.run(*command, "--step", re.search(r"step (\S+) is stable", message)[1])


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--taps 5", "--method"),
        ("--bias", "--method"),
        ("--method auto --save-weights w.json", "--method"),
        ("--method nlms --forgetting 0.9", "nothing to nlms"),
        ("--method lms --epsilon 1", "nothing to lms"),
        ("--method wiener --step 1", "nothing to wiener"),
        ("--method rls --step 0.1", "forgetting"),
        ("--method nlms --step 2.5", "below 2"),
        ("--method wiener --stream", "twice"),
        ("--method wiener --taps 9000", "8192"),
        ("--method rls --bias --taps 9000", "4096"),
        ("--lowpass 4000", "use 0.8 to 3999.2"),
    ],
)
def test_settings_that_cannot_work_are_refused(unnoise, options, words):
    names = [unnoise.write(f"{i}.wav", row) for i, row in enumerate(scene(100)[1:])]
    assert words in unnoise.run("cancel", *names, "-o", "o.wav", *options.split(), status=2).message
    assert unnoise.files() == names


@pytest.mark.parametrize("mode", [[], ["--stream"]])
@pytest.mark.parametrize("lag", [-300, 0, 900])
def test_a_lag_is_reported_and_not_undone(unnoise, lag, mode):
    wanted, _, noise = scene()
    primary = 10 * wanted + np.roll(noise, lag)
    _, facts = unnoise.clean("cancel", [primary, noise], "--method", "nlms", "--taps", 32, *mode)
    assert facts.get("lag_samples", 0) == lag
    assert (facts["removed_db"] < 0.5) == (f"{abs(lag)} samples" in facts["verdict"]) == (lag != 0)


@pytest.mark.parametrize("gap", [0, 500])
def test_rls_learns_a_bias_of_any_size(unnoise, gap):
    wanted, primary, noise = scene()
    primary[:gap] = np.nan
    options = "--method", "rls", "--taps", 8, "--bias"
    plain, raised = (unnoise.clean("cancel", [primary + offset, noise], *options)[0] for offset in (0, 1e5))
    assert snr_db(wanted[10000:], raised[10000:]) > snr_db(wanted[10000:], plain[10000:]) - 1


@pytest.mark.parametrize("form", [[], ["--bias"]], ids=["lattice", "matrix"])
def test_rls_learns_nothing_from_a_gap_at_the_start(unnoise, form):
    wanted, primary, noise = scene()
    options = "--method", "rls", "--taps", 8, *form
    cut, _ = unnoise.clean("cancel", [primary[5120:], noise[5120:]], *options)
    primary[:5120] = np.nan
    cleaned, _ = unnoise.clean("cancel", [primary, noise], *options)
    assert snr_db(wanted[10000:], cleaned[10000:]) > snr_db(wanted[10000:], cut[10000 - 5120 :]) - 1


def test_an_offset_is_mentioned_until_a_bias_removes_it(unnoise):
    wanted, primary, noise = scene()
    inputs = primary + 5, noise - 3
    assert "--bias" in unnoise.clean("cancel", inputs, "--method", "rls")[1]["verdict"]
    cleaned, facts = unnoise.clean("cancel", inputs, "--method", "rls", "--bias")
    assert "--bias" not in facts["verdict"]
    assert snr_db(wanted[10000:], cleaned[10000:]) > snr_db(wanted, primary) + 30


@pytest.mark.parametrize("method", ["auto", "nlms", "wiener"])
@pytest.mark.parametrize("cutoff", [20, 1000])
def test_the_lowpass_shifts_nothing_and_keeps_offsets_gaps_and_other_channels(unnoise, method, cutoff):
    time = np.arange(30001) / 8000
    low, high = (np.sin(2 * np.pi * share * cutoff * time) for share in (0.88, 1.12))
    primary = np.c_[1000 + low + high, high]
    primary[3, 0] = np.nan
    options = "--method", method, "--lowpass", cutoff, "--channel", 1, "--noise-out", "n.wav"
    cleaned, _ = unnoise.clean("cancel", [primary, 0 * time], *options)
    assert np.abs(cleaned[:, 0] - 1000 - low)[6000:-6000].max() < 3e-4
    assert np.flatnonzero(~(np.abs(cleaned[:, 0] - 1000) < 3)).tolist() == [3]
    assert np.array_equal(cleaned[:, 1], high)
    assert np.allclose(cleaned[:, 0] + unnoise.read("n.wav"), primary[:, 0], equal_nan=True)


def test_suppress_then_lowpass_equal_the_separate_steps(unnoise):
    wanted, primary, noise = scene(40000)
    primary += 0.003 * np.random.default_rng(5).standard_normal(len(primary))
    cancelled, _ = unnoise.clean("cancel", [primary, noise], "--method", "wiener")
    suppressed, _ = unnoise.clean("suppress", [cancelled], "--stream")
    both, facts = unnoise.clean("cancel", [primary, noise], "--method", "wiener", "--suppress")
    assert np.array_equal(both, suppressed)
    assert facts["suppressed"]
    assert snr_db(wanted, both) > snr_db(wanted, cancelled) + 2
    filtered, _ = unnoise.clean("cancel", [suppressed, 0 * noise], "--method", "lms", "--lowpass", 2000)
    chained, _ = unnoise.clean("cancel", [primary, noise], "--method", "wiener", "--suppress", "--lowpass", 2000)
    assert np.array_equal(chained, filtered)


@pytest.mark.parametrize("method", ["nlms", "wiener"])
def test_threads_change_no_bit(unnoise, method):
    rng = np.random.default_rng(2)
    noise = rng.standard_normal(20000).astype(np.float32)
    primary = np.stack([signal.lfilter(rng.standard_normal(4), 1, noise) for _ in range(64)], axis=1)
    inputs, options = [primary.astype(np.float32), noise], ("--method", method, "--lowpass", 3000)
    one, facts = unnoise.clean("cancel", inputs, *options, "--threads", 1)
    assert np.array_equal(one, unnoise.clean("cancel", inputs, *options, "--threads", 3)[0])
    assert min(channel["removed_db"] for channel in facts["channels"]) > 15


@pytest.mark.parametrize("method", ["nlms", "rls"])
def test_an_offset_that_the_bias_removes_counts_as_removed(unnoise, method):
    reference = np.random.default_rng(0).standard_normal(4000)
    primary = 0.3 * reference + 10
    cleaned, facts = unnoise.clean("cancel", [primary, reference], "--method", method, "--bias")
    assert facts["removed_db"] == pytest.approx(10 * np.log10(np.sum(primary**2) / np.sum(cleaned**2)))
    assert "louder" not in facts["verdict"]

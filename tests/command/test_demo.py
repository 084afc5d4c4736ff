"""unnoise demo: the figures follow the theory, and agree with the sounds that are written."""

import numpy as np
import pytest
from signals import snr_db, voice


def table(facts, index=0):
    return {row["method"]: row for row in facts["tables"][index]["rows"]}


def sound(unnoise, facts, name):
    return unnoise.read(f"unnoise-demo/{facts['demo']}-{name}.wav").astype(float)


def adaline_snr_db(step, noise_peak, bias):
    """LMS leaves an error of step x the power in its inputs, times the signal's power. The bias
    counts as one more input only as far as the signal has low frequencies, which speech lacks."""
    return -10 * np.log10(step * (5 * noise_peak**2 / 3 + bias))


def test_the_plain_demo_prints_the_snr_of_the_sounds_that_it_names(unnoise):
    text = unnoise.run("demo", "--out-dir", "new/folder").stdout.decode()
    clean, noisy, cleaned = (unnoise.read(f"new/folder/room-{n}.wav") / 1.0 for n in ("clean", "noisy", "cleaned"))
    assert snr_db(clean, noisy) == pytest.approx(0, abs=0.01)
    assert f"SNR 0.0 dB before, {snr_db(clean, cleaned):.1f} dB after" in text
    assert snr_db(clean, cleaned) > 30
    for path in (unnoise.folder / "new/folder").iterdir():
        assert f"new/folder/{path.name}" in text


def test_song_trades_speed_against_error(unnoise):
    facts = unnoise.facts("demo", "song", "--seed", 1)
    for rows in table(facts, 0), table(facts, 1):
        stable = [rows[f"step {step}"] for step in (0.001, 0.003, 0.01, 0.1, 0.3)]
        assert np.all(np.diff([row["in the last half"] for row in stable]) < 0)
        assert np.all(np.diff([row["settles in (ms)"] for row in stable[:4]]) < 0)
        assert rows["step 0.001"]["in the last half"] == pytest.approx(adaline_snr_db(0.001, 1, bias=1), abs=1.5)
        assert rows["step 0.5"]["SNR (dB)"] == "diverges"
        assert rows["default"]["SNR (dB)"] > 40
    assert "Step 0.5 diverges" in facts["verdict"]


def test_telephone_reaches_the_published_figure(unnoise):
    facts = unnoise.facts("demo", "telephone", "--seed", 2)
    rows = table(facts)
    assert rows["ADALINE"]["in the last half"] == pytest.approx(adaline_snr_db(0.001, 2, bias=0), abs=1)
    for better in "decaying step", "solved directly", "default":
        assert rows[better]["in the last half"] > 30
    measured = snr_db(sound(unnoise, facts, "clean"), sound(unnoise, facts, "lowpass"))
    assert rows["ADALINE + low-pass"]["SNR (dB)"] == pytest.approx(measured, abs=0.06)


def test_whistle_is_removed_and_then_the_hiss(unnoise):
    snr = {name: row["SNR (dB)"] for name, row in table(unnoise.facts("demo", "whistle", "--seed", 3)).items()}
    assert snr["dehum"] == pytest.approx(15, abs=0.5)  # Only the hiss is left.
    assert snr["none"] + 10 < snr["enhance"] < snr["dehum"] < snr["dehum + suppress"]


def test_anc_quietens_the_duct_unless_its_model_is_reversed(unnoise):
    facts = unnoise.facts("demo", "anc", "--seed", 7)
    late = {name: row["last 2 s"] for name, row in table(facts).items()}
    before, after = (sound(unnoise, facts, name)[-16000:] for name in ("noisy", "cleaned"))
    assert late["default"] == pytest.approx(20 * np.log10(before.std() / after.std()), abs=0.06)
    assert late["default"] > max(20, late["filtered-x NLMS"])
    assert late["default, model reversed"] == pytest.approx(0, abs=3)


def test_separation_is_scored_where_the_refiner_did_not_train(unnoise):
    facts = unnoise.facts("demo", "separation", "--seed", 4)
    assert table(facts, 0)["FastICA"]["correlation"] > 0.999
    for method, name in ("FastICA", "fastica"), ("FastICA + refiner", "refined"):
        pairs = [[sound(unnoise, facts, f"{n}-{k}")[24000:] for n in ("clean", name)] for k in (1, 2)]
        row = table(facts, 1)[method]
        assert row["correlation"] == pytest.approx(np.mean([np.corrcoef(*pair)[0, 1] for pair in pairs]), abs=1e-5)
        error = np.mean([100 * abs(estimate.std() / clean.std() - 1) for clean, estimate in pairs])
        assert row["amplitude error (%)"] == pytest.approx(error, abs=0.01)
    assert row["SNR (dB)"] > table(facts, 1)["FastICA"]["SNR (dB)"] + 10


def test_projective_marks_the_cells_that_it_reproduces(unnoise):
    facts = unnoise.facts("demo", "projective")
    cells = [v for t in facts["tables"] for row in t["rows"] for key, v in row.items() if key[0] == "L"]
    assert len(cells) == 72
    for cell in cells:
        ours, published = (float(word.strip("*()")) for word in cell.split())
        if abs(abs(ours / published - 1) - 0.1) > 0.003:  # Not on the edge, where rounding decides.
            assert cell.startswith("*") == (abs(ours / published - 1) < 0.1)
    assert facts["cells_reproduced"] == sum(cell.startswith("*") for cell in cells) >= 20


def test_a_users_signal_takes_the_place_of_the_built_in_one(unnoise):
    own = voice(np.random.default_rng(5), 3 * 11025, 11025)
    unnoise.write("own.wav", np.c_[own[::-1], 1e-4 * own + 1], 11025)
    facts = unnoise.facts("demo", "telephone", "--signal", "own.wav", "--channel", 2)
    assert np.corrcoef(sound(unnoise, facts, "clean"), own)[0, 1] > 0.999999


@pytest.mark.parametrize(
    ("samples", "rate", "words"),
    [
        (np.zeros(40000), 8000, "is silent"),
        (np.r_[np.nan, np.arange(40000.0)], 8000, "has gaps"),
        (np.arange(100.0), 8000, "has 100 samples"),
        (np.arange(40000.0), 360, "is at 360 Hz"),
    ],
)
def test_a_signal_that_does_not_suit_is_refused(unnoise, samples, rate, words):
    assert words in unnoise.run("demo", "--signal", unnoise.write("own.wav", samples, rate), status=1).message
    assert unnoise.files() == ["own.wav"]


def test_a_demo_never_replaces_the_signal(unnoise):
    own = voice(np.random.default_rng(6), 24000)
    name = unnoise.write("telephone-clean.wav", own)
    assert "would replace" in unnoise.run("demo", "telephone", "--signal", name, "--out-dir", ".", status=2).message
    assert unnoise.files() == [name]
    assert np.array_equal(unnoise.read(name), own)


def test_an_unknown_name_lists_the_demos_that_the_help_describes(unnoise):
    message = unnoise.run("demo", "opera", status=2).message
    names = message.splitlines()[0].split("one of ")[1].split(", ")
    described = unnoise.run("demo", "--help").stdout.decode()
    assert len(names) == 7
    assert all(f"\n{name}: " in described for name in names)

"""EDF and BDF, against EDFlib (through pyedflib) and the specification's formula."""

import json
from datetime import datetime

import numpy as np
import pyedflib
import pytest
from records import SHORT_FILTER, annotations, edf, edf_codes, physical, read, signal


def codes(seed, shape=(4, 50), peak=2000):
    return np.random.default_rng(seed).integers(-peak, peak, shape)


def oracle(path):
    with pyedflib.EdfReader(str(path)) as file:
        return [file.readSignal(i) for i in range(file.signals_in_file)], file.getSignalHeaders()


@pytest.mark.parametrize("seed", range(8))
def test_values_agree_with_edflib_and_a_copy_is_identical(unnoise, seed):
    rng = np.random.default_rng(seed)
    width, records, samples = 2 + seed % 2, rng.integers(1, 40), rng.integers(1, 3000)
    full = 1 << (8 * width - 1)
    ranges = [rng.choice([-5, -0.125, 3, 8191], 2, replace=False) for _ in range(rng.integers(1, 6))]
    contents = [
        signal("same", codes(seed + i, (records, samples), full), pmin=a, pmax=b, dmin=-full, dmax=full - 1)
        for i, (a, b) in enumerate(ranges)
    ]
    name = edf(unnoise.folder / ("in.edf", "in.bdf")[seed % 2], contents, width, duration=9.59375)
    assert np.allclose(read(unnoise, name).T, oracle(unnoise.folder / name)[0], rtol=1e-12, atol=1e-11)
    assert unnoise.facts("info", name)["rate"] == pytest.approx(samples / 9.59375)
    content = (unnoise.folder / name).read_bytes()
    assert unnoise.run("convert", "-", "-o", "-", input=content).stdout == content


@pytest.mark.parametrize(
    ("general", "own", "notice"),
    [
        ({"records": "       4"}, {}, ""),
        ({"records": -1}, {}, "never finished"),
        ({"records": 9}, {}, "after 4 of 9 records"),
        ({"variant": "EDF+C"}, {}, ""),
        ({"date": "31.02.xx", "time": "25:61:00"}, {}, "impossible"),
        ({"patient": "M\xfcller\0"}, {"unit": "\xb5V"}, ""),
        ({"duration": "1,0"}, {"pmin": "-3276,8"}, ""),
        ({}, {"pmin": 3276.7, "pmax": -3276.8, "dmin": 32767, "dmax": -32768}, ""),
    ],
)
def test_what_devices_get_wrong_is_read_and_then_written_right(unnoise, general, own, notice):
    name = edf(unnoise.folder / "in.edf", [signal("EEG", codes(0), **own)], **general)
    message = unnoise.run("convert", name, "-o", "out.edf").message
    assert notice in message
    values, headers = oracle(unnoise.folder / "out.edf")
    assert np.allclose(values[0], 0.1 * codes(0).ravel(), rtol=0, atol=1e-9)
    assert (headers[0]["dimension"], headers[0]["sample_frequency"]) == ("uV", 50)


def test_a_loose_edf_plus_header_is_mended(unnoise):
    contents = [signal("EEG", codes(0)), annotations(range(4))]
    name = edf(unnoise.folder / "in.edf", contents, variant="EDF+D", patient="Jo Doe", recording="night 2")
    unnoise.run("convert", name, "-o", "out.bdf")
    with pyedflib.EdfReader(str(unnoise.folder / "out.bdf")) as file:
        assert file.getPatientAdditional() == "Jo Doe"
        assert np.allclose(file.readSignal(0), physical(contents[0]))


@pytest.mark.parametrize(
    ("general", "own", "words"),
    [
        ({"signals": 9999}, {}, "number of signals"),
        ({"records": "many"}, {}, 'number of records is "many"'),
        ({"duration": -1}, {}, "record duration"),
        ({}, {"pmax": "high"}, "physical maximum of signal 1"),
        ({}, {"samples": 0}, "number of samples of signal 1"),
        ({}, {"samples": 99999999}, "not one whole record"),
    ],
)
def test_a_damaged_header_is_named(unnoise, general, own, words):
    name = edf(unnoise.folder / "in.edf", [signal("EEG", codes(0), **own)], **general)
    message = unnoise.run("convert", name, "-o", "out.npy", status=1).message
    assert "in.edf" in message
    assert words in message
    assert unnoise.files() == [name]


@pytest.fixture
def study():
    noise = codes(1, (20, 100))
    return [
        signal("EEG", noise // 2 + codes(2, (20, 100), 20), transducer="AgCl", filter="HP:0.1Hz"),
        annotations(np.arange(20) + 0.25, "+1.5\x150.5\x14Schlaf \u4ef0\x14\0".encode()),
        signal("Ref", noise, pmin=100, pmax=-100),
        signal("Slow", noise[:, ::4] + 3),
        signal("Status", codes(3, (20, 100), 32768)),
    ]


def test_cleaning_keeps_all_that_it_does_not_clean(unnoise, study):
    name = edf(unnoise.folder / "in.edf", study, variant="EDF+C")
    options = ["--channel", "eeg", "--reference-channel", "Ref", *SHORT_FILTER]
    done = unnoise.run("cancel", name, *options, "-o", "out.edf", "--json", "--report", "report.html")
    old, new = (unnoise.folder / name).read_bytes(), (unnoise.folder / "out.edf").read_bytes()
    assert new[: 6 * 256] == old[: 6 * 256]
    cleaned, *others = edf_codes(unnoise.folder / "out.edf", study)
    assert all(np.array_equal(kept, s["codes"]) for kept, s in zip(others, study[1:], strict=True))
    assert cleaned[10:].std() < 0.2 * study[0]["codes"].std()
    with pyedflib.EdfReader(str(unnoise.folder / "out.edf")) as file:
        assert list(file.readAnnotations()[2]) == ["Schlaf \u4ef0"]
        assert file.getStartdatetime().replace(microsecond=0) == datetime(2002, 3, 2, 16, 15)
    shown = (
        done.stdout.decode() + json.dumps(unnoise.facts("info", name)) + (unnoise.folder / "report.html").read_text()
    )
    assert "Haagse" not in shown
    assert "MAY-1951" not in shown


def test_each_rate_is_cleaned_and_triggers_never(unnoise, study):
    name = edf(unnoise.folder / "in.edf", study, variant="EDF+C")
    facts = unnoise.facts(
        "cancel", name, "--reference-channel", "Ref", *SHORT_FILTER, "-o", "out.edf", "--noise-out", "n.edf"
    )
    assert [facts["rate_hz"], facts["other_rates"][0]["rate_hz"]] == [100, 25]
    after = edf_codes(unnoise.folder / "out.edf", study)
    assert [np.array_equal(a, s["codes"]) for a, s in zip(after, study, strict=True)] == [
        False,
        True,
        True,
        False,
        True,
    ]
    cleaned, noise = oracle(unnoise.folder / "out.edf")[0], oracle(unnoise.folder / "n.edf")[0]
    assert np.allclose(cleaned[0] + noise[0], physical(study[0]), atol=0.11)
    assert np.allclose(cleaned[2] + noise[1], physical(study[3]), atol=0.11)


def test_an_output_of_one_rate_takes_the_channels_of_that_rate(unnoise, study):
    name = edf(unnoise.folder / "in.edf", study, variant="EDF+C")
    clean = ["cancel", name, "--reference-channel", "Ref", *SHORT_FILTER, "-o", "out.npy"]
    assert "--channel" in unnoise.run(*clean, status=2).message
    assert "--channel" in unnoise.run("convert", name, "-o", "out.csv", status=2).message
    assert "Only the channels at 100 Hz" in unnoise.run(*clean, "--channel", 1).message
    assert np.load(unnoise.folder / "out.npy").shape == (2000, 3)
    assert np.allclose(read(unnoise, name, "--channel", "Slow")[:, 0], physical(study[3]))
    unnoise.run("convert", name, "--channel", "EEG", "-o", "one.edf")
    with pyedflib.EdfReader(str(unnoise.folder / "one.edf")) as file:
        assert (file.getSignalLabels(), file.annotations_in_file) == (["EEG"], 1)


def test_a_value_beyond_the_range_widens_it(unnoise):
    reference = np.full((10, 100), 30000)
    primary = np.where(np.arange(1000) < 900, 30000, -30000).reshape(10, 100)
    name = edf(unnoise.folder / "in.edf", [signal("EEG", primary), signal("Ref", reference)])
    clean = ["cancel", name, "--reference-channel", 2, *SHORT_FILTER, "-o"]
    unnoise.run(*clean, "exact.npy")
    assert "widened" in unnoise.run(*clean, "out.edf").message
    exact = np.load(unnoise.folder / "exact.npy")[:, 0]
    assert exact.min() < -5000
    assert np.allclose(oracle(unnoise.folder / "out.edf")[0][0], exact, rtol=0, atol=0.08)


def test_a_pause_is_a_gap_that_is_not_written_back(unnoise):
    contents = [signal("EEG", codes(0)), signal("Ref", codes(1)), annotations([0, 1, 4.5, 5.5])]
    name = edf(unnoise.folder / "in.edf", contents, variant="EDF+D")
    values = read(unnoise, name)[:, 0]
    assert np.flatnonzero(np.isnan(values)).tolist() == list(range(100, 225))
    assert np.allclose(values[~np.isnan(values)], physical(contents[0]))
    for output in ("out.edf", "out.npy"):
        unnoise.run("cancel", name, "--reference-channel", 2, *SHORT_FILTER, "-o", output)
    assert np.allclose(read(unnoise, "out.edf"), np.load(unnoise.folder / "out.npy"), atol=0.051, equal_nan=True)
    assert np.array_equal(edf_codes(unnoise.folder / "out.edf", contents)[2], contents[2]["codes"])


@pytest.mark.parametrize("seed", range(16))
def test_any_array_opens_in_edflib_to_within_half_a_step(unnoise, seed):
    rng = np.random.default_rng(seed)
    frames, rate = rng.choice([1, 1009, 7500]), rng.choice([0.5, 12.8, 250, 8000, 10000])
    scale = 10.0 ** rng.integers(-9, 10, 3)
    values = (rng.standard_normal((frames, 3)) + np.array([0, -40, 900])) * scale
    values[:, 0] = rng.integers(-30000, 30000, frames)
    np.save(unnoise.folder / "in.npy", values)
    output = ("out.edf", "out.bdf")[seed % 2]
    unnoise.run("convert", "in.npy", "--rate", rate, "-o", output)
    signals, headers = oracle(unnoise.folder / output)
    assert np.array_equal(signals[0], values[:, 0])
    for got, wanted, h in zip(signals, values.T, headers, strict=True):
        span = h["physical_max"] - h["physical_min"]
        assert np.abs(got - wanted).max() <= 0.501 * span / (h["digital_max"] - h["digital_min"])
        assert h["sample_frequency"] == pytest.approx(rate, rel=1e-9)
    assert frames == 1 or headers[1]["physical_max"] - headers[1]["physical_min"] < 2 * np.ptp(values[:, 1])


@pytest.mark.parametrize("limits", [(-8388608, 8388607), (-187470, 187470)])
def test_status_codes_keep_their_low_bits_in_edf(unnoise, limits):
    triggers = np.random.default_rng(0).choice([0, 1, 255, 0x8000, 0xFFFF], (4, 50))
    flags = np.array([[0x1C0000], [0x1D0000], [-0x640000], [0]])
    status = signal("Status", triggers + flags, pmin=limits[0], pmax=limits[1], dmin=-8388608, dmax=8388607)
    contents = [signal("Cz", codes(0)), status]
    name = edf(unnoise.folder / "in.bdf", contents, 3)
    assert "low 16 bits" in unnoise.run("convert", name, "-o", "out.edf").message
    assert np.array_equal(edf_codes(unnoise.folder / "out.edf", contents)[1].astype("u2"), triggers)
    assert np.array_equal(oracle(unnoise.folder / "out.edf")[0][1], triggers.astype("i2").ravel())


def test_wide_codes_from_a_table_are_not_rescaled(unnoise):
    (unnoise.folder / "in.csv").write_text("v,Trigger\n0.5,0\n0.25,1048577\n0.75,3\n0.5,0\n")
    assert "low 16 bits" in unnoise.run("convert", "in.csv", "--rate", 4, "-o", "out.edf").message
    assert oracle(unnoise.folder / "out.edf")[0][1].tolist() == [0, 1, 3, 0]


def test_a_source_is_removed_at_one_rate_only(unnoise):
    fast, slow = codes(0, (2, 20, 200)), codes(1, (2, 20, 50))
    contents = [signal("mix", a + k * b) for a, b in (fast, slow) for k in (1, -2)]
    name = edf(unnoise.folder / "in.edf", contents)
    assert "others pass unchanged" in unnoise.run("separate", name, "--remove", 1, "-o", "out.edf").message
    after = edf_codes(unnoise.folder / "out.edf", contents)
    assert [np.array_equal(new, s["codes"]) for new, s in zip(after, contents, strict=True)] == [0, 0, 1, 1]

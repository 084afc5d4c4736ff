"""WFDB records, against wfdb-python."""

import numpy as np
import pytest
import wfdb
from records import SHORT_FILTER, WFDB_BITS, read, wfdb_bytes


def record(folder, name, codes, fmt=16, gains=None, suffix="", first_line="", labels="ABC"):
    gains = gains or ["200(7)/mV"] * codes.shape[1]
    lines = [f"{name}.dat {fmt}{suffix} {g} 12 0 0 0 0 lead {label}" for g, label in zip(gains, labels, strict=False)]
    first_line = first_line or f"{name} {len(lines)} 360 {len(codes)} 08:26:04 26/10/1994"
    (folder / f"{name}.hea").write_text("\n".join(["# first", first_line, "", *lines, "# Aldomet\n"]))
    (folder / f"{name}.dat").write_bytes(wfdb_bytes(codes, fmt))
    return name


def codes(seed, shape, bits=10):
    return np.random.default_rng(seed).integers(1 - (1 << (bits - 1)), 1 << (bits - 1), shape)


def oracle(folder, name, **options):
    return wfdb.rdrecord(str(folder / name), **options)


@pytest.mark.parametrize("fmt", WFDB_BITS)
def test_each_format_reads_and_copies_as_wfdb_python_has_it(unnoise, fmt):
    stored = codes(fmt, (12001, 3), WFDB_BITS[fmt])
    stored[5, 1] = -(1 << (WFDB_BITS[fmt] - 1))
    name = record(unnoise.folder, "in", stored, fmt)
    expected = oracle(unnoise.folder, name)
    assert np.isnan(expected.p_signal).sum() == (fmt != 8)
    assert np.array_equal(read(unnoise, name), expected.p_signal, equal_nan=True)
    unnoise.run("convert", name, "-o", "out.hea")
    copy = oracle(unnoise.folder, "out")
    assert np.array_equal(copy.p_signal, expected.p_signal, equal_nan=True)
    for field in ("fs", "sig_name", "units", "adc_gain", "baseline", "base_time", "base_date", "comments"):
        assert getattr(copy, field) == getattr(expected, field)
    digital = oracle(unnoise.folder, "out", physical=False)
    assert [c % 65536 for c in digital.checksum] == digital.calc_checksum()
    assert not unnoise.facts("info", "out.dat")["notices"]


def test_defaults_skew_and_offset(unnoise):
    stored = codes(0, (50, 3))
    (unnoise.folder / "in.bin").write_bytes(b"prolog" + wfdb_bytes(stored, 16))
    (unnoise.folder / "in.hea").write_text("in 3\nin.bin 16+6\nin.bin 16:3+6 0 12 100\nin.bin 16+6 1e+01/uV\n")
    expected = (stored - [0, 100, 0]) / [200, 200, 10]
    expected[:, 1] = np.append(expected[3:, 1], [np.nan] * 3)
    assert np.array_equal(read(unnoise, "in.bin"), expected, equal_nan=True)
    facts = unnoise.facts("info", "in.hea")
    assert (facts["rate"], [c["unit"] for c in facts["channels"]]) == (250, ["mV", "mV", "uV"])


def test_several_samples_in_a_frame(unnoise):
    stored = codes(0, (301, 5))
    (unnoise.folder / "in.dat").write_bytes(wfdb_bytes(stored, 212))
    (unnoise.folder / "in.hea").write_text(
        "in 2 125 301\nin.dat 212x4 10 12 0 0 0 0 ECG\nin.dat 212 2 12 0 0 0 0 ABP\n"
    )
    assert np.array_equal(read(unnoise, "in", "--channel", "ECG")[:, 0], stored[:, :4].ravel() / 10)
    unnoise.run("cancel", "in", "--reference-channel", "ABP", *SHORT_FILTER, "-o", "out.hea")
    ecg, pressure = oracle(unnoise.folder, "out", smooth_frames=False).e_p_signal
    assert len(ecg) == 1204
    assert np.array_equal(pressure, stored[:, 4] / 2)


def test_segments_keep_their_gaps_and_their_own_gains(unnoise):
    folder = unnoise.folder
    record(folder, "one", codes(1, (40, 2)), 212, ["3(1)/mV", "7/mV"])
    record(folder, "two", codes(2, (30, 2)), 16, ["11/mV", "13(-2)/mV"], labels="BA")
    (folder / "all.hea").write_text("all 2 360 0\n~ 0 3/mV 12 0 0 0 0 lead A\n~ 0 7/mV 12 0 0 0 0 lead B\n")
    (folder / "in.hea").write_text("in/4 2 360 90\nall 0\none 40\n~ 20\ntwo 30\n")
    expected = oracle(folder, "in").p_signal
    assert np.array_equal(read(unnoise, "in"), expected, equal_nan=True)
    facts = unnoise.facts(
        "cancel", "in", "--reference-channel", "lead B", "--method", "lms", "--step", 1e-6, "-o", "out.hea"
    )
    cleaned = oracle(folder, "out").p_signal
    assert facts["gaps"] == 20
    assert np.array_equal(np.isnan(cleaned), np.isnan(expected))
    assert np.array_equal(cleaned[:, 1], expected[:, 1], equal_nan=True)
    assert not np.array_equal(cleaned[:, 0], expected[:, 0], equal_nan=True)


def test_cleaning_keeps_annotations_and_widens_the_format(unnoise):
    stored = np.full((1000, 2), 2000)
    stored[900:, 0] = -2000
    name = record(unnoise.folder, "in", stored, 212)
    wfdb.wrann(name, "atr", np.array([5, 900]), ["N", "+"], aux_note=["", "(AFIB"], write_dir=str(unnoise.folder))
    (unnoise.folder / "in.txt").write_text("notes!")
    clean = ["cancel", name, "--reference-channel", 2, *SHORT_FILTER, "-o"]
    unnoise.run(*clean, "exact.npy")
    assert "format 16" in unnoise.run(*clean, "out").message
    assert [name for name in unnoise.files() if "out" in name] == ["out.atr", "out.dat", "out.hea"]
    assert (unnoise.folder / "out.atr").read_bytes() == (unnoise.folder / "in.atr").read_bytes()
    assert np.allclose(oracle(unnoise.folder, "out").p_signal, np.load(unnoise.folder / "exact.npy"), atol=0.00251)
    assert np.array_equal(oracle(unnoise.folder, "out", physical=False).d_signal[:, 1], stored[:, 1])
    for output in (["in.hea"], ["in.dat"], ["in"], ["in.atr", "--format", "csv"]):
        assert "would replace" in unnoise.run(*clean, *output, status=2).message
    assert "same record" in unnoise.run("cancel", "in", "in.dat", "-o", "x.hea", status=2).message


def test_a_short_or_altered_signal_file_is_told(unnoise):
    name = record(unnoise.folder, "in", codes(0, (100, 1)))
    unnoise.run("convert", name, "-o", "out.hea")
    data = unnoise.folder / "out.dat"
    data.write_bytes(b"\x11\x11" + data.read_bytes()[2:])
    assert "checksum" in unnoise.facts("info", "out")["notices"][0]
    data.write_bytes(data.read_bytes()[:121])
    facts = unnoise.facts("info", "out")
    assert facts["frames"] == 60
    assert "after 60 of 100" in facts["notices"][0]


@pytest.mark.parametrize(
    ("header", "words"),
    [
        ("in 1 360\nin.dat 516", "FLAC"),
        ("in 1 360\nin.dat 17", 'line 2: the format is "17"'),
        ("in 1 fast\nin.dat 16", "line 1: the sampling frequency"),
        ("in 2 360\nin.dat 16", "lacks a line"),
        ("in 5000 360\nin.dat 16", "at most 1024"),
        ("in 1 360\nlost.dat 16", "lost.dat"),
        ("in 1 360\n../in.dat 16", "name no folder"),
        ("in 1 360 999999999999\n~ 0", "gaps"),
        ("in/1 1 360\nin 5", "segments of its own"),
    ],
)
def test_a_damaged_header_is_named(unnoise, header, words):
    (unnoise.folder / "in.dat").write_bytes(bytes(8))
    (unnoise.folder / "in.hea").write_text(header)
    message = unnoise.run("convert", "in", "-o", "out.npy", status=1).message
    assert "in.hea" in message
    assert words in message
    assert unnoise.files() == ["in.dat", "in.hea"]


@pytest.mark.parametrize("seed", range(6))
def test_any_array_opens_in_wfdb_python_to_nine_digits(unnoise, seed):
    rng = np.random.default_rng(seed)
    values = rng.standard_normal((rng.choice([2, 999]), 3)) * 10.0 ** rng.integers(-9, 12, 3)
    values[:, 0], values[1, 1] = rng.integers(-32768, 32768, len(values)), np.nan
    np.save(unnoise.folder / "in.npy", values)
    unnoise.run("convert", "in.npy", "--rate", 12.8, "-o", "out.hea")
    written = oracle(unnoise.folder, "out")
    assert written.fs == 12.8
    assert np.array_equal(written.p_signal[:, 0], values[:, 0])
    assert np.allclose(written.p_signal, values, rtol=0, atol=3e-9 * np.nanmax(np.abs(values), 0), equal_nan=True)


def test_annotations_that_an_output_does_not_replace_are_told_of(unnoise):
    name = record(unnoise.folder, "in", codes(0, (100, 2)))
    for stem, annotator in (("in", "atr"), ("out", "atr"), ("out", "qrs")):
        wfdb.wrann(stem, annotator, np.array([5, 50]), ["N", "V"], write_dir=str(unnoise.folder))
    message = unnoise.run("convert", name, "-o", "out.hea").message
    assert "older out.qrs" in message
    assert "out.atr" not in message
    assert "older out.atr" in unnoise.run("convert", unnoise.write("p.wav", np.ones(9)), "-o", "out.hea").message

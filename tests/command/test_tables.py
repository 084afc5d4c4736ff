"""Tables of text: every ordinary form gives the same values, and a doubtful one a message."""

import csv
import subprocess

import numpy as np
import pytest
from records import SHORT_FILTER, read

NAN = np.nan
TABLE = np.array([[0, 1.25, 1200.5], [0.004, -0.5, 1300.25], [0.008, 0.75, 987], [0.012, 2.5, 1100.125]])
NAMES = ["time", "ecg", "temp"]


def text(separator=",", cell="{:.10g}".format, names=NAMES, above="", below="", end="\n", after=""):
    rows = ([names] if names else []) + [[cell(x) for x in row] for row in TABLE]
    return above + "".join(separator.join(row) + after + end for row in rows) + below


def comma(x):
    return f"{x:.10g}".replace(".", ",")


def grouped(sign, mark):
    return lambda x: f"{x:,.10g}".translate({ord(","): sign, ord("."): mark})


def save(unnoise, content, name="in.csv"):
    (unnoise.folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return name


FORMS = {
    "plain": text(),
    "no names": text(names=None),
    "CRLF": text(end="\r\n"),
    "CR": text(end="\r"),
    "CR CR LF": text(end="\r\r\n"),
    "double spaced": text(end="\n\n"),
    "no last line end": text()[:-1],
    "byte order mark": "\ufeff" + text(names=None),
    "UTF-16": text("\t", end="\r\n").encode("utf-16"),
    "Latin-1": text(names=["time", "\xb5V", "\xb0C"]).encode("latin-1"),
    "NULs": text(end="\n\0"),
    "tabs": text("\t"),
    "bars": text("|"),
    "spaces": text(" "),
    "aligned": text(" ", "{:12.4f}".format),
    "space after comma": text(", "),
    "comma and tab": text(",\t"),
    "savetxt": text(" ", "{:.18e}".format, ["#", *NAMES]),
    "plus signs": text(cell="{:+.3f}".format),
    "quoted": text(cell='"{:.10g}"'.format, names=[f'"{name}"' for name in NAMES]),
    "name over two lines": text(names=["time", '"ecg\nlead"', "temp"]),
    "decimal comma": text(";", comma),
    "decimal comma and tabs": text("\t", comma),
    "decimal comma and spaces": text(" ", comma),
    "quoted decimal comma": text(",", lambda x: f'"{comma(x)}"'),
    "thousands": text(",", lambda x: f'"{x:,.10g}"'),
    "thousands points": text(";", grouped(".", ",")),
    "thousands spaces": text(";", grouped("\xa0", ",")),
    "thousands apostrophes": text(";", grouped("'", ".")),
    "typographic minus": text().replace("-", "\u2212"),
    "wide digits": text().replace("0", "\uff10"),
    "trailing separator": text(after=","),
    "trailing semicolon": text(" ", after=" ;"),
    "leading separator": "".join(f"\t{line}\n" for line in text("\t").splitlines()),
    "title": text(above="Run 3, 12 May 2024\n\n"),
    "title and no names": text(names=None, above="caffeine, MATLAB run 3\n"),
    "details": text(above="Device,X1\nGain,24\nChannels,2,of 8\n,,\n"),
    "numbers above": text(above="gain,offset,version\n24,0.5,3\n"),
    "comments": text(above="% one\n# 2, 3, 4\n").replace("\n0.008", "\n# pause\n0.008"),
    "sep line": text(";", above="sep=;\n"),
    "units": text(names=None, above="time,ecg,temp\ns,mV,K\n"),
    "dashes for units": text(names=None, above="time,ecg,temp\n-,-,-\n"),
    "rule": text(" ", names=None, above="time ecg temp\n---- --- ----\n"),
    "numbers for names": text(names=["time", "1", "2"]),
    "names again": text().replace("\n0.008", "\ntime,ecg,temp\n0.008"),
    "empty rows": text(below=",,\n\n").replace("\n0.008", "\n,,\n \n0.008"),
    "fence": text(above="```csv\n", below="```\n"),
    "footer": text(below="\nMean,1,1147\nTotal rows: 4\n"),
    "cut last row": text(below="0.016,1."),
    "text column": text(names=None, above="time,ecg,temp,note\n", after=',"a, b; 3"'),
    "labelled values": "".join(f"t:{t}, ecg={a} temp:{b}\n" for t, a, b in TABLE),
    "units in cells": "".join(f"{t} s,{a} mV,{b} K\n" for t, a, b in TABLE),
    "semicolon after each row": text(names=None, after=";"),
    "cut first line": text(names=None, above="25,1100\n"),
    "date column": text(";", comma, None, after=";31.01.2024"),
}


@pytest.mark.parametrize("form", FORMS)
def test_an_ordinary_form_gives_the_same_values(unnoise, form):
    name = save(unnoise, FORMS[form])
    assert np.array_equal(read(unnoise, name), TABLE)
    facts = unnoise.facts("info", name)
    assert (facts["frames"], facts["rate"]) == (4, 250)
    assert [channel["holds"] for channel in facts["channels"]] == ["time", "signal", "signal"]


@pytest.mark.parametrize("form", FORMS)
def test_cleaning_changes_nothing_but_the_cleaned_numbers(unnoise, form):
    name = save(unnoise, FORMS[form])
    unnoise.run("convert", name, "-o", "same.csv")
    assert form == "UTF-16" or (unnoise.folder / "same.csv").read_bytes() == (unnoise.folder / name).read_bytes()
    for output in ("out.csv", "out.tsv", "out.npy"):
        unnoise.run("cancel", name, "--reference-channel", 3, "--method", "lms", "--step", 1e-7, "-o", output)
    cleaned = np.load(unnoise.folder / "out.npy")
    assert not np.array_equal(cleaned, TABLE)
    assert np.array_equal(cleaned[:, ::2], TABLE[:, ::2])
    assert np.array_equal(read(unnoise, "out.csv"), cleaned)
    assert np.array_equal(read(unnoise, "out.tsv"), cleaned)


@pytest.mark.parametrize(
    ("content", "values"),
    [
        ("7", [[7]]),
        ("3 1 4 1 5", [[3], [1], [4], [1], [5]]),
        ("3.5,1,,1,5,\n", [[3.5], [1], [NAN], [1], [5]]),
        ("a,b\n3,1\n", [[3, 1]]),
        ("volts\n1,5\n2,25\n0,5\n", [[1.5], [2.25], [0.5]]),
        ("1,5\n0,05\n2,5\n", [[1.5], [0.05], [2.5]]),
        ("1,350\n2,353\n3,351\n", [[1, 350], [2, 353], [3, 351]]),
        ("0,350\n4,353\n8,351\n", [[0, 350], [4, 353], [8, 351]]),
        ("10,20\n30,45\n7,8\n", [[10, 20], [30, 45], [7, 8]]),
        ("1,350,420\n5,353,421\n", [[1, 350, 420], [5, 353, 421]]),
        ("a,b\n512,498\n515,502\n", [[512, 498], [515, 502]]),
        ("x\n1.5\n\n2.5\nNaN\n3\n\n\n", [[1.5], [NAN], [2.5], [NAN], [3]]),
        ("a,b\n1.5,\n,\n#N/A,2\ninf,n/a\n4,1\n", [[1.5, NAN], [NAN, NAN], [NAN, 2], [NAN, NAN], [4, 1]]),
        ("0:01.000 -> 512,498\n0:01.500 -> 515,502\n", [[1, 512, 498], [1.5, 515, 502]]),
        ("sec,CH1,CH2\n,3000,3000\n0,0.5,1\n0.1,0.25,2\n", [[0, 0.5, 1], [0.1, 0.25, 2]]),
        ("5,2,3;\n4,7,6;\n", [[5, 2, 3], [4, 7, 6]]),
        ("NaN\n1.5\n", [[NAN], [1.5]]),
        (",0,1\n0,0.5,1.5\n1,0.25,2\n", [[0, 0.5, 1.5], [1, 0.25, 2]]),
        ('"a" "b"\n"1" 0.5 1.5\n"2" 0.25 2\n', [[1, 0.5, 1.5], [2, 0.25, 2]]),
        (
            "Length,2500,,0.1,5\nUnits,V,,0.2,7\n,,,0.3,6\n" + ",,,0.5,1\n" * 3,
            [[0.1, 5], [0.2, 7], [0.3, 6]] + [[0.5, 1]] * 3,
        ),
        ("a;b\n" + "5;6\n3;4\n" * 1000 + "1,5;2\n", [[5, 6], [3, 4]] * 1000 + [[1.5, 2]]),
        ("a,b\n" + "5,\n3,\n" * 1000 + "1,2\n", [[5, NAN], [3, NAN]] * 1000 + [[1, 2]]),
    ],
    ids=lambda value: value[:24] if isinstance(value, str) else "",
)
def test_other_shapes(unnoise, content, values):
    assert np.array_equal(read(unnoise, save(unnoise, content)), values, equal_nan=True)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("512,498\n515,502\n", "--separator comma or --decimal comma"),
        ("a\tb\n987\t2\n1,234\t5\n", "--decimal point or --decimal comma"),
        ("a,b\n1,5,2,5\n3,5,4,25\n", "4 numbers under 2 names"),
        (text().replace("0.75", "0.7x"), 'line 4, column 2: "0.7x"'),
        (text().replace("1.25", "about 1.25"), 'line 2, column 2: "about 1.25"'),
        (text().replace("1100.125", "(1100)"), "line 5, column 3"),
        (text().replace(",-0.5", ""), "line 3"),
        (text().replace(",1.25", ""), "line 2"),
        (text().replace("-0.5", "-0,5"), "line 3"),
        (text().replace("2.5", "2,5"), "line 5"),
        (text(";").replace("-0.5", "-0,5"), "decimal mark"),
        ("U=1,5;I=2,25\nU=1,75;I=2,5\n", "line"),
        ("x\n1\n5\noops\n3\n", "line 4"),
        ("time,ecg\n", "no row of numbers"),
        (("1.5," * 1100 + "\n") * 2, "more than 1024"),
        (bytes(range(256)) * 4, "--raw"),
        (b"PK\3\4 a workbook", "save it as CSV"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_doubtful_table_gets_a_message_and_no_output(unnoise, content, words):
    message = unnoise.run("convert", save(unnoise, content), "-o", "out.npy", status=1).message
    assert "in.csv" in message
    assert words in message
    assert unnoise.files() == ["in.csv"]


def test_options_settle_a_doubt(unnoise):
    name = save(unnoise, "512,498\n515,502\n")
    assert read(unnoise, name, "--separator", "comma").tolist() == [[512, 498], [515, 502]]
    assert read(unnoise, name, "--decimal", "comma").tolist() == [[512.498], [515.502]]


def logged(heading, stamp, rows=200):
    wave = np.sin(np.arange(rows))
    return heading + "".join(f"{stamp(n)},{x:.4f}\n" for n, x in enumerate(wave))


@pytest.mark.parametrize(
    ("heading", "stamp", "holds", "rate"),
    [
        ("millis,v\n", lambda n: int(n * 1.024), "time", 199 / 0.203),
        ("Time [us],v\n", lambda n: 250 * n, "time", 4000),
        ("t,v\n", lambda n: f"{n / 360:.3f}", "time", 199 / 0.553),
        ("stamp,v\n", lambda n: 1700000000000 + 4 * n, "time", 250),
        ("time,v\n", lambda n: n / 100 + 60 * (n > 99), "time", 100),
        ("time,v\n", lambda n: n // 10 / 10 + n % 10 * 1e-5, "time", 199 / 1.90009),
        ("when,v\n", lambda n: f"2024-01-31T{(23 + n // 60) % 24:02}:{n % 60:02}:00Z", "time", 1 / 60),
        ("'Elapsed time','II'\n", lambda n: f"'0:{n / 8:06.3f}'", "time", 8),
        ("time,v\n", lambda n: 2 * n, "time", None),
        ("", lambda n: 2 * n, "time", None),
        ("% Sample Rate = 1,000 Hz\n", lambda n: n % 16, "counter", 1000),
        ("Sampling frequency (kHz),2.5\nn,v\n", lambda n: n, "counter", 2500),
        ("Sample Interval,4 ms\n", lambda n: n, "counter", 250),
        ("X,CH1,Start,Increment\nSequence,Volt,-0.1,5e-06\n", lambda n: n, "counter", 200000),
        ("Heart rate: 72\nBaud rate: 9600\n", lambda n: n, "counter", None),
        ("Event,v\n", lambda n: 7 * (n % 50 == 0), "markers", None),
        ("T,v\n", lambda n: f"{20 + np.cos(n / 9):.2f}", "signal", None),
        ("speed (m/s),v\n", lambda n: f"{np.cos(n / 9):.2f}", "signal", None),
        ("sample,v\n", lambda n: n * n % 17, "signal", None),
    ],
)
def test_columns_that_are_no_signals_and_the_rate(unnoise, heading, stamp, holds, rate):
    facts = unnoise.facts("info", save(unnoise, logged(heading, stamp)))
    assert [channel["holds"] for channel in facts["channels"]] == [holds, "signal"]
    assert facts["frames"] == 200
    assert facts["rate"] == (rate and pytest.approx(rate, rel=1e-6))


def test_options_override_the_time_column(unnoise):
    name = save(unnoise, logged("time,v\n", lambda n: 2 * n))
    assert "--rate" in unnoise.run("convert", name, "-o", "out.wav", status=2).message
    assert unnoise.facts("info", name, "--time-unit", "ms")["rate"] == 500
    assert unnoise.facts("info", name, "--rate", 7)["rate"] == 7
    assert unnoise.facts("info", name, "--time-column", "none")["channels"][0]["holds"] == "signal"
    assert "holds the time" in unnoise.run("cancel", name, "--reference-channel", 1, "-o", "o.csv", status=2).message


@pytest.mark.parametrize("seconds", [0.1, 1, 60])
def test_the_days_of_a_spreadsheet_are_not_taken_for_seconds(unnoise, seconds):
    name = save(unnoise, logged("timestamp,v\n", lambda n: f"{45365.427 + n * seconds / 86400:.10f}"))
    facts = unnoise.facts("info", name)
    assert facts["rate"] is None
    assert "--time-unit" in facts["verdict"]
    assert unnoise.facts("info", name, "--time-unit", "days")["rate"] == pytest.approx(1 / seconds, rel=1e-5)


@pytest.mark.parametrize("rate", [10, 100, 250, 1000])
def test_seconds_since_midnight_give_the_rate(unnoise, rate):
    name = save(unnoise, logged("time,v\n", lambda n: f"{45365 + n / rate:.3f}"))
    assert unnoise.facts("info", name)["rate"] == pytest.approx(rate)


def test_one_gap_stays_one_gap(unnoise):
    noise = np.random.default_rng(0).standard_normal((10000, 2))
    noise[:, 0] += 3 * noise[:, 1]
    lines = [f"{a},{b}" for a, b in noise]
    lines[5000] = f",{noise[5000, 1]}"
    name = save(unnoise, "Lead (mV),ref\n" + "\n".join(lines))
    facts = unnoise.facts(
        "cancel", name, "--channel", "lead", "--reference-channel", "REF", *SHORT_FILTER, "-o", "o.csv"
    )
    cleaned = np.genfromtxt(unnoise.folder / "o.csv", delimiter=",", skip_header=1)
    assert facts["gaps"] == 1
    assert np.argwhere(np.isnan(cleaned)).tolist() == [[5000, 0]]
    assert np.var(cleaned[5001:, 0]) < 0.5 * np.var(noise[:, 0])


@pytest.mark.parametrize("output", ["out.csv", "out.tsv"])
def test_a_label_stays_text_in_a_spreadsheet(unnoise, output):
    labels = ["=1+1", "@SUM(A1)", '-2, "x"', "+5V"]
    name = save(unnoise, '=1+1,@SUM(A1),"-2, ""x""",+5V\n1.5,2,3,4\n0.5,1,7,2\n')
    unnoise.run("convert", name, "-o", output)
    with (unnoise.folder / output).open(newline="") as file:
        assert next(csv.reader(file, delimiter="," if "csv" in output else "\t")) == [f"'{label}" for label in labels]
    assert [channel["label"] for channel in unnoise.facts("info", output)["channels"]] == labels


@pytest.mark.parametrize("seed", range(12))
def test_any_array_comes_back_from_text_to_the_bit(unnoise, seed):
    rng = np.random.default_rng(seed)
    shape = rng.choice([1, 2, 7, 3000]), rng.choice([1, 2, 64])
    values = rng.standard_normal(shape) * 10.0 ** rng.integers(-30, 30, shape[1])
    values[1:][rng.random(shape)[1:] < 0.05] = NAN
    np.save(unnoise.folder / "in.npy", values)
    output = f"out.{rng.choice(['csv', 'tsv', 'txt'])}"
    unnoise.run("convert", "in.npy", "-o", output, "--rate", 44100)
    loaded = np.loadtxt(unnoise.folder / output, delimiter="," if "csv" in output else "\t", skiprows=1, ndmin=2)
    assert np.array_equal(loaded[:, 1:], values, equal_nan=True)
    assert np.array_equal(read(unnoise, output), loaded, equal_nan=True)
    assert unnoise.facts("info", output)["rate"] == (44100 if shape[0] > 1 else None)


def test_text_goes_through_pipes_and_a_live_one_is_answered_before_it_ends(unnoise):
    rng = np.random.default_rng(1)
    content = ("a;b;note\n" + "".join(f"{comma(a)};{comma(b)};ok\n" for a, b in rng.random((400, 2)))).encode()
    command = ["cancel", "-", "--reference-channel", "b", *SHORT_FILTER, "-o", "-", "-q"]
    whole = unnoise.run(*command, input=content).stdout
    assert whole.count(b";ok\n") == 400
    assert whole != content
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([unnoise.program, *command, "--stream"], **pipes) as live:
        live.stdin.write(content)
        live.stdin.flush()
        early = [live.stdout.readline() for _ in range(300)]
        live.stdin.close()
        assert (b"".join(early) + live.stdout.read()).count(b";ok\n") == 400


def stamped(unnoise, name, values, rate, jitter, seed):
    times = np.arange(len(values)) / rate + np.random.default_rng(seed).uniform(0, jitter, len(values))
    return save(unnoise, "time,v\n" + "".join(f"{t:.5f},{x}\n" for t, x in zip(times, values, strict=True)), name)


@pytest.mark.parametrize("jitter", [0.0005, 0.002])
def test_rates_that_stamps_cannot_tell_apart_are_one(unnoise, jitter):
    noise = np.random.default_rng(0).standard_normal(4000)
    primary = stamped(unnoise, "p.csv", np.convolve(noise, [0.8, 0.3])[:4000], 250, jitter, 1)
    for reference in (stamped(unnoise, "r.csv", noise, 250, jitter, 2), unnoise.write("r.wav", noise, 250)):
        assert "resampled" not in unnoise.run("cancel", primary, reference, *SHORT_FILTER, "-o", "o.npy").message
        assert np.abs(np.load(unnoise.folder / "o.npy")[2000:, 1]).max() < 1e-4
    faster = stamped(unnoise, "r.csv", noise, 251, jitter, 2)
    assert "resampled" in unnoise.run("cancel", primary, faster, *SHORT_FILTER, "-o", "o.npy").message


def test_stamps_at_twice_the_rate_do_not_drift(unnoise):
    tone = np.sin(1.1 * np.arange(8000))
    names = stamped(unnoise, "p.csv", tone[::2], 250, 0.001, 1), stamped(unnoise, "r.csv", tone, 500, 0.001, 2)
    unnoise.run("cancel", *names, "--method", "nlms", "--taps", 1, "--step", 0.05, "-o", "o.npy")
    assert np.abs(np.load(unnoise.folder / "o.npy")[2000:3000, 1]).max() < 1e-4


def marked(mark, late=None):
    cells = [f"{1900 + n * n % 97:,}".replace(",", mark) for n in range(3000)]
    cells[2000] = late or cells[2000]
    return "a\tb\n" + "".join(f"{cell}\t7\n" for cell in cells)


@pytest.mark.parametrize(("mark", "other"), [(",", "point"), (".", "comma")])
def test_a_mark_that_may_group_thousands_is_told_of_until_a_cell_settles_it(unnoise, mark, other):
    name = save(unnoise, marked(mark))
    assert f"--decimal {other}" in unnoise.facts("info", name)["notices"][0]
    assert read(unnoise, name)[0, 0] == 1.9
    assert read(unnoise, name, "--decimal", other)[0, 0] == 1900
    assert not unnoise.facts("info", save(unnoise, marked(mark, f"0{mark}987"))).get("notices")


@pytest.mark.parametrize(
    "content",
    [
        marked(",", "987"),
        marked(".", "987"),
        marked(",", "12.5"),
        marked(".", "12,5"),
        "a\tb\n" + "987\t2\n" * 2000 + "1,002\t3\n",
    ],
    ids=range(5),
)
def test_a_late_row_that_contradicts_the_mark_is_refused(unnoise, content):
    assert "--decimal" in unnoise.run("info", save(unnoise, content), status=1).message
    live = unnoise.run("convert", "-", "--stream", "-o", "o.npy", input=content.encode(), status=1)
    assert "--decimal" in live.message


@pytest.mark.parametrize("short_rows", [2, 90])
def test_only_one_last_row_may_be_short(unnoise, short_rows):
    name = save(unnoise, "a,b,c\n" + "0.5,1.5,2\n" * 2000 + "0.5,1.5\n" * short_rows)
    assert "line 2002" in unnoise.run("convert", name, "-o", "out.csv", status=1).message
    assert unnoise.files() == [name]

"""--out-dir against one run for each file."""

import json
import os
import signal
import subprocess
import time

import numpy as np
import pytest


@pytest.fixture
def names(unnoise):
    noise = 0.1 * np.random.default_rng(0).standard_normal((5, 6000)).astype(np.float32)
    for index, samples in enumerate(noise):
        unnoise.write(f"r {index}.wav", samples)
    return [unnoise.write(f"p{index}.wav", np.roll(samples, 1)) for index, samples in enumerate(noise)]


def content(unnoise, name):
    return (unnoise.folder / name).read_bytes()


def outcomes(done):
    return {line["input"]: line["outcome"] for line in map(json.loads, done.stdout.splitlines())}


@pytest.mark.parametrize("threads", [1, 3, 16])
def test_each_file_is_cleaned_as_alone(unnoise, names, threads):
    done = unnoise.run("suppress", *names, "--depth", 9, "--out-dir", "a/b", "--threads", threads)
    assert "Wrote 5 of 5 to a/b." in done.message
    for name in names:
        unnoise.run("suppress", name, "--depth", 9, "-o", "alone.wav")
        assert content(unnoise, f"a/b/{name}") == content(unnoise, "alone.wav")


def test_a_bad_file_is_reported_and_a_rerun_does_what_is_left(unnoise, names):
    good = content(unnoise, "p1.wav")
    (unnoise.folder / "p1.wav").write_bytes(good[:20])
    done = unnoise.run("convert", *names, "--out-dir", "out", "--json", "-q", status=1)
    assert outcomes(done) == dict.fromkeys(names, "written") | {"p1.wav": "failed"}
    assert "unnoise: p1.wav: " in done.message
    assert len(os.listdir(unnoise.folder / "out")) == 4
    (unnoise.folder / "p1.wav").write_bytes(good)
    os.utime(unnoise.folder / "out/p3.wav", (0, 0))
    done = unnoise.run("convert", *names, "--out-dir", "out", "--json", "--skip-done")
    assert outcomes(done) == dict.fromkeys(names, "skipped") | {"p1.wav": "written", "p3.wav": "written"}


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("p0.wav\tr 0.wav\np1.wav\tr 1.wav", "ascii"),
        ("Primary,Reference\r\np0.wav, r 0.wav\r\n,\r\n\r\np1.wav,r 1.wav,\r\n", "utf-8-sig"),
        ('# Two takes\n"p0.wav";"r 0.wav"\np1.wav "r 1.wav"\n', "utf-16"),
    ],
)
def test_cancel_takes_a_list_of_pairs(unnoise, names, text, encoding):
    (unnoise.folder / "pairs").write_bytes(text.encode(encoding))
    unnoise.run("cancel", "--list", "pairs", "--out-dir", "out")
    assert sorted(os.listdir(unnoise.folder / "out")) == names[:2]
    unnoise.run("cancel", "p1.wav", "r 1.wav", "-o", "alone.wav")
    assert content(unnoise, "out/p1.wav") == content(unnoise, "alone.wav")


def test_a_short_line_fails_alone(unnoise, names):
    (unnoise.folder / "pairs").write_text("p0.wav\np1.wav,r 1.wav\n")
    done = unnoise.run("identify", "--list", "pairs", "--out-dir", "out", "--json", status=1)
    assert outcomes(done) == {"p0.wav": "failed", "p1.wav": "written"}


def test_other_outputs_are_named_after_the_input(unnoise, names):
    unnoise.run("dehum", "p0.wav", "--out-dir", "o", "--format", "flac", "--noise-out", "hum.npy", "--report", "r.html")
    assert sorted(os.listdir(unnoise.folder / "o")) == ["p0.flac", "p0.hum.npy", "p0.r.html"]


def test_equal_names_need_their_folders(unnoise, names):
    (unnoise.folder / "day").mkdir()
    other = unnoise.write("day/p0.wav", np.zeros(9, np.int16))
    assert "--keep-folders" in unnoise.run("convert", "p0.wav", other, "--out-dir", "out", status=2).message
    unnoise.run("convert", "./p0.wav", other, "--out-dir", "out", "--keep-folders")
    assert (len(unnoise.read("out/p0.wav")), len(unnoise.read("out/day/p0.wav"))) == (6000, 9)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("convert p0.wav --out-dir .", "would replace the input"),
        ("convert p0.wav p0.wav --out-dir out", "would both be written"),
        ("dehum p0.wav p0.n.wav --out-dir out --noise-out n.wav", "would both be written"),
        ("dehum p0.wav --out-dir out --noise-out ../n.wav", "plain name"),
        ("convert ../p0.wav --out-dir out --keep-folders", "cannot follow"),
        ("convert p0.wav --out-dir out -o x.wav", "either -o or --out-dir"),
        ("convert - --out-dir out", "pipe"),
        ("convert --out-dir out", "needs some inputs"),
        ("convert p0.wav -o x.wav --skip-done", "give --out-dir"),
        ("cancel p0.wav p1.wav p2.wav p3.wav --out-dir out", "--list"),
        ("suppress p0.wav p1.wav --out-dir out --depth 99", "depth is 99"),
        ("info p0.wav --out-dir out", "no option"),
    ],
)
def test_mistakes_are_told_before_any_work(unnoise, names, arguments, message):
    before = unnoise.files()
    assert message in unnoise.run(*arguments.split(), status=2).message
    assert unnoise.files() == before


def test_no_run_replaces_the_input_of_another(unnoise, names):
    (unnoise.folder / "out").mkdir()
    (unnoise.folder / "out/p0.wav").symlink_to("../p1.wav")
    assert "the input p1.wav" in unnoise.run("convert", *names, "--out-dir", "out", status=2).message


def test_no_run_replaces_the_signal_file_of_another(unnoise, names):
    (unnoise.folder / "other").mkdir()
    (unnoise.folder / "other/record.dat").write_text("1\n2\n3\n")
    unnoise.run("convert", names[0], "-o", "record.hea")
    refusal = unnoise.run("convert", "record.hea", "other/record.dat", "--out-dir", "out", status=2)
    assert "would both be written to out/record.dat" in refusal.message


def test_ctrl_c_leaves_no_partial_file(unnoise):
    noise = np.random.default_rng(0).standard_normal((1_000_000, 2)).astype(np.float32)
    names, out = [unnoise.write(f"{index}.wav", noise) for index in range(4)], unnoise.folder / "out"
    slow = ["--reference-channel=2", "--method=nlms", "--taps=65536", "--threads=3"]
    with subprocess.Popen([unnoise.program, "cancel", *names, *slow, "--out-dir", out], cwd=unnoise.folder) as child:
        while child.poll() is None and not out.exists():
            time.sleep(0.01)
        time.sleep(0.3)
        child.terminate()
    assert (child.returncode, os.listdir(out)) == (-signal.SIGTERM, [])

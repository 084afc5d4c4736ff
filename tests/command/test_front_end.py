"""What the command promises for every job: usage errors, and outputs that are whole or absent."""

import os
import re

import numpy as np
import pytest


@pytest.fixture
def pair(unnoise):
    rng = np.random.default_rng(0)
    noise = 0.1 * rng.standard_normal(16000)
    return unnoise.write("p.wav", noise + 0.01 * rng.standard_normal(16000)), unnoise.write("r.wav", noise)


def test_version_names_the_instruction_set(unnoise):
    line = unnoise.run("--version").stdout.decode()
    assert re.fullmatch(r"unnoise \d+\.\d+\.\d+ \((generic|sse2|avx2|avx512|neon)\)\n", line)


def test_every_command_has_help_that_fits_a_terminal(unnoise):
    overview = unnoise.run("--help").stdout.decode()
    commands = re.findall(r"^  ([a-z]+(?: [a-z]+)?)  ", overview, re.MULTILINE)
    assert "cancel" in commands
    for command in commands:
        usage, *lines = unnoise.run(*command.split(), "--help").stdout.decode().splitlines()
        assert usage.startswith(f"usage: unnoise {command}")
        assert max(map(len, lines)) <= 80
        assert unnoise.run("help", *command.split()).stdout.decode().startswith(usage)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("clean p.wav", 'no command "clean"'),
        ("refine p.wav", "use refine train or refine apply"),
        ("cancel p.wav r.wav", "needs --output"),
        ("cancel p.wav -o o.wav", "needs a reference"),
        ("cancel p.wav r.wav -o", "-o needs a value"),
        ("cancel p.wav r.wav -o o.wav --fast", "no option --fast"),
        ("cancel p.wav r.wav -o o.wav --threads 0", "threads is 0; use 1 to"),
        ("cancel p.wav r.wav -o o.wav --threads 1.5", "whole number"),
        ("cancel p.wav r.wav -o o.wav --rate 8,5", 'rate is "8,5"'),
        ("cancel p.wav r.wav -o o.wav --method magic", "use auto"),
        ("cancel p.wav r.wav -o o.wav --channel 2", 'no channel "2"'),
        ("cancel p.wav ./p.wav -o o.wav", "the same file"),
        ("cancel p.wav r.wav -o ./r.wav", "would replace the input"),
        ("cancel p.wav r.wav -o o.wav --noise-out ./o.wav", "two outputs"),
    ],
)
def test_bad_usage_is_named_and_writes_nothing(unnoise, pair, arguments, words):
    before = unnoise.read("r.wav")
    assert words in unnoise.run(*arguments.split(), status=2).message
    assert unnoise.files() == sorted(pair)
    assert np.array_equal(unnoise.read("r.wav"), before)


@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_an_input_is_safe_under_another_name(unnoise, pair, link):
    link(unnoise.folder / "p.wav", unnoise.folder / "o.wav")
    assert "would replace" in unnoise.run("cancel", *pair, "-o", "o.wav", status=2).message


@pytest.mark.parametrize("content", [None, b"", b"RIFF\0\1\2\3junk"])
def test_a_bad_input_is_named_and_the_old_output_stays(unnoise, pair, content):
    (unnoise.folder / "o.wav").write_text("old")
    if content is not None:
        (unnoise.folder / "bad.wav").write_bytes(content)
    assert "bad.wav" in unnoise.run("cancel", pair[0], "bad.wav", "-o", "o.wav", status=1).message
    assert (unnoise.folder / "o.wav").read_text() == "old"


def test_a_replaced_output_keeps_its_permissions(unnoise, pair):
    output = unnoise.folder / "o.wav"
    output.touch(mode=0o600)
    unnoise.run("cancel", *pair, "-o", "o.wav")
    assert output.stat().st_mode & 0o777 == 0o600
    assert len(unnoise.read("o.wav")) == 16000


def test_json_holds_the_verdict_and_quiet_hides_it(unnoise, pair):
    facts = unnoise.facts("cancel", *pair, "-o", "o.wav")
    assert unnoise.run("cancel", *pair, "-o", "o.wav").message == facts["verdict"] + "\n"
    assert unnoise.run("cancel", *pair, "-o", "o.wav", "--quiet").message == ""
    drop = 10 * np.log10(unnoise.read("p.wav").var() / unnoise.read("o.wav").var())
    assert facts["removed_db"] == pytest.approx(drop, abs=1e-6)

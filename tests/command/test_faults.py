"""Every command, when the machine lets it down: a clear error, and nothing lost or left behind."""

import itertools
import os
import resource
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from conftest import PROGRAM, Command
from signals import pink, through, voice

FAILING = Path(PROGRAM).parent / "tests/unnoise_failing"
COMMANDS = [
    "cancel p.wav r.wav -o out.wav --noise-out noise.flac",
    "cancel two.wav --reference-channel 2 --stream --lowpass 1000 --suppress -o out.wav",
    "cancel p.wav slow.wav --method nlms --save-weights new.json -o out.wav --report page.html",
    "cancel p.wav r.wav --method rls --taps 4 -o out.npy",
    "cancel p.wav r.wav --method wiener -o out.csv",
    "cancel two.edf --reference-channel 2 --method lms --load-weights weights.json -o out.edf",
    "dehum hum.wav -o out.wav",
    "dehum hum.wav --stream -o out.wav",
    "enhance p.wav --keep tones -o out.wav",
    "suppress p.wav -o out.wav",
    "project short.csv -o out.csv",
    "project short.csv --embedding 8 --norm l1 --combine median -o out.csv",
    "separate two.wav --method newton --mixing-out mixing.csv -o out.wav",
    "separate two.wav --method iva -o out.wav",
    "separate two.hea --method fastica --remove 1 -o out.hea",
    "refine train two.wav bent.wav --generations 2 --population 8 -o out.json",
    "refine apply two.wav --model model.json -o out.wav",
    "anc r.wav --primary-path far.csv --secondary-path near.csv --taps 16 -o out.wav",
    "identify p.wav r.wav --taps 8 -o out.csv",
    "score p.wav r.wav",
    "info two.edf",
    "convert two.npy --rate 8000 -o out.bdf",
    "convert two.ogg -o out.caf",
]
WRITERS = [command for command in COMMANDS if " -o " in command]
OUTPUT_NAMES = ["out", "noise", "new", "page", "mixing"]
FORMATS = ["wav", "rf64", "w64", "aiff", "caf", "au", "flac", "ogg", "opus", "mp3", "raw", "npy", "edf", "hea", "csv"]
needs_the_failing_copy = pytest.mark.skipif(not FAILING.exists(), reason="it is built on Linux only")


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    made = Command(tmp_path_factory.mktemp("inputs"))
    rng = np.random.default_rng(0)
    noise = 0.1 * pink(rng, 4000)
    primary = 0.1 * voice(rng, 4000) + through([0.5, 0.3], noise)
    for name, samples in ("p", primary), ("r", noise), ("two", np.c_[primary, noise]):
        made.write(f"{name}.wav", samples)
    made.write("bent.wav", np.tanh(5 * np.c_[primary, noise]))
    made.write("slow.wav", noise[::2], 4000)
    made.write("hum.wav", primary + np.sin(np.arange(4000) * 2 * np.pi / 10), 500)
    np.savetxt(made.folder / "short.csv", np.sin(np.arange(600) / 5) + noise[:600])
    np.savetxt(made.folder / "far.csv", [0, 0, 0, 1, 0.5])
    np.savetxt(made.folder / "near.csv", [0, 1, 0.2])
    for extension in "edf", "hea", "npy", "ogg":
        made.run("convert", "two.wav", "-o", f"two.{extension}")
    made.run("refine", "train", "two.wav", "bent.wav", "--generations", 2, "-o", "model.json")
    made.run("cancel", "p.wav", "r.wav", "--method", "lms", "--save-weights", "weights.json", "-o", "unused.wav")
    return {path.name: path.read_bytes() for path in made.folder.iterdir()}


def furnish(folder, inputs, command):
    """Lays out the inputs and an earlier output. Returns what must be there after a failure."""
    outputs = [word for word in command.split() if word.split(".")[0] in OUTPUT_NAMES]
    earlier = dict.fromkeys(outputs + ["out.dat"] * ("out.hea" in outputs), b"earlier")
    folder.mkdir(exist_ok=True)
    for name, content in (inputs | earlier).items():
        (folder / name).write_bytes(content)
    return inputs | earlier


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@needs_the_failing_copy
@pytest.mark.parametrize("command", COMMANDS)
def test_a_failed_allocation_at_each_site(tmp_path, inputs, command):
    def fail_at(site):
        folder = tmp_path / str(site)
        before = furnish(folder, {name: inputs[name] for name in inputs if name.split(".")[0] in command}, command)
        environment = os.environ | {"UNNOISE_FAIL_SITE": str(site)}
        arguments = [FAILING, *command.split(), "--threads", "1"]
        done = subprocess.run(arguments, cwd=folder, env=environment, capture_output=True, text=True, check=False)
        if "[allocation failed]" not in done.stderr:
            assert done.returncode == 0, done.stderr
            return False
        assert done.returncode == 1, (site, done.stderr)
        assert "unnoise: out of memory" in done.stderr, (site, done.stderr)
        assert contents(folder) == before, site
        return True

    with ThreadPoolExecutor(2) as pool:
        first = 1
        while all(list(pool.map(fail_at, range(first, first + 4)))):
            first += 4
    assert first > 4


@pytest.mark.parametrize("command", WRITERS)
def test_a_full_disk(unnoise, inputs, command):
    before = furnish(unnoise.folder, inputs, command)
    done = unnoise.run(
        *command.split(), status=1, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (200, 200))
    )
    assert "too large" in done.message
    assert contents(unnoise.folder) == before


@pytest.mark.parametrize("extension", FORMATS)
def test_a_disk_that_fills_at_any_point_up_to_the_last_byte(unnoise, inputs, extension):
    command = f"convert p.wav -o out.{extension}"
    before = furnish(unnoise.folder, inputs, command)
    unnoise.run(*command.split())
    size = max(path.stat().st_size for path in unnoise.folder.glob("out.*"))
    furnish(unnoise.folder, inputs, command)
    for room in 20, size // 2, size - 1:
        limit = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (room, room))
        assert "too large" in unnoise.run(*command.split(), status=1, preexec_fn=limit).message
        assert contents(unnoise.folder) == before


@needs_the_failing_copy
@pytest.mark.parametrize("command", WRITERS)
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_a_kill_in_the_middle_of_each_write(unnoise, inputs, command, number):
    before = furnish(unnoise.folder, inputs, command)
    for write in itertools.count(1):
        done = subprocess.run(
            [FAILING, *command.split(), "--threads", "1", "-q"],
            cwd=unnoise.folder,
            env=os.environ | {"UNNOISE_FATAL_WRITE": str(write), "UNNOISE_FATAL_SIGNAL": str(number.value)},
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            check=False,
        )
        if done.returncode == 0:
            break
        assert done.returncode == -number
        assert contents(unnoise.folder) == before, write
    assert write > 1
    assert b"earlier" not in contents(unnoise.folder).values()


@pytest.mark.parametrize("command", [c for c in WRITERS if "out.hea" not in c])
def test_a_closed_pipe(unnoise, inputs, command):
    before = furnish(unnoise.folder, inputs, command)
    reader, writer = os.pipe()
    os.close(reader)
    arguments = ["-" if word.startswith("out.") else word for word in command.split()]
    done = subprocess.run([PROGRAM, *arguments], cwd=unnoise.folder, stdout=writer, stderr=subprocess.PIPE, check=False)
    os.close(writer)
    assert done.returncode == 1
    assert b"Broken pipe" in done.stderr
    assert contents(unnoise.folder) == before


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_kill_while_it_waits_for_a_pipe(unnoise, number):
    unnoise.write("in.wav", np.random.default_rng(0).integers(-999, 999, (200_000, 2), np.int16))
    (unnoise.folder / "out.wav").write_text("earlier")
    before = contents(unnoise.folder)
    command = [PROGRAM, "cancel", "-", "--reference-channel", "2", "--stream", "-o", "out.wav"]
    with subprocess.Popen(
        command,
        cwd=unnoise.folder,
        stdin=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as running:
        running.stdin.write(before["in.wav"][:-1000])  # far more than a pipe holds, so most has been written
        running.stdin.flush()
        time.sleep(0.05)
        running.send_signal(number)
        assert running.wait() == -number
    if number != signal.SIGKILL or os.uname().sysname == "Linux":
        assert contents(unnoise.folder) == before

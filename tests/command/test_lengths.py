"""Each job, when its input comes in pieces or goes on for long."""

import subprocess
import sys

import numpy as np
import pytest
from modes import JOBS, clean, recording

PATHS = "--primary-path far.csv --secondary-path near.csv --method nlms --taps 8"
PEAK_KIB = "import resource as r, subprocess as s, sys; s.check_call(sys.argv[1:]); print(r.getrusage(-1)[2])"


@pytest.mark.parametrize(
    "job",
    [
        *(job for job in JOBS if "--stream" in job),
        "cancel --stream --suppress --lowpass 3000",
        "cancel --stream --method rls",
        "enhance",
    ],
)
def test_a_pipe_in_pieces_gives_the_bits_of_a_file(unnoise, job):
    options = ["--reference-channel", "2"] if job.startswith("cancel") else []
    whole, _ = clean(unnoise, job, [np.column_stack(recording(job)).astype(np.float32)], *options)
    content = (unnoise.folder / "in0.wav").read_bytes()
    command = [unnoise.program, *job.split(), "-", *options, "-q", "-o", "piped.wav"]
    for size in 7, 161:  # Neither holds whole samples.
        with subprocess.Popen(command, cwd=unnoise.folder, stdin=subprocess.PIPE, bufsize=0) as running:
            for start in range(0, len(content), size):
                running.stdin.write(content[start : start + size])
        assert running.returncode == 0
        assert unnoise.read("piped.wav").tobytes() == whole.tobytes()


@pytest.mark.parametrize(
    "job",
    [
        "cancel --reference-channel 2",
        "cancel --reference-channel 2 --stream",
        "cancel --reference-channel 2 --method nlms --suppress --lowpass 20",
        "cancel --reference-channel 2 --method wiener",
        "dehum --stream",
        "suppress",
        "suppress --stream",
        "enhance",
        "separate --method fastica --learn-from 10000",
        f"anc --channel 1 {PATHS}",
        "convert",
    ],
)
def test_memory_does_not_grow_with_the_length(unnoise, job):
    np.savetxt(unnoise.folder / "far.csv", [0, 0, 1, 0.5])
    np.savetxt(unnoise.folder / "near.csv", [0, 1, 0.2])

    def peak_kib(length):
        noise = np.random.default_rng(0).integers(-999, 999, (length, 2), np.int16)
        noise[:, 1] *= not job.startswith("cancel")  # A silent reference is quick.
        name = unnoise.write("in.wav", noise, 100 if job.startswith("cancel") else 1000)
        command = [sys.executable, "-c", PEAK_KIB, unnoise.program, *job.split(), name, "--threads", "1"]
        environment = {"ASAN_OPTIONS": "quarantine_size_mb=0"}
        return int(subprocess.check_output([*command, "-o", "out.wav"], cwd=unnoise.folder, env=environment))

    assert peak_kib(700_000) < peak_kib(100_000) + 3000

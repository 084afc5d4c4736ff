"""Runs the built command, which the variable UNNOISE names, in a folder of each test's own."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from scipy.io import wavfile

PROGRAM = str(Path(os.environ.get("UNNOISE", Path(__file__).parents[2] / "build/unnoise")).resolve())


class Command:
    program = PROGRAM

    def __init__(self, folder):
        self.folder = folder

    def run(self, *arguments, status=0, **options):
        done = subprocess.run(
            [PROGRAM, *map(str, arguments)], cwd=self.folder, capture_output=True, check=False, **options
        )
        done.message = done.stderr.decode(errors="replace")
        assert done.returncode == status, done.message
        return done

    def facts(self, *arguments):
        return json.loads(self.run(*arguments, "--json").stdout)

    def write(self, name, samples, rate=8000):
        wavfile.write(self.folder / name, rate, np.ascontiguousarray(samples))
        return name

    def read(self, name):
        return wavfile.read(self.folder / name)[1]

    def clean(self, job, inputs, *options, rate=8000):
        """Runs a job on arrays. Returns its output and its facts."""
        names = [self.write(f"in{i}.wav", samples, rate) for i, samples in enumerate(inputs)]
        facts = self.facts(job, *names, *options, "-o", "out.wav")
        return self.read("out.wav"), facts

    def files(self):
        return sorted(path.name for path in self.folder.iterdir())


@pytest.fixture
def unnoise(tmp_path):
    return Command(tmp_path)


def pytest_configure(config):
    config.addinivalue_line("filterwarnings", "ignore::scipy.io.wavfile.WavFileWarning")

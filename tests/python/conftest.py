"""The package comes from PYTHONPATH, and the command that it is held to from the variable UNNOISE."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

PROGRAM = Path(os.environ.get("UNNOISE", Path(__file__).parents[2] / "build/unnoise")).resolve()


@pytest.fixture
def command(tmp_path, monkeypatch):
    """Runs the command in the test's own folder, and gives its facts."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        done = subprocess.run([PROGRAM, *map(str, arguments), "--json"], capture_output=True, check=True)
        return json.loads(done.stdout)

    return run


@pytest.fixture
def scene():
    """The wanted signal, the primary and the reference: four seconds at 8 kHz."""
    random, time = np.random.default_rng(5), np.arange(32000) / 8000
    wanted = 0.03 * random.laplace(size=len(time)) * np.sin(2 * np.pi * time).clip(0)
    reference = 0.1 * random.standard_normal(len(time)) + 0.1 * np.sin(2 * np.pi * 50 * time)
    return wanted, wanted + np.convolve(reference, [0, 0.7, -0.3, 0.1])[: len(time)], reference

"""The installed plugin in real hosts. The variable PREFIX names the installation."""

import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy.io import wavfile

PREFIX = Path(os.environ["PREFIX"])
PLUGIN = PREFIX / "lib/ladspa/unnoise.so"
RATE, FRAMES = 16000, 8 * 16000
RANDOM, TIME = np.random.default_rng(3), np.arange(FRAMES) / RATE
NOISE = 0.03 * RANDOM.standard_normal(FRAMES)
WANTED = 0.15 * np.sin(2 * np.pi * np.cumsum(700 + 200 * np.sin(9 * TIME)) / RATE) * np.sin(5 * TIME).clip(0) ** 2
SCENES = {
    "cancel": np.stack([WANTED + np.convolve(NOISE, [0, 0, 2, -1])[:FRAMES], NOISE], axis=1),
    "suppress": WANTED + NOISE,
    "dehum": WANTED + 0.1 * np.sin(2 * np.pi * 50 * TIME) + NOISE / 100,
}


@pytest.fixture(params=SCENES)
def label(request, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    wavfile.write("in.wav", RATE, SCENES[request.param].astype(np.float32))
    return request.param


def run(*arguments, **options):
    return subprocess.run(arguments, check=True, capture_output=True, text=True, **options).stdout


def ffmpeg(label):
    chain = f"ladspa=file={PLUGIN}:plugin={label}:latency=1"
    return ["ffmpeg", "-nostdin", "-i", "in.wav", "-af", f"{chain},pan=mono|c0=c0", "-c:a", "pcm_f32le", "out.wav"]


@pytest.mark.filterwarnings("ignore::scipy.io.wavfile.WavFileWarning")
def test_ffmpeg_cleans_as_the_command_does_and_takes_the_latency_out(label):
    run(*ffmpeg(label))
    channels = ["--reference-channel", "2"] if label == "cancel" else []
    run(PREFIX / "bin/unnoise", label, "in.wav", *channels, "--stream", "-o", "command.wav")
    cleaned, expected = wavfile.read("out.wav")[1], wavfile.read("command.wav")[1]
    assert len(cleaned) == FRAMES
    end = FRAMES - RATE // 10  # A host flushes with silence, and the command with gaps.
    assert_array_equal(cleaned[:end], expected[:end])
    before, after = (
        (each - WANTED)[FRAMES // 2 :].std() for each in (SCENES[label].reshape(FRAMES, -1)[:, 0], cleaned)
    )
    print(f"{label}: {20 * np.log10(before / after):.1f} dB less noise")
    assert after < before / 3


def test_sox_gives_the_cleaned_sound_on_every_channel(label):
    run("sox", "in.wav", "out.wav", "ladspa", PLUGIN, label)
    cleaned = wavfile.read("out.wav")[1].reshape(FRAMES, -1)
    assert_array_equal(cleaned[:, 0], cleaned[:, -1])
    assert cleaned[FRAMES // 2 :].std() == pytest.approx(WANTED[FRAMES // 2 :].std(), rel=0.1)


def test_running_never_allocates(label):
    run("cc", "-o", "host", Path(__file__).with_name("counting_host.c"), "-rdynamic", "-ldl")
    made, running = map(int, run("./host", PLUGIN, label).split())
    assert (made > 0, running) == (True, 0)


def test_only_the_entry_point_is_exported():
    assert run("nm", "-D", "--defined-only", "--format=just-symbols", PLUGIN).split() == ["ladspa_descriptor"]

"""The jobs that clean a recording, in each of their modes, and input that gives them work."""

import numpy as np
from signals import pink, through, voice

RATE = 8000
DEFAULT_CANCEL = ["cancel", "cancel --stream", "cancel --suppress", "cancel --lowpass 3000"]
TEXTBOOK = [
    *(f"cancel --method {method}" for method in ("adaline", "lms", "nlms", "apa", "rls", "wiener")),
    "cancel --method nlms --stream",
    "cancel --method nlms --suppress",
    "cancel --method nlms --lowpass 3000",
]
CANCEL = [*DEFAULT_CANCEL, *TEXTBOOK]
KEEP_OFFSETS = [
    *DEFAULT_CANCEL,
    "dehum",
    "dehum --stream",
    "suppress",
    "suppress --stream",
    "project",
    "project --embedding 8",
]
JOBS = [*KEEP_OFFSETS, *TEXTBOOK, "enhance --keep broadband", "enhance --keep tones"]


def recording(job, length=None):
    """Something that the job has work to do on, and a reference if it takes one."""
    length = (3000 if job.startswith("project") else 3 * RATE) if length is None else length
    rng = np.random.default_rng(0)
    time, noise = np.arange(max(length, 500)) / RATE, pink(rng, max(length, 500))
    if job.startswith("project"):
        signals = [np.sin(900 * time) + 0.2 * rng.standard_normal(len(time))]
    elif job.startswith("cancel"):
        signals = [voice(rng, len(time)) + through([0.6, 0.3], noise), noise]
    else:
        signals = [voice(rng, len(time)) + 0.1 * noise + job.startswith(("de", "en")) * np.sin(100 * np.pi * time)]
    return [signal[:length] for signal in signals]


def clean(unnoise, job, signals, *options, **keywords):
    name, *flags = job.split()
    return unnoise.clean(name, signals, *flags, *options, **keywords)

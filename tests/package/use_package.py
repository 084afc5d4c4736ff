"""Runs the main job from an installed package and from its command. Its types are checked too."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import unnoise

assert Path(unnoise.__file__).is_relative_to(sys.prefix)
random = np.random.default_rng(0)
reference, wanted = random.standard_normal(16000), 0.1 * random.standard_normal(16000)
primary = wanted + np.convolve(reference, [0, 0.5, -0.2])[:16000]
result = unnoise.cancel(primary, reference, rate=8000)
assert np.std(result.cleaned - wanted) < 0.02

np.save("primary.npy", primary)
np.save("reference.npy", reference)
arguments = ["cancel", "primary.npy", "reference.npy", "--rate", "8000", "-o", "cleaned.npy"]
subprocess.run([Path(sys.prefix, "bin/unnoise"), *arguments], check=True)
assert np.array_equal(np.load("cleaned.npy"), result.cleaned)


def mistakes() -> None:
    """mypy fails if it finds nothing to ignore."""
    unnoise.cancel(primary, reference, method="nmls")  # type: ignore[arg-type]
    unnoise.cancel(primary, reference, tabs=8)  # type: ignore[call-arg]
    unnoise.Suppressor()  # type: ignore[call-arg]
    print(result.sources)  # type: ignore[attr-defined]

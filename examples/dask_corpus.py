"""Cleans a folder of recordings on a Dask cluster. For a real one, give Client its scheduler's address."""

import sys
import tempfile
from pathlib import Path

import numpy as np
import unnoise
from dask.distributed import Client, LocalCluster


def simulate(folder: Path, count: int) -> None:
    random = np.random.default_rng(0)
    for number in range(count):
        noise = 0.1 * random.standard_normal(16000)
        primary = 0.02 * np.sin(0.2 * np.arange(16000)) + np.convolve(noise, [0, 0.6, -0.3])[:16000]
        unnoise.convert(primary, rate=8000, output=folder / f"{number}-primary.wav")
        unnoise.convert(noise, rate=8000, output=folder / f"{number}-reference.wav")


def clean(client: Client, folder: Path) -> bool:
    primaries = sorted(folder.glob("*-primary.wav"))
    pairs = [(path, path.with_name(path.name.replace("primary", "reference"))) for path in primaries]
    results = unnoise.map_job(client, unnoise.cancel, pairs, [folder / "cleaned" / path.name for path in primaries])
    for path, result in zip(primaries, results, strict=True):
        print(f"{path.name}: {str(result).splitlines()[0]}")
    return not any(isinstance(result, unnoise.Error) for result in results)


if __name__ == "__main__":
    cluster = LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)
    with tempfile.TemporaryDirectory() as name, cluster, Client(cluster) as client:
        simulate(Path(name), 8)
        sys.exit(0 if clean(client, Path(name)) else 1)

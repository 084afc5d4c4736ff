"""map_job on a cluster of two worker processes."""

import os
import signal
import threading

import numpy as np
import pytest
import unnoise
from dask.distributed import Client, LocalCluster
from numpy.testing import assert_array_equal

NOISE = np.random.default_rng(0).standard_normal((2, 200 * 3000))


@pytest.fixture(scope="module")
def client():
    cluster = LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)
    with cluster, Client(cluster) as client:
        yield client


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    """200 pairs of files, and what one process makes of each."""
    folder, pairs, expected = tmp_path_factory.mktemp("corpus"), [], []
    for index in range(200):
        reference, wanted = 0.1 * NOISE[:, index * 3000 : (index + 1) * 3000]
        pairs.append((folder / f"p{index}.wav", folder / f"r{index}.wav"))
        unnoise.convert(0.1 * wanted + np.roll(reference, 2), rate=8000, output=pairs[-1][0])
        unnoise.convert(reference, rate=8000, output=pairs[-1][1])
        result = unnoise.cancel(*pairs[-1], output=folder / "alone.wav")
        expected.append((result.facts, (folder / "alone.wav").read_bytes()))
    return pairs, expected


@pytest.mark.parametrize("loses_a_worker", [False, True])
def test_a_cluster_gives_what_one_process_gives(client, corpus, tmp_path, loses_a_worker):
    pairs, expected = corpus
    outputs, mark = [tmp_path / "new" / pair[0].name for pair in pairs], tmp_path / "ended"

    def cancel_or_end_this_worker(primary, reference, **options):
        if primary.endswith("p100.wav") and not mark.exists():
            mark.touch()
            threading.Timer(0.001, os.kill, (os.getpid(), signal.SIGKILL)).start()
            while True:
                unnoise.cancel(primary, reference, **options)
        return unnoise.cancel(primary, reference, **options)

    results = unnoise.map_job(client, cancel_or_end_this_worker if loses_a_worker else unnoise.cancel, pairs, outputs)
    assert [(result.facts, path.read_bytes()) for result, path in zip(results, outputs, strict=True)] == expected
    assert mark.exists() == loses_a_worker


def test_a_bad_input_fails_alone(client):
    bad, good = unnoise.map_job(client, unnoise.suppress, ["none.wav", NOISE[0]], rate=8000)
    assert isinstance(bad, unnoise.FileError)
    assert_array_equal(good.cleaned, unnoise.suppress(NOISE[0], rate=8000).cleaned)


@pytest.mark.parametrize(
    ("outputs", "options"), [(["b.wav", "c.wav"], {}), (["c.wav", "./c.wav"], {}), (None, {"noise_out": "n.wav"})]
)
def test_no_run_writes_over_anothers_file(client, outputs, options):
    with pytest.raises(unnoise.UsageError, match=r"would replace|every run"):
        unnoise.map_job(client, unnoise.dehum, ["a.wav", "b.wav"], outputs, **options)

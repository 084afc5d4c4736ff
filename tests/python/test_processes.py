"""Threads, Ctrl-C and fork."""

import _thread
import multiprocessing
import signal
import threading
import time
from pathlib import Path

import numpy as np
import pytest
import unnoise
from numpy.testing import assert_array_equal

NOISE = np.random.default_rng(0).standard_normal((2, 4_000_000))


@pytest.mark.parametrize(
    "work",
    [
        lambda: unnoise.cancel(*NOISE, method="nlms", taps=60000, output="out.npy"),
        lambda: unnoise.Filter(taps=30000).process(*NOISE),
    ],
)
def test_another_thread_runs_meanwhile_and_ctrl_c_stops_the_work(command, work):
    timer = threading.Timer(0.2, _thread.interrupt_main)
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    used = time.process_time()
    timer.start()
    with pytest.raises(KeyboardInterrupt):
        work()
    signal.signal(signal.SIGINT, handler)
    assert time.process_time() - used < 5  # The whole takes some ten times that.
    assert not list(Path().iterdir())


def clean(primary, reference):
    return unnoise.cancel(primary, reference, rate=8000, threads=2).cleaned


def test_works_after_fork(scene):
    before = clean(*scene[1:])
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert_array_equal(pool.apply_async(clean, scene[1:]).get(60), before)

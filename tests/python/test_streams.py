"""The streaming classes."""

import numpy as np
import pytest
import unnoise
from numpy.testing import assert_allclose, assert_array_equal

KINDS = [
    (unnoise.Filter, {"taps": 8}, 2),
    (unnoise.Filter, {"method": "rls", "taps": 8, "bits": 32}, 2),
    (unnoise.Canceller, {"rate": 8000}, 2),
    (unnoise.Suppressor, {"rate": 8000}, 1),
    (unnoise.Dehummer, {"rate": 8000}, 1),
    (unnoise.Enhancer, {"rate": 8000}, 1),
]


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize(("kind", "options", "count"), KINDS)
def test_blocks_channels_and_reset_change_nothing(scene, dtype, kind, options, count):
    primary, *others = (np.tile(signal, 3).astype(dtype) for signal in scene[1 : 1 + count])
    stream = kind(**options)
    whole = stream.process(primary, *others)
    assert whole.dtype == dtype
    assert whole[-8000:].std() < 0.95 * primary.std()
    stream.reset()
    pieces = zip(*(np.split(signal, [0, 1, 8, 168, 70000]) for signal in (primary, *others)), strict=True)
    assert_array_equal(np.concatenate([stream.process(*piece) for piece in pieces]), whole)
    both = kind(**options, channels=2).process(np.stack([0 * primary, primary], axis=1), *others)
    assert_array_equal(both[:, 1], whole)


@pytest.mark.parametrize(("kind", "job", "count"), [("Canceller", "cancel", 2), ("Suppressor", "suppress", 1)])
def test_a_stream_is_the_job_late_by_its_latency(scene, kind, job, count):
    inputs, stream = scene[1 : 1 + count], getattr(unnoise, kind)(rate=8000)
    late = stream.process(*(np.r_[signal, np.full(stream.latency, np.nan)] for signal in inputs))
    assert_array_equal(late[stream.latency :], getattr(unnoise, job)(*inputs, rate=8000, stream=True).cleaned)


def test_the_filter_follows_the_textbook_on_two_references():
    random = np.random.default_rng(2)
    primary, references = random.standard_normal(300), random.standard_normal((300, 2))
    weights, expected, padded = np.zeros(6), [], np.vstack([np.zeros((2, 2)), references])
    for n, sample in enumerate(primary):
        taps = padded[n : n + 3][::-1].T.ravel()
        expected.append(sample - weights @ taps)
        weights += 0.5 * expected[-1] * taps / (taps @ taps + 0.001)
    stream = unnoise.Filter(taps=3, references=2, step=0.5, epsilon=0.001)
    assert_allclose(stream.process(primary, references), expected, atol=1e-10)
    assert_allclose(stream.weights, weights, atol=1e-10)


def test_weights_can_be_set_and_single_samples_fed():
    stream = unnoise.Filter(taps=2, step=0)
    stream.weights = [1, 0.5]
    assert [stream.process(5, x).item() for x in (2, 0, 0)] == [3, 4, 5]
    with pytest.raises(unnoise.UsageError, match="2 weights, not 3"):
        stream.weights = [1, 2, 3]


def test_mistakes_get_a_message(scene):
    with pytest.raises(unnoise.UsageError, match="taps is 0; use 1 to 65536"):
        unnoise.Filter(taps=0)
    with pytest.raises(unnoise.UsageError, match="rate is -1"):
        unnoise.Suppressor(rate=-1)
    with pytest.raises(unnoise.UsageError, match="9 frames, but the reference 8"):
        unnoise.Filter().process(np.ones(9), np.ones(8))
    with pytest.raises(unnoise.UsageError, match="transposed"):
        unnoise.Dehummer(rate=500, channels=2).process(np.ones((2, 9)))
    with pytest.raises(unnoise.DivergedError, match="step"):
        unnoise.Filter(method="lms", step=50).process(*scene[1:])

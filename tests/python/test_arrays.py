"""Arrays of every type and layout give the same samples."""

import tracemalloc

import numpy as np
import pytest
import unnoise
from numpy.testing import assert_array_equal

TABLE = np.random.default_rng(0).integers(0, 100, (1500, 3))


@pytest.mark.parametrize("dtype", [*"bhilqBHILQefdg?O", ">f4", ">f8", ">i2"])
def test_any_type(dtype):
    samples = unnoise.convert(TABLE.astype(dtype)).samples
    assert_array_equal(samples, TABLE.astype(dtype).astype(float))
    assert samples.dtype == (np.float32 if dtype in ("e", "f", ">f4") else np.float64)
    assert samples.flags.writeable


def unaligned(array):
    return np.frombuffer(b"\0" + array.tobytes(), array.dtype, offset=1).reshape(array.shape)


@pytest.mark.parametrize(
    "lay_out",
    [
        np.asfortranarray,
        unaligned,
        np.ndarray.tolist,
        lambda a: a[::-2, ::-1],
        lambda a: a[:, 1],
        lambda a: a[:, :1],
        lambda a: a[:1, 0],
        lambda a: a[:0],
        lambda a: np.broadcast_to(a[0], (2000, 3)),
        lambda a: np.tile(a, 22),
    ],
)
def test_any_layout(lay_out):
    array = lay_out(TABLE.astype(float))
    assert_array_equal(unnoise.convert(array).samples, np.array(array), strict=True)


def test_an_input_is_read_where_it_lies():
    array = np.zeros((200_000, 4), np.int16)[::2, ::2]
    tracemalloc.start()
    unnoise.info(array)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < array.nbytes / 4


def test_channels_first_needs_saying(scene):
    _, primary, reference = scene
    both, options = np.stack([primary, 2 * primary]), {"method": "nlms", "taps": 4}
    with pytest.raises(unnoise.UsageError, match=r"primary looks transposed.*\(2, 32000\)"):
        unnoise.cancel(both, reference, **options)
    turned = unnoise.cancel(both, reference, axes="channels-first", **options).cleaned
    assert_array_equal(turned.T, unnoise.cancel(both.T, reference, **options).cleaned)
    assert unnoise.convert(np.ones((2, 5)), axes="frames-first").samples.shape == (2, 5)


def test_gaps_and_masks_stay_gaps(scene):
    _, primary, reference = scene
    gaps = np.arange(len(primary)) % 1000 == 7
    for signal in (np.where(gaps, np.nan, primary), np.ma.masked_array(primary, gaps)):
        assert_array_equal(np.isnan(unnoise.cancel(signal, reference, rate=8000).cleaned), gaps)


def test_channels_count_from_one(scene):
    _, primary, reference = scene
    table = np.stack([primary, reference, primary], axis=1)
    cleaned = unnoise.cancel(table, reference_channel=2, channel=[3], rate=8000).cleaned
    assert_array_equal(cleaned[:, :2], table[:, :2])
    assert cleaned[:, 2].std() < primary.std() / 2


@pytest.mark.parametrize(
    ("array", "message"),
    [
        (np.ones(9, complex), "use real numbers"),
        (np.array(["1"]), "use real numbers"),
        (np.ones((9, 2, 2)), "frames by channels"),
        (3.0, "frames by channels"),
        (None, "frames by channels"),
        (np.ones((9, 0)), "no signal"),
        (np.ones((1026, 1025)), "1025 channels"),
    ],
)
def test_unfit_arrays_get_a_message(array, message):
    with pytest.raises((TypeError, ValueError), match=message):
        unnoise.suppress(array, rate=8000)


@pytest.mark.parametrize(("job", "inputs"), [(unnoise.info, 1), (unnoise.convert, 1), (unnoise.score, 2)])
def test_jobs_that_clean_nothing_have_the_channel_limit_too(job, inputs):
    with pytest.raises(unnoise.DataError, match="2000 channels"):
        job(*[np.ones((2001, 2000), np.int8)] * inputs, channel=1900)

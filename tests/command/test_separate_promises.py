"""What separate promises with each method, for the sources and for a recording without one."""

import numpy as np
import pytest
from mixtures import GAINS, gains, laplace, talkers, worst_snr_db
from signals import snr_db

MIXTURE = talkers(2, length=16000) * [2, 1] @ GAINS.T
METHODS = ["fastica", "newton", "iva"]
every_method = pytest.mark.parametrize("method", METHODS)
both_outputs = pytest.mark.parametrize("options", [[], ["--remove", 2]], ids=["sources", "remove"])


def separate(unnoise, x, method, *options):
    return unnoise.clean("separate", [x], "--method", method, *options)


@every_method
@both_outputs
def test_scale_and_offset_do_not_matter(unnoise, method, options):
    plain, _ = separate(unnoise, MIXTURE, method, *options)
    for gain, offset in (1e-6, 0), (32768, 0), (1, 61000):
        moved = separate(unnoise, gain * MIXTURE + offset, method, *options)[0] / gain
        assert snr_db(plain, moved - (offset if options else 0)) > 40


@every_method
@both_outputs
def test_gaps_silence_and_a_click_keep_their_places(unnoise, method, options):
    x = MIXTURE.copy()
    x[:4000], x[9000, 0], x[-3] = 0, np.nan, 30 * GAINS[:, 0]
    y, facts = separate(unnoise, x, method, *options)
    assert np.flatnonzero(np.isnan(y).any(axis=1)).tolist() == [9000]
    assert facts["gaps"] == 1
    assert np.ptp(y[:500], axis=0).max() < 1e-4
    assert np.nanargmax(np.abs(y).sum(axis=1)) == len(x) - 3


@every_method
@pytest.mark.parametrize("fault", ["average reference", "duplicate", "flat"])
def test_a_reduced_rank_is_reported(unnoise, method, fault):
    x = laplace(3) @ gains(3, 3).T
    x[:, 2] = {"average reference": -x[:, 0] - x[:, 1], "duplicate": x[:, 0], "flat": 3.3}[fault]
    y, facts = separate(unnoise, x, method)
    assert (facts["rank"], y.shape[1]) == (2, 2)
    assert np.array_equal(separate(unnoise, x, method, "--remove", "none")[0], x)


@every_method
def test_the_bytes_the_order_and_the_signs_are_fixed_on_any_threads(unnoise, method):
    y, _ = separate(unnoise, MIXTURE, method, "--threads", 1)
    assert separate(unnoise, MIXTURE, method, "--threads", 3, "--seed", 5)[0].tobytes() == y.tobytes()
    assert y[:, 0].std() > y[:, 1].std()
    assert worst_snr_db(talkers(2, length=16000) * [2, 1] * GAINS[0], y) > 10


def test_newton_says_when_it_did_not_converge(unnoise):
    _, facts = separate(unnoise, laplace(5) @ gains(5, 5).T, "newton", "--iterations", 1)
    assert not facts["converged"]
    assert "did not converge" in facts["verdict"]


@every_method
@both_outputs
def test_a_peak_past_full_scale_is_clamped_and_counted(unnoise, method, options):
    x = np.rint(3000 * MIXTURE)
    x[8000] = GAINS @ [45000, -21000] * [1, 0.5]
    codes = np.clip(x, -32768, 32767).astype(np.int16)
    y, facts = separate(unnoise, codes, method, *options)
    unclamped = np.rint(32768 * separate(unnoise, codes, method, *options, "--encoding", "f64")[0])
    assert np.abs(y - np.clip(unclamped, -32768, 32767)).max() <= 1
    assert np.abs(unclamped).max() > 32768
    assert "clamped" in facts["notices"][0]

"""unnoise score, against the formulas written out in NumPy."""

import itertools

import numpy as np
import pytest
from signals import voice

RATE = 8000


def formulas(clean, estimate, noisy=None):
    length = round(0.02 * RATE)
    known = np.isfinite(clean) & np.isfinite(estimate)
    segments = []
    for at in range(0, len(clean), length):
        c, e = (x[at : at + length][known[at : at + length]] for x in (clean, estimate))
        if np.any(c):
            segments.append(np.clip(10 * np.log10(np.sum(c**2) / np.sum((e - c) ** 2)), -10, 35))
    c, e = clean[known], estimate[known]
    c0, e0 = c - c.mean(), e - e.mean()
    target = c0 * (c0 @ e0) / (c0 @ c0)
    scores = {
        "snr_db": 10 * np.log10(np.sum(c**2) / np.sum((e - c) ** 2)),
        "si_sdr_db": 10 * np.log10(np.sum(target**2) / np.sum((e0 - target) ** 2)),
        "segmental_snr_db": np.mean(segments),
        "correlation": np.corrcoef(c, e)[0, 1],
    }
    if noisy is not None:
        scores["noise_reduction_factor"] = np.linalg.norm(noisy - clean) / np.linalg.norm(estimate - clean)
        scores["snr_gain_db"] = 20 * np.log10(scores["noise_reduction_factor"])
    return scores


def score(unnoise, clean, estimate, *options, noisy=None):
    if noisy is not None:
        options = (*options, "--noisy", unnoise.write("noisy.wav", noisy))
    return unnoise.facts("score", unnoise.write("c.wav", clean), unnoise.write("e.wav", estimate), *options)


def assert_agrees(facts, expected):
    assert {key: facts[key] for key in expected} == pytest.approx(expected, rel=1e-7, abs=1e-6)


@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (1e-6, 0), (1e6, 0), (1, 1e6)])
@pytest.mark.parametrize("length", [3, 161, 140001])
def test_scores_follow_the_formulas(unnoise, length, scale, offset):
    rng = np.random.default_rng(length)
    clean = scale * voice(rng, length) + offset
    noise = scale * rng.standard_normal(length)
    estimate, noisy = clean + 0.1 * noise, clean + noise[::-1]
    assert_agrees(score(unnoise, clean, estimate, noisy=noisy), formulas(clean, estimate, noisy))


def test_gaps_and_silent_segments_are_left_out(unnoise):
    rng = np.random.default_rng(1)
    clean = voice(rng, 20000)
    clean[3000:6000] = 0
    estimate = clean + 0.1 * rng.standard_normal(len(clean))
    clean[[0, 7000]] = estimate[9000:9500] = np.nan
    assert_agrees(score(unnoise, clean, estimate), formulas(clean, estimate))


def test_a_wrong_gain_is_forgiven_by_si_sdr_alone(unnoise):
    rng = np.random.default_rng(2)
    clean = voice(rng, 8000)
    estimate = -1e-6 * (clean + 0.01 * rng.standard_normal(len(clean)))
    facts = score(unnoise, clean, estimate)
    assert_agrees(facts, formulas(clean, estimate))
    assert "wrong gain" in facts["verdict"]


@pytest.mark.parametrize(("cleans", "estimates"), [(4, 4), (2, 5), (4, 2)])
def test_channels_are_matched_by_the_best_permutation(unnoise, cleans, estimates):
    rng = np.random.default_rng(3)
    sources = rng.standard_normal((4000, 5))
    mixed = (sources @ (np.eye(5) + 0.2 * rng.standard_normal((5, 5))))[:, [1, 3, 0, 2, 4]]
    clean, estimate = sources[:, :cleans], mixed[:, :estimates]
    pairs = {(c, e): formulas(clean[:, c], estimate[:, e]) for c in range(cleans) for e in range(estimates)}
    count = min(cleans, estimates)
    pairings = (
        list(zip(some, order, strict=True))
        for some in itertools.combinations(range(cleans), count)
        for order in itertools.permutations(range(estimates), count)
    )
    best = max(pairings, key=lambda pairing: sum(pairs[pair]["si_sdr_db"] for pair in pairing))
    facts = score(unnoise, clean, estimate)
    assert [(c["channel"] - 1, c["estimate_channel"] - 1) for c in facts["channels"]] == best
    for channel, pair in zip(facts["channels"], best, strict=True):
        assert_agrees(channel, pairs[pair])
    assert facts["snr_db"] == pytest.approx(np.mean([pairs[pair]["snr_db"] for pair in best]))


def test_the_channels_of_a_panned_voice_keep_their_order(unnoise):
    rng = np.random.default_rng(4)
    clean = np.outer(voice(rng, 8000), np.linspace(1, 0.2, 64))
    facts = score(unnoise, clean, clean + 0.1 * rng.standard_normal(clean.shape))
    assert [channel["estimate_channel"] for channel in facts["channels"]] == list(range(1, 65))


def test_the_noisy_file_may_hold_a_reference_too(unnoise):
    rng = np.random.default_rng(5)
    clean, noise = voice(rng, 8000), rng.standard_normal(8000)
    facts = score(unnoise, clean, clean + noise / 4, noisy=np.c_[noise, clean + noise])
    assert facts["noise_reduction_factor"] == pytest.approx(4)


def test_perfect_and_undefined_scores_are_no_infinity_or_nan(unnoise):
    clean = voice(np.random.default_rng(6), 1000)
    facts = score(unnoise, clean, clean)
    assert (facts["snr_db"], facts["si_sdr_db"], facts["segmental_snr_db"]) == (300, 140, 35)
    facts = score(unnoise, 0 * clean, clean)
    assert facts["snr_db"] is None
    assert "SNR undefined" in facts["verdict"]


def test_a_longer_file_is_named_and_the_scores_go_to_standard_output(unnoise):
    clean = voice(np.random.default_rng(7), 1000)
    names = unnoise.write("c.wav", clean), unnoise.write("e.wav", 0.9 * clean[:900])
    text = unnoise.run("score", *names).stdout.decode()
    assert text.startswith("SNR 20.00 dB")
    assert "c.wav is longer: only its first 900 samples" in text


def test_files_that_cannot_be_compared_are_refused(unnoise):
    unnoise.write("c.wav", np.ones(100))
    fast, empty = unnoise.write("fast.wav", np.ones(100), 16000), unnoise.write("empty.wav", np.ones(0))
    assert "16000 Hz" in unnoise.run("score", "c.wav", fast, status=1).message
    assert "no samples" in unnoise.run("score", "c.wav", empty, status=1).message

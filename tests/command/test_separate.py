import numpy as np
import pytest
from mixtures import GAINS, gains, in_room, laplace, talkers, worst_snr_db
from scipy import signal
from signals import snr_db


def separate(unnoise, x, *options, rate=8000):
    return unnoise.clean("separate", [x], *options, rate=rate)


def verdict(unnoise, *options, status=0):
    """Of another run on the last input."""
    return unnoise.run("separate", "in0.wav", "-o", "again.wav", *options, status=status).message


def textbook_fastica(x, iterations):
    x = (x - x.mean(axis=0)).T
    power, axes = np.linalg.eigh(np.cov(x, bias=True))
    white = (axes / np.sqrt(power)).T[::-1]
    z, w = white @ x, np.eye(len(x))
    for _ in range(iterations):
        g = np.tanh(w @ z)
        u, _, vt = np.linalg.svd(g @ z.T / z.shape[1] - np.mean(1 - g**2, axis=1)[:, None] * w)
        w = u @ vt
    return (np.linalg.inv(w @ white)[0][:, None] * (w @ z)).T


@pytest.mark.parametrize("iterations", [1, 2, 200])
def test_fastica_follows_the_textbook_iteration(unnoise, iterations):
    x = laplace(5, length=5003) @ gains(5, 5).T + 7
    y, facts = separate(unnoise, x, "--method", "fastica", "--iterations", iterations)
    expected = textbook_fastica(x, facts["iterations"])
    if iterations == 200:
        assert worst_snr_db(expected, y) > 60
    else:  # Half-mixed outputs may be too faint in channel 1, and take another's amplitude.
        assert np.abs(np.corrcoef(expected.T, y.T)[:5, 5:]).max(axis=1).min() > 1 - 1e-6
    assert facts["converged"] == (iterations == 200)
    assert ("did not converge" in verdict(unnoise, "--method", "fastica", "--iterations", iterations)) == (
        iterations < 200
    )


def coloured():
    noise = np.random.default_rng(1).standard_normal((3, 20000))
    sources = np.array([signal.lfilter([1], [1, pole], n) for pole, n in zip((-0.9, -0.3, 0.6), noise, strict=True)]).T
    return sources - sources.mean(axis=0)


def waves(*hertz):
    turns = 2 * np.pi * np.arange(32000)[:, None] / 8000 * hertz
    sources = np.c_[np.sin(turns[:, 0]), np.sign(np.sin(turns[:, 1] + 0.3)), signal.sawtooth(turns[:, 2] + 1)]
    return sources - sources.mean(axis=0)


@pytest.mark.parametrize(
    ("sources", "floor"),
    [(talkers(3), 50), (coloured(), 28), (laplace(3), 28), (waves(5, 3, 7), 30), (waves(440, 100, 250), 30)],
    ids=["talkers", "gaussian", "laplace", "slow waves", "waves with common harmonics"],
)
def test_sources_come_loudest_first_as_channel_1_hears_them(unnoise, sources, floor):
    matrix = gains(3, 3)
    y, facts = separate(unnoise, sources @ matrix.T)
    assert worst_snr_db(sources * matrix[0], y) > floor
    assert np.all(np.diff(y.std(axis=0)) < 0)
    assert (facts["method"], facts["sources"], facts["converged"], facts["gaussian_sources"]) == ("newton", 3, True, 0)
    assert facts["source_rms"] == pytest.approx(y.std(axis=0), rel=1e-4)


def test_white_gaussian_sources_are_said_to_be_inseparable(unnoise):
    _, facts = separate(unnoise, np.random.default_rng(0).standard_normal((20000, 2)) @ GAINS.T)
    assert facts["gaussian_sources"] == 2
    assert "cannot be told from each other" in verdict(unnoise)


@pytest.mark.parametrize("length", [500, 5000, 30000])
def test_chance_neither_hides_nor_invents_gaussian_sources(unnoise, length):
    for seed in range(12):
        rng = np.random.default_rng(seed)
        gaussian, other = rng.normal(size=(length, 2)), rng.laplace(size=length)
        assert separate(unnoise, gaussian @ [[1, 0.5], [0.3, 1]])[1]["gaussian_sources"] == 2
        assert separate(unnoise, np.c_[gaussian[:, 0], other] @ GAINS.T)[1]["gaussian_sources"] == 0


@pytest.mark.parametrize("noise", [0, 0.01, 0.1])
@pytest.mark.parametrize("seed", [0, 1])
def test_one_talker_at_spaced_microphones_is_one_source(unnoise, noise, seed):
    voice = talkers(1, seed)[:, 0]
    loudest = 20000 + np.argmax(voice[20000:])  # The recording is cut off there.
    x = np.c_[voice, 0.7 * np.roll(voice, 3)][:loudest] + noise * np.random.default_rng(0).normal(size=(loudest, 2))
    y, facts = separate(unnoise, x)
    assert facts["sources"] == 1
    np.testing.assert_array_equal(y, x[:, 0])


def test_a_quiet_second_talker_counts_though_the_channels_are_coherent(unnoise):
    sources = talkers(2) * [1, 0.1]
    x = np.c_[sources.sum(axis=1), 0.7 * np.roll(sources[:, 0], 3) + np.roll(sources[:, 1], -2)]
    y, _ = separate(unnoise, x)
    assert worst_snr_db(sources, y) > 10


def test_two_talkers_count_though_the_microphones_almost_touch(unnoise):
    sources = talkers(2)
    turns = np.exp(2j * np.pi * np.fft.rfftfreq(len(sources))[:, None] * [-0.1, 0.1])
    second = np.fft.irfft(np.fft.rfft(sources, axis=0) * turns, axis=0).sum(axis=1)
    x = np.c_[sources.sum(axis=1), second] + 1e-4 * np.random.default_rng(0).normal(size=sources.shape)
    assert worst_snr_db(sources, separate(unnoise, x)[0]) > 30


def test_the_amplitude_can_be_that_of_another_channel(unnoise):
    sources = talkers(2)
    y, _ = separate(unnoise, sources @ GAINS.T, "--amplitude-channel", 2)
    assert worst_snr_db(sources * GAINS[1], y) > 50


def test_a_source_that_channel_1_lacks_comes_as_the_best_channel_hears_it(unnoise):
    sources, matrix = talkers(3), np.array([[1, 0.7, 0], [0.4, -1, 0.2], [0.3, 0.5, -0.6]])
    y, facts = separate(unnoise, sources @ matrix.T)
    assert worst_snr_db(sources * [1, 0.7, -0.6], y) > 50
    assert facts["amplitude_channels"] == [1, 1, 3]
    assert "source 3 as in channel 3" in verdict(unnoise)


def test_sensor_noise_and_rounding_are_not_counted(unnoise):
    x = talkers(2) @ gains(5, 2).T
    assert separate(unnoise, x + 0.05 * np.random.default_rng(0).standard_normal(x.shape))[1]["sources"] == 2
    assert separate(unnoise, x, "--sources", 1)[0].ndim == 1
    x = laplace(6) @ gains(6, 6).T
    y, facts = separate(unnoise, np.round(20 * (x - x.mean(axis=1, keepdims=True))).astype(np.int16))
    assert (facts["sources"], y.dtype) == (5, np.int16)


@pytest.mark.parametrize("fault", ["average reference", "duplicate", "flat", "missing"])
def test_reduced_rank_is_reported_and_removing_nothing_returns_the_input(unnoise, fault):
    x = laplace(10) @ gains(10, 10).T + 100
    if fault == "average reference":
        x -= x.mean(axis=1, keepdims=True)
    else:
        x[:, 0] = {"duplicate": x[:, 4], "flat": 3.3, "missing": np.nan}[fault]
    y, facts = separate(unnoise, x)
    assert (facts["rank"], y.shape[1]) == (9, 9)
    assert np.all(y.std(axis=0) > 0)
    assert ("rank 9" if fault in ("average reference", "duplicate") else "Channel 1 is flat") in verdict(unnoise)
    np.testing.assert_array_equal(separate(unnoise, x, "--remove", "none")[0], x)
    assert "10 sources cannot be found in 9" in verdict(unnoise, "--sources", 10, status=1)


def test_the_matrices_make_the_sources_and_the_channels(unnoise):
    x = laplace(3) @ gains(4, 3).T + [5, 6, 7, 8]
    y, facts = separate(unnoise, x, "--mixing-out", "mixing.csv", "--unmixing-out", "unmixing.npy")
    mixing = np.loadtxt(unnoise.folder / "mixing.csv", delimiter=",", skiprows=1)
    np.testing.assert_allclose((x - x.mean(axis=0)) @ np.load(unnoise.folder / "unmixing.npy").T, y, atol=1e-9)
    np.testing.assert_allclose(y @ mixing.T + x.mean(axis=0), x, atol=1e-9)
    np.testing.assert_allclose(facts["mixing"], mixing)
    cleaned, facts = separate(unnoise, x, "--remove", "1,3")
    np.testing.assert_allclose(cleaned, np.outer(y[:, 1], mixing[:, 1]) + x.mean(axis=0), atol=1e-9)
    assert facts["removed_sources"] == [1, 3]
    assert "only 3 were found" in verdict(unnoise, "--remove", "2-4", status=2)
    for bad in ("0", "1.5", "x", "3-1", "99"):
        assert "use numbers of sources" in verdict(unnoise, "--remove", bad, status=2)


def test_a_table_keeps_its_time_column_and_other_channels(unnoise):
    sources = laplace(2)
    table = np.c_[np.arange(len(sources)) / 250, sources @ GAINS.T, sources[::-1, 0]]
    np.savetxt(unnoise.folder / "in.csv", table, "%.6f", ",", header="time,Fp1,Fp2,ECG", comments="")
    unnoise.run("separate", "in.csv", "-o", "out.csv", "--channel", "Fp1,Fp2", "--amplitude-channel", "Fp2")
    assert (unnoise.folder / "out.csv").read_text().startswith("time,source 1,source 2,ECG\n")
    out = np.loadtxt(unnoise.folder / "out.csv", delimiter=",", skiprows=1)
    np.testing.assert_allclose(out[:, [0, 3]], table[:, [0, 3]], atol=1e-6)
    assert worst_snr_db(sources * GAINS[1], out[:, 1:3]) > 28


@pytest.mark.parametrize("scale", [1e-6, 32768, 1e150, [1, 1e-6]])
def test_scaling_the_input_scales_the_output(unnoise, scale):
    x = talkers(2) @ GAINS.T + 1000
    assert worst_snr_db(separate(unnoise, x)[0], separate(unnoise, x * scale)[0] / np.max(scale)) > 60


@pytest.mark.parametrize("method", ["auto", "fastica", "iva"])
@pytest.mark.parametrize("length", [0, 1, 2, 3, 40, 479])
def test_any_length_comes_back_whole(unnoise, method, length):
    x = laplace(2)[:length] @ GAINS.T
    y, facts = separate(unnoise, x, "--method", method)
    y = y.reshape(length, facts["sources"])
    np.testing.assert_allclose(np.diff(y.sum(axis=1)), np.diff(x[:, 0]), atol=1e-3)
    np.testing.assert_array_equal(separate(unnoise, x, "--method", method, "--remove", "none")[0].reshape(x.shape), x)


@pytest.mark.parametrize("kind", ["mono", "twice the same", "constant", "room"])
def test_one_source_comes_back_unharmed(unnoise, kind):
    voice = talkers(1)
    x = (
        0.25
        + {
            "mono": voice,
            "twice the same": voice * [1, -0.5],
            "constant": voice * [0, 0],
            "room": in_room(voice, 3)[1],
        }[kind]
    )
    y, facts = separate(unnoise, x)
    np.testing.assert_array_equal(y, x[:, 0])
    assert facts["sources"] == 1
    assert "nothing to separate" in verdict(unnoise)


def test_a_gap_stays_where_it_was(unnoise):
    sources, matrix = talkers(2) * [2, 1], np.array([[1, 0.6], [-0.5, 0.9], [0.7, 0.2]])
    x = sources @ matrix.T
    x[5000, 0] = x[9000:9600, 2] = np.nan
    y, facts = separate(unnoise, x)
    gaps = np.isnan(x).any(axis=1)
    np.testing.assert_array_equal(np.isnan(y), np.c_[gaps, gaps])
    assert facts["gaps"] == 601
    assert worst_snr_db((sources * matrix[0])[~gaps], y[~gaps]) > 35

    cleaned, _ = separate(unnoise, x, "--remove", 1)
    np.testing.assert_array_equal(np.isnan(cleaned), np.isnan(x))
    np.testing.assert_allclose(cleaned[:, 1], sources[:, 1] * matrix[1, 1], atol=0.02)


@pytest.mark.parametrize("kind", ["instantaneous", "room"])
def test_the_bytes_are_the_same_for_any_threads_and_from_a_pipe(unnoise, kind):
    x = in_room(talkers(2), 2)[1] if kind == "room" else laplace(8, length=70000) @ gains(8, 8).T
    y, _ = separate(unnoise, x, "--threads", 1)
    np.testing.assert_array_equal(separate(unnoise, x, "--threads", 3, "--seed", 5)[0], y)
    unnoise.run("separate", "-", "-o", "piped.wav", input=(unnoise.folder / "in0.wav").read_bytes())
    np.testing.assert_array_equal(unnoise.read("piped.wav"), y)


def test_a_long_recording_is_learnt_from_stretches_all_over_it(unnoise):
    sources = laplace(2, length=200000)
    sources[:150000, 1] = 0
    y, facts = separate(unnoise, sources @ GAINS.T, "--learn-from", 32000)
    assert 16000 <= facts["learnt_frames"] <= 32000
    assert worst_snr_db(sources * GAINS[0], y) > 28


def test_64_channels(unnoise):
    sources, matrix = laplace(64, length=20000), np.random.default_rng(0).standard_normal((64, 64))
    y, facts = separate(unnoise, sources @ matrix.T, rate=250)
    assert facts["sources"] == 64
    assert np.abs(np.corrcoef(sources.T, y.T)[:64, 64:]).max(axis=1).min() > 0.99


@pytest.mark.parametrize("microphones", [2, 4])
def test_a_room_is_noticed_and_separated(unnoise, microphones):
    images, x = in_room(talkers(2, length=80000), microphones)
    x[30000, 1] = np.nan
    y, facts = separate(unnoise, x)
    assert (facts["method"], facts["room"], facts["sources"], facts["gaps"]) == ("iva", True, 2, 1)
    y, heard = np.delete(y, 30000, axis=0), np.delete(images[:, :, 0].T, 30000, axis=0)
    assert worst_snr_db(heard, y) > 15
    assert facts["source_rms"] == pytest.approx(y.std(axis=0), rel=0.1)
    second = np.argmax(y[:, 1] @ heard)
    assert snr_db(images[second], np.nan_to_num(separate(unnoise, x, "--remove", 1)[0])) > 15
    assert "not instantaneous" in verdict(unnoise, "--method", "fastica")
    assert "no one matrix" in verdict(unnoise, "--mixing-out", "mixing.csv", status=1)


@pytest.mark.parametrize("samples", [0.1, 0.5])
def test_opposite_delays_do_not_hide_each_other(unnoise, samples):
    first = talkers(1)[:, 0]
    sources = np.c_[first, np.roll(first, 16000)]  # So alike that their lags cancel over time.
    turns = np.exp(-2j * np.pi * np.outer(np.fft.rfftfreq(len(sources)), [samples, -samples]))
    second = np.fft.irfft(np.fft.rfft(sources, axis=0) * turns, axis=0).sum(axis=1)
    y, facts = separate(unnoise, np.c_[sources.sum(axis=1), second])
    assert not facts["instantaneous"]
    assert worst_snr_db(sources, y) > 25


@pytest.mark.parametrize("samples", [0.1, 1])
def test_a_short_delay_is_no_room(unnoise, samples):
    sources = talkers(2)
    turn = np.exp(-2j * np.pi * samples * np.fft.rfftfreq(len(sources)))
    late = np.fft.irfft(np.fft.rfft(sources[:, 0]) * turn)
    y, facts = separate(unnoise, np.c_[sources @ GAINS[0], -0.5 * late + 0.9 * sources[:, 1]])
    assert not facts["room"]
    assert worst_snr_db(sources * GAINS[0], y) > 33

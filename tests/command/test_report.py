"""--report: the page holds the right figures, stays small, and harms nothing."""

import numpy as np
import pytest
from pages import Page
from scipy import signal
from signals import voice

RATE = 8000
QUICK = ("--method", "nlms", "--taps", "4", "--step", "0.01")


def cancel(unnoise, primary, reference, *options, rate=RATE):
    output, facts = unnoise.clean("cancel", [primary, reference], *QUICK, *options, "--report", "r.html", rate=rate)
    return Page(unnoise.folder / "r.html"), output, facts


@pytest.fixture
def tone(unnoise):
    """A tone at 1 kHz under noise, for 35 s. Both are twice as loud from 20 s to 30 s."""
    time = np.arange(35 * RATE) / RATE
    loudness = 1 + ((time >= 20) & (time < 30))
    noise = 0.1 * loudness * np.random.default_rng(0).standard_normal(len(time))
    primary = 0.02 * loudness * np.sin(2 * np.pi * 1000 * time) + noise
    return primary, *cancel(unnoise, primary, noise)


def test_the_page_opens_with_the_verdict_and_the_result_is_unchanged(unnoise, tone):
    _, page, output, facts = tone
    assert page.headline == facts["verdict"].splitlines()[0]
    unnoise.run("cancel", "in0.wav", "in1.wav", *QUICK, "-o", "plain.wav")
    assert np.array_equal(unnoise.read("plain.wav"), output)


def test_clips_are_the_loudest_stretch_at_one_gain(tone):
    primary, page, output, _ = tone
    stretch = slice(20 * RATE, 30 * RATE)
    expected = np.array([primary[stretch], output[stretch], (primary - output)[stretch]])
    expected -= expected.mean(axis=1, keepdims=True)
    assert [rate for rate, _ in page.clips] == [RATE] * 3
    clips = np.array([samples for _, samples in page.clips], float)
    gain = clips[0].std() / expected[0].std()
    assert np.abs(clips - gain * expected).max() < 1


def test_curves_read_true_against_their_axes(tone):
    primary, page, output, _ = tone
    before, after = page.plots("Waveform")
    assert before.y().max() == pytest.approx(primary.max(), rel=0.01)
    assert after.x()[after.y().argmax()] == pytest.approx(output.argmax() / RATE, abs=0.05)

    (spectrum,) = page.plots("Spectrum")
    assert spectrum.x(1, logarithmic=True)[spectrum.y(1).argmax()] == pytest.approx(1000, rel=0.01)
    density = signal.welch(primary, RATE)[1]
    assert np.median(spectrum.y(0)[:100]) == pytest.approx(10 * np.log10(np.median(density)), abs=0.5)

    (removed,) = page.plots("Noise removed over time")
    expected = 10 * np.log10(primary[-4 * RATE :].var() / output[-4 * RATE :].var())
    assert removed.y()[removed.x() > 31].mean() == pytest.approx(expected, abs=0.2)


def test_the_spectrogram_shows_the_tone_where_it_is(tone):
    shades = tone[1].plots("Spectrogram")[1].shades().astype(float)
    height, width = shades.shape
    row = shades.mean(axis=1).argmax()
    assert (row + 0.5) / height * RATE / 2 == pytest.approx(1000, abs=40)
    louder = np.flatnonzero(shades[row] > np.median(shades[row]) + 255 * 3 / 70) / width * 35
    assert louder[louder > 5][[0, -1]] == pytest.approx([20, 30], abs=0.2)


def test_one_sample_in_a_long_recording_shows_and_the_page_stays_small(unnoise):
    rate = 96000
    noise = np.random.default_rng(1).integers(-1000, 1000, 40 * rate, np.int16)
    primary = noise.copy()
    primary[1234567] = 2**14
    page, _, _ = cancel(unnoise, primary, noise, rate=rate)
    assert page.plots("Waveform")[0].y().max() == pytest.approx(0.5, rel=0.01)
    assert len(page.text) < 4e6


def test_many_channels_share_the_room_and_a_later_one_can_be_asked_for(unnoise):
    samples = np.random.default_rng(5).integers(-1000, 1000, (300000, 10), np.int16)
    unnoise.run("info", unnoise.write("many.wav", samples, 48000), "--report", "r.html")
    page = Page(unnoise.folder / "r.html")
    assert len(page.clips) == len(page.plots("What went in")) == 8
    assert len(page.text) < 4.5e6
    unnoise.run("info", "many.wav", "--report", "r.html", "--report-channel", 9)
    assert "Channel 10" in Page(unnoise.folder / "r.html").sections["What went in"]


@pytest.mark.parametrize("options", [(), ("--stream",)])
@pytest.mark.parametrize("in_one_file", [False, True])
@pytest.mark.parametrize("echoes", [{2: 0.8, 3: -0.3}, {300: 0.8, 420: -0.4, 700: 0.2}])
def test_the_default_canceller_shows_the_path_of_the_noise(unnoise, options, in_one_file, echoes):
    rng = np.random.default_rng(7)
    noise = signal.lfilter([0.05], [1, -0.8], rng.standard_normal(25 * RATE))
    path = np.bincount(list(echoes), list(echoes.values()))
    primary = signal.lfilter(path, 1, noise) + 0.002 * rng.standard_normal(len(noise))
    inputs, named = ([np.c_[primary, noise]], ("--reference-channel", 2)) if in_one_file else ([primary, noise], ())
    unnoise.clean("cancel", inputs, *named, *options, "--report", "r.html")
    (plot,) = Page(unnoise.folder / "r.html").plots("Path of the noise")
    drawn = np.abs(plot.y()) > 0.05
    assert plot.x()[drawn] == pytest.approx(list(echoes), abs=1)
    assert plot.y()[drawn] == pytest.approx(list(echoes.values()), abs=0.03)


@pytest.mark.parametrize("kind", ["unrelated", "short", "slower", "far", "gaps"])
def test_an_awkward_reference_gives_a_sound_page(unnoise, kind):
    noise = np.random.default_rng(8).standard_normal(30 * RATE)
    reference = {
        "unrelated": noise[::-1],
        "short": noise[: 2 * RATE],
        "slower": signal.decimate(noise, 2),
        "far": noise[12 * RATE :],
        "gaps": np.where(np.arange(len(noise)) % 9000 < 200, np.nan, noise),
    }[kind]
    unnoise.write("r.wav", reference, RATE // 2 if kind == "slower" else RATE)
    unnoise.run("cancel", unnoise.write("p.wav", noise), "r.wav", "-o", "o.wav", "--report", "r.html")
    page = Page(unnoise.folder / "r.html")
    assert not page.has_bad_numbers()
    assert kind == "short" or ("Path of the noise" in page.sections) == (kind == "gaps")


def test_the_page_names_files_without_their_folders(unnoise):
    folder = unnoise.folder / "Jo Smith"
    (folder / "ward 7").mkdir(parents=True)
    rows = np.c_[np.arange(400) / 250, np.random.default_rng(6).standard_normal(400)]
    np.savetxt(folder / "ecg.csv", rows, delimiter=",", header="time,ecg", comments="")
    done = unnoise.run("dehum", folder / "ecg.csv", "-o", folder / "ward 7/o.edf", "--report", "r.html")
    assert "Jo Smith/ward 7/o.edf: " in done.message
    text = (unnoise.folder / "r.html").read_text()
    assert "<p>ecg.csv: " in text
    assert "<p>o.edf: " in text
    assert "Jo Smith" not in text


def test_labels_stay_text(unnoise):
    rows = np.random.default_rng(6).standard_normal((100, 2))
    np.savetxt(unnoise.folder / "t.csv", rows, delimiter=",", header="<script>a</script>,b&c%s", comments="")
    unnoise.run("info", "t.csv", "--report", "r.html")
    text = (unnoise.folder / "r.html").read_text()
    assert "<script" not in text
    assert "<b>b&#38;c%s</b>" in text


@pytest.mark.parametrize("length", [0, 1, 2, 31, 33, 300, 80000, 80001])
@pytest.mark.parametrize("kind", ["noise", "silence", "constant", "gaps", "all gaps", "tiny", "offset"])
def test_any_signal_gives_a_sound_page(unnoise, length, kind):
    noise = np.random.default_rng(2).standard_normal(length)
    primary = {
        "noise": noise,
        "silence": 0 * noise,
        "constant": 0 * noise + 3,
        "gaps": np.where(np.arange(length) % 500 < 200, np.nan, noise),
        "all gaps": np.nan * noise,
        "tiny": 1e-30 * noise,
        "offset": 1e9 + noise,
    }[kind]
    page, _, _ = cancel(unnoise, primary, noise)
    assert page.text.endswith("</html>\n")
    assert not page.has_bad_numbers()
    assert ("Waveform" in page.sections) == (length > 0)


@pytest.mark.parametrize(
    ("options", "shown"),
    [((), 2), (("--channel", 3), 3), (("--report-channel", 4), 4)],
)
def test_the_channel_shown_is_one_that_was_cleaned(unnoise, options, shown):
    samples = np.random.default_rng(3).uniform(-1, 1, (4000, 4)) * [1, 2, 3, 4]
    unnoise.clean("cancel", [samples], *QUICK, "--reference-channel", 1, *options, "--report", "r.html")
    page = Page(unnoise.folder / "r.html")
    assert f"channel {shown} of 4" in page.text
    for plot in page.plots("Waveform"):
        assert plot.y().max() == pytest.approx(shown, rel=0.25)


def test_the_estimate_shown_is_the_one_that_score_matched(unnoise):
    rng = np.random.default_rng(4)
    clean = np.c_[voice(rng, 8000), 10 * voice(rng, 8000)]
    unnoise.run("score", unnoise.write("c.wav", clean), unnoise.write("e.wav", clean[:, ::-1]), "--report", "r.html")
    first, second = Page(unnoise.folder / "r.html").plots("Waveform")
    assert np.array_equal(first.points(), second.points())


def test_a_piped_input_gives_the_same_pictures(unnoise, tone):
    data = (unnoise.folder / "in0.wav").read_bytes()
    unnoise.run("cancel", "-", "in1.wav", *QUICK, "-o", "o.wav", "--report", "piped.html", input=data)
    assert Page(unnoise.folder / "piped.html").sections["Spectrum"] == tone[1].sections["Spectrum"]


@pytest.mark.parametrize(
    ("options", "status", "words"),
    [
        (("--report", "kept.wav"), 2, "ends in .html"),
        (("--report-channel", "1"), 2, "needs --report"),
        (("--report", "r.html", "--report-channel", "7"), 2, 'no channel "7"'),
        (("--report", "missing/r.html"), 1, "cannot write"),
        (("--report", "r.html", "--method", "nlms", "--channel", "2"), 2, 'no channel "2"'),
    ],
)
def test_a_mistake_writes_nothing(unnoise, options, status, words):
    names = [unnoise.write(name, np.arange(100.0)) for name in ("kept.wav", "p.wav", "r.wav")]
    assert words in unnoise.run("cancel", "p.wav", "r.wav", "-o", "o.wav", *options, status=status).message
    assert unnoise.files() == names
    assert np.array_equal(unnoise.read("kept.wav"), np.arange(100.0))

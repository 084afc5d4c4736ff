"""Opens each kind of report in headless Chromium, and checks what is drawn."""

import shutil

import numpy as np
import pytest
from playwright.sync_api import sync_playwright
from signals import voice

CHROMIUM = shutil.which("chromium")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs chromium on the PATH")

RATE = 8000
PHONE = {"width": 360, "height": 740}
SHARED = ["Listen", "Waveform", "Close-up", "Spectrum", "Spectrogram"]
CLEANING = [*SHARED, "Noise removed over time"]

# What the browser made of the page, as opposed to what its text says.
INSPECT = """async () => {
    const all = (selector, within = document) => [...within.querySelectorAll(selector)];
    const loaded = (media, event) => new Promise((done, fail) => {
        media.addEventListener(event, done);
        media.addEventListener("error", fail);
    });
    const shadesIn = async element => {
        const image = new Image();
        image.src = element.getAttribute("href");
        await image.decode();
        const canvas = new OffscreenCanvas(image.width, image.height).getContext("2d");
        canvas.drawImage(image, 0, 0);
        return new Set(new Uint32Array(canvas.getImageData(0, 0, image.width, image.height).data.buffer)).size;
    };
    const secondsOf = async element => {
        const sound = new Audio(element.src);
        await loaded(sound, "loadedmetadata");
        return sound.duration;
    };
    const isDrawn = path => {
        const box = path.getBBox();
        return getComputedStyle(path).stroke.startsWith("rgb") && box.width + box.height > 100;
    };
    const isCut = text => {
        const box = text.getBoundingClientRect();
        return box.left < 0 || box.right > innerWidth || box.height < 10;
    };
    return {
        sections: all("h2").map(heading => heading.textContent),
        emptyPlots: all(".plot").filter(plot => !all("path", plot).some(isDrawn) && !all("image", plot).length).length,
        shades: await Promise.all(all("image").map(shadesIn)),
        seconds: await Promise.all(all("audio").map(secondsOf)),
        cutLabels: all("text").filter(isCut).map(text => text.textContent),
        scrollsSideways: document.documentElement.scrollWidth > innerWidth,
        paper: getComputedStyle(document.body).backgroundColor,
    };
}"""


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=["--host-resolver-rules=MAP * ~NOTFOUND"])


@pytest.fixture
def tab(browser):
    """A phone with no network, which fails the test if the page asks for anything or logs an error."""
    tab = browser.new_page(viewport=PHONE, offline=True)
    complaints = []
    tab.on("console", lambda message: complaints.append(message.text))
    tab.on("request", lambda request: request.url.startswith(("file:", "data:")) or complaints.append(request.url))
    yield tab
    tab.close()
    assert not complaints


@pytest.fixture
def recordings(unnoise):
    rng = np.random.default_rng(0)
    length = 4 * RATE
    time = np.arange(length) / RATE
    talker, other, noise = 0.05 * voice(rng, length), 0.05 * voice(rng, length), 0.05 * rng.standard_normal(length)
    sources = np.c_[talker, other]
    files = {
        "talker": talker,
        "noise": noise,
        "noisy": talker + 0.8 * np.roll(noise, 2),
        "hum": talker + sum(0.05 / k * np.sin(2 * np.pi * 50 * k * time) for k in (1, 2, 3)),
        "series": np.sin(np.arange(1000) / 5) + 4 * noise[:1000],
        "sources": sources,
        "mixed": sources @ [[1, -0.5], [0.6, 0.9]],
        "bent": np.tanh(10 * sources),
        "far": np.r_[np.zeros(20), 0.8, 0.3],
        "near": np.r_[np.zeros(5), 1.0, -0.2],
    }
    for name, samples in files.items():
        unnoise.write(f"{name}.wav", samples, 100 if name == "series" else RATE)


def check(tab, path, sections):
    assert path.stat().st_size < 5e6
    tab.goto(path.as_uri())
    found = tab.evaluate(INSPECT)
    assert set(sections) <= set(found["sections"])
    assert found["emptyPlots"] == 0
    assert all(shades > 50 for shades in found["shades"])
    assert all(seconds > 0.1 for seconds in found["seconds"])
    assert bool(found["shades"]) == ("Spectrogram" in found["sections"])
    assert bool(found["seconds"]) == ("Listen" in found["sections"])
    assert not found["cutLabels"]
    assert not found["scrollsSideways"]
    return found


JOBS = [
    ("cancel noisy.wav noise.wav -o out.wav", [*CLEANING, "Learning curve"]),
    ("cancel noisy.wav noise.wav --method rls --taps 8 -o out.wav", ["Learning curve", "Weights"]),
    ("dehum hum.wav -o out.wav", [*CLEANING, "The lines found"]),
    ("enhance hum.wav --keep tones -o out.wav", ["Learning curve", "Weights"]),
    ("anc noise.wav --primary-path far.wav --secondary-path near.wav -o out.wav", [*CLEANING, "Weights"]),
    ("identify noisy.wav noise.wav -o path.txt", ["What went in", "What came out", "Spectrum"]),
    ("suppress noisy.wav -o out.wav", CLEANING),
    ("project series.wav -o out.wav", ["Waveform", "Spectrum", "Phase portrait"]),
    ("separate mixed.wav -o out.wav", ["Listen", "What went in", "What came out", "Spectrogram", "Correlations"]),
    ("separate mixed.wav --remove 2 -o out.wav", [*CLEANING, "Noise removed from each channel"]),
    ("refine train bent.wav sources.wav -o model.json", ["Fitness by generation", "The network that survived"]),
    ("refine apply bent.wav --model model.json -o out.wav", ["What came out", "Correlations"]),
    ("convert noisy.wav -o out.npy", SHARED),
    ("info mixed.wav", ["What went in", "Spectrum", "Spectrogram"]),
    ("score talker.wav noisy.wav", SHARED),
]


@pytest.mark.usefixtures("recordings")
@pytest.mark.parametrize(("command", "sections"), JOBS, ids=[command for command, _ in JOBS])
def test_a_job_draws_its_plots(unnoise, tab, command, sections):
    if command.startswith("refine apply"):
        unnoise.run("refine", "train", "bent.wav", "sources.wav", "-o", "model.json")
    unnoise.run(*command.split(), "--report", "r.html")
    check(tab, unnoise.folder / "r.html", sections)


DEMOS = {
    "room": CLEANING,
    "song": ["Listen", "Speed against error, at 0.9 times the noise", "Weights"],
    "telephone": ["Listen", "Error over time", "Weights"],
    "whistle": ["Listen", "The lines found"],
    "projective --signal series.wav": ["Phase portrait"],
    "separation": ["Listen", "Correlations", "The network that survived"],
    "anc": ["Listen", "Learning curve"],
}


@pytest.mark.usefixtures("recordings")
@pytest.mark.parametrize("demo", DEMOS)
def test_a_demo_draws_its_plots(unnoise, tab, demo):
    check(tab, unnoise.folder / unnoise.facts("demo", *demo.split())["report"], DEMOS[demo])
    assert tab.locator("tbody tr").count() >= 3


@pytest.mark.usefixtures("recordings")
def test_names_stay_text_and_the_page_follows_the_theme(unnoise, tab):
    name = """<img src=x>"&amp;'.wav"""
    unnoise.write(name, unnoise.read("noisy.wav"))
    unnoise.write("short.wav", unnoise.read("talker.wav")[:RATE])
    unnoise.run("score", name, "short.wav", "--report", "r.html")
    light = check(tab, unnoise.folder / "r.html", ["Waveform"])["paper"]
    assert name in tab.title()
    assert f"{name} is longer" in tab.inner_text("header")
    assert tab.locator("img").count() == 0
    tab.emulate_media(color_scheme="dark")
    assert (light, tab.evaluate(INSPECT)["paper"]) == ("rgb(255, 255, 255)", "rgb(21, 24, 27)")

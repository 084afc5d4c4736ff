"""Sound files, raw PCM, pipes and NumPy arrays, against SoX, SciPy and NumPy."""

import struct
import subprocess

import numpy as np
import pytest
from records import SHORT_FILTER, read
from signals import voice

pytestmark = pytest.mark.filterwarnings("ignore:Chunk")


def sox(unnoise, *arguments, **options):
    command = ["sox", "-D", "-V1", *map(str, arguments)]
    return subprocess.run(command, cwd=unnoise.folder, capture_output=True, check=True, **options).stdout


def heard_by_sox(unnoise, *arguments, **options):
    return np.frombuffer(sox(unnoise, *arguments, "-t", "f64", "-", **options))


@pytest.fixture
def stereo(unnoise):
    samples = np.random.default_rng(0).integers(-(2**31), 2**31, (20001, 2), dtype=np.int32)
    samples[0] = -(2**31), 2**31 - 1
    return unnoise.write("stereo.wav", samples)


@pytest.mark.parametrize(
    "kind",
    [
        "wav -b 8",
        "wav -b 16",
        "wav -b 24",
        "wav -b 32",
        "wav -b 16 -B",
        "wav -e float -b 32",
        "wav -e float -b 64",
        "wav -e mu-law",
        "aiff -b 8",
        "aiff -b 24",
        "au -b 16",
        "flac -b 16",
        "flac -b 24",
        "w64 -b 16",
    ],
)
def test_values_and_sample_format_survive(unnoise, stereo, kind):
    extension, *encoding = kind.split()
    name, copy = f"in.{extension}", f"out.{extension}"
    sox(unnoise, stereo, *encoding, name)
    expected = heard_by_sox(unnoise, name)
    assert np.allclose(read(unnoise, name).ravel(), expected, rtol=0, atol=1e-9)
    unnoise.run("convert", name, "-o", copy)
    assert np.array_equal(heard_by_sox(unnoise, copy), expected)
    for fact in ("-b", "-e", "-r"):
        asked = [subprocess.check_output(["soxi", "-V1", fact, unnoise.folder / file]) for file in (name, copy)]
        assert asked[0] == asked[1]
    for live in ([], ["--stream"]):
        piped = unnoise.run("convert", "-", "-o", "-", *live, input=(unnoise.folder / name).read_bytes()).stdout
        assert np.array_equal(heard_by_sox(unnoise, "-t", "wav", "-", input=piped), expected)


@pytest.mark.parametrize("extension", ["ogg", "opus", "mp3"])
def test_a_lossy_format_keeps_the_length_and_the_timing(unnoise, extension):
    sweep = 0.5 * np.sin(np.arange(48000) ** 2 / 2e6)
    unnoise.run("convert", unnoise.write("in.wav", sweep, 48000), "-o", f"out.{extension}")
    assert np.std(read(unnoise, f"out.{extension}")[:, 0] - sweep) < 0.05


def test_tags_stay(unnoise, stereo):
    sox(unnoise, stereo, "--comment", "ARTIST=Somebody", "-b", 16, "in.flac")
    unnoise.run("cancel", "in.flac", "--reference-channel", 2, *SHORT_FILTER, "-o", "out.wav")
    assert b"Somebody" in (unnoise.folder / "out.wav").read_bytes()


def test_integers_are_rounded_clamped_and_counted(unnoise):
    name = unnoise.write("in.wav", np.array([1.01, -1.01, 20000 / 32768, 0.9 / 32768, -0.1 / 32768, np.nan]))
    for output in ("out.wav", "out.flac"):
        message = unnoise.run("convert", name, "--encoding", "s16", "-o", output).message
        assert (32768 * heard_by_sox(unnoise, output)).tolist() == [32767, -32768, 20000, 1, 0, 0]
        assert "2 samples were clamped" in message
        assert "1 missing sample" in message


def test_physical_values_are_never_clamped(unnoise):
    np.save(unnoise.folder / "in.npy", [61379.36, -0.1])
    assert "states 13 Hz" in unnoise.run("convert", "in.npy", "--rate", 12.8, "-o", "out.wav").message
    assert unnoise.read("out.wav").tolist() == [61379.36, -0.1]
    assert "-1 to 1" in unnoise.run("convert", "in.npy", "--rate", 8000, "-o", "out.flac", status=2).message


@pytest.mark.parametrize("length", [0, 0x7FFFF000, 0x80000000, 0xFFFFFFFF])
def test_a_piped_header_has_no_true_length(unnoise, length):
    samples = np.arange(-441, 441, dtype="<i2")
    header = struct.pack(
        "<4sI8sIHHIIHH4sI", b"RIFF", length, b"WAVEfmt ", 16, 1, 2, 8000, 32000, 4, 16, b"data", length
    )
    (unnoise.folder / "in.wav").write_bytes(header + samples.tobytes())
    assert np.array_equal(32768 * read(unnoise, "in.wav").ravel(), samples)
    unnoise.run("convert", "-", "--stream", "-o", "out.wav", input=header + samples.tobytes())
    assert np.array_equal(unnoise.read("out.wav").ravel(), samples)


def test_a_live_pipe_is_answered_before_it_ends(unnoise, stereo):
    content = sox(unnoise, "-t", "s16", "-c", 2, "-r", 8000, "-", "-t", "wav", "-", input=bytes(range(256)) * 125)
    command = [unnoise.program, "cancel", "-", "--reference-channel", "2", "--stream", "-o", "-", "-q"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as live:
        live.stdin.write(content)
        live.stdin.flush()
        early = live.stdout.read(12000)
        live.stdin.close()
        assert len(heard_by_sox(unnoise, "-t", "wav", "-", input=early + live.stdout.read())) == 8000


@pytest.mark.parametrize(
    ("name", "dtype", "full"), [("s16be", ">i2", 2**15), ("s32le", "<i4", 2**31), ("f32le", "<f4", 1)]
)
def test_raw_samples_go_out_as_they_came(unnoise, name, dtype, full):
    samples = (np.random.default_rng(0).uniform(-1, 1, (999, 3)) * full).astype(dtype)
    described = ["--raw", name, "--raw-channels", 3]
    assert unnoise.run("convert", "-", *described, "-o", "-", input=samples.tobytes()).stdout == samples.tobytes()
    (unnoise.folder / "in.raw").write_bytes(samples.tobytes())
    assert np.array_equal(read(unnoise, "in.raw", *described), samples / full)
    assert "--raw" in unnoise.run("info", "in.raw", status=2).message


@pytest.mark.parametrize("extension", ["wav", "aiff", "caf", "au", "w64", "flac", "ogg", "mp3", "npy"])
def test_a_recording_that_stops_early_is_read_that_far(unnoise, stereo, extension):
    path = unnoise.folder / f"in.{extension}"
    unnoise.run("convert", stereo, "-o", path.name, "--encoding", "s16")
    whole = read(unnoise, path.name)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 3 // 4])
    assert "stops early" in unnoise.facts("info", path.name)["notices"][0]
    part = read(unnoise, path.name)
    assert 0 < len(part) < len(whole)
    assert np.array_equal(part, whole[: len(part)])


@pytest.mark.parametrize("extension", ["wav", "flac", "aiff", "npy"])
def test_an_empty_recording_stays_empty(unnoise, extension):
    unnoise.run("convert", unnoise.write("in.wav", np.zeros((0, 2), np.int16)), "-o", f"out.{extension}")
    assert read(unnoise, f"out.{extension}").shape == (0, 2)
    assert "no samples" in unnoise.facts("info", f"out.{extension}")["notices"][0]


@pytest.mark.parametrize("frames", [0, 3])
def test_a_wav_of_unforeseen_length_states_its_true_size(unnoise, frames):
    unnoise.run("convert", "-", "--raw", "s16le", "--rate", 8000, "--stream", "-o", "out.wav", input=bytes(2 * frames))
    content = (unnoise.folder / "out.wav").read_bytes()
    assert struct.unpack_from("<4sI", content) == (b"RIFF", len(content) - 8)
    assert len(unnoise.read("out.wav")) == frames


@pytest.mark.parametrize(
    ("rest", "frames"), [(b"LIST\4\0\0\0INFO", 0), (b"loud" * 50, 100), (bytes(200), 100), (b"", 0)]
)
def test_a_data_size_of_zero_is_believed_only_before_another_chunk(unnoise, rest, frames):
    fields = b"RIFF", 36 + len(rest), b"WAVEfmt ", 16, 1, 1, 8000, 16000, 2, 16, b"data", 0
    content = struct.pack("<4sI8sIHHIIHH4sI", *fields) + rest
    for live in ([], ["--stream"]):
        message = unnoise.run("convert", "-", *live, "-o", "out.raw", input=content).message
        assert (unnoise.folder / "out.raw").read_bytes() == rest[: 2 * frames]
        assert ("no samples" in message) == (frames == 0)


@pytest.mark.parametrize("extension", ["flac", "ogg", "opus"])
def test_damage_is_an_error_and_a_cut_at_the_same_place_is_not(unnoise, extension):
    path = unnoise.folder / f"in.{extension}"
    speech = (3000 * voice(np.random.default_rng(0), 60000)).astype(np.int16)
    unnoise.run("convert", unnoise.write("speech.wav", speech), "-o", path.name)
    content, whole = path.read_bytes(), read(unnoise, path.name)
    for back in 1, 100, 2000, 5000, len(content) // 2:
        damaged = bytearray(content)
        damaged[-back] ^= 0x10
        path.write_bytes(damaged)
        assert "is damaged" in unnoise.run("convert", path.name, "-o", "out.wav", status=1).message
        assert "out.wav" not in unnoise.files()
        path.write_bytes(content[:-back])
        assert "stops early" in unnoise.run("convert", path.name, "-o", "part.npy").message
        part = np.load(unnoise.folder / "part.npy")
        assert np.array_equal(part, whole[: len(part)])


@pytest.mark.parametrize("extension", ["flac", "ogg"])
@pytest.mark.parametrize("level", [0, 0.5])
def test_a_tag_after_the_sound_is_no_damage(unnoise, extension, level):
    path = unnoise.folder / f"in.{extension}"
    unnoise.run("convert", unnoise.write("tone.wav", level * np.sin(np.arange(60000))), "-o", path.name)
    path.write_bytes(path.read_bytes() + b"TAG".ljust(128))
    facts = unnoise.facts("info", path.name)
    assert (facts["frames"], facts["notices"]) == (60000, [])


@pytest.mark.parametrize("encoding", ["-b 8", "-b 16", "-b 24", "-e float -b 32"])
@pytest.mark.parametrize("lost", [0, 1, 5000])
@pytest.mark.parametrize("finished", [False, True])
def test_caf_that_is_cut_or_was_never_finished_gives_every_whole_frame(unnoise, stereo, encoding, lost, finished):
    sox(unnoise, stereo, *encoding.split(), "in.caf")
    whole, content = read(unnoise, "in.caf"), bytearray((unnoise.folder / "in.caf").read_bytes())
    if not finished:
        struct.pack_into(">q", content, content.index(b"data") + 4, -1)
    frames_lost = -(-lost // (int(encoding.split()[-1]) // 4))
    for live in [], ["--stream"]:
        unnoise.run("convert", "-", *live, "-o", "out.npy", input=content[: len(content) - lost])
        assert np.array_equal(np.load(unnoise.folder / "out.npy"), whole[: len(whole) - frames_lost])


@pytest.mark.parametrize("rate", [4000, 11025, 48000])
def test_a_reference_of_another_rate_is_resampled(unnoise, rate):
    def tones(at):
        return 5 + sum(np.sin(2 * np.pi * hz * np.arange(2 * at) / at + hz) for hz in (50, 440, 1700))

    reference = tones(rate)
    reference[rate // 4] = np.nan
    names = unnoise.write("p.wav", tones(8000)), unnoise.write("r.wav", reference, rate)
    done = unnoise.run("cancel", *names, "--method", "nlms", "--taps", 1, "--step", 0.05, "-o", "out.wav")
    assert "r.wav was resampled to 8000 Hz" in done.message
    assert "shorter" not in done.message
    assert np.abs(unnoise.read("out.wav")[8000:14000]).max() < 1e-4


@pytest.mark.parametrize("dtype", ["?", "i1", ">i2", "<u2", "i4", ">u4", "i8", "u8", "f2", ">f4", "f8"])
@pytest.mark.parametrize("order", "CF")
def test_arrays_of_any_type_and_order(unnoise, dtype, order):
    values = np.asarray(np.random.default_rng(0).uniform(0, 100, (9000, 3)), dtype, order)
    with (unnoise.folder / "in.npy").open("wb") as file:
        np.lib.format.write_array(file, values, version=(1, 0) if order == "C" else (3, 0))
    assert np.array_equal(read(unnoise, "in.npy"), values)


@pytest.mark.parametrize(("shape", "channels"), [((5,), 1), ((5, 1), 1), ((3, 7), 7), ((8, 2000), 8), ((1, 300), 1)])
def test_an_array_keeps_its_shape(unnoise, shape, channels):
    values = np.random.default_rng(0).random(shape, np.float32)
    np.save(unnoise.folder / "in.npy", values)
    assert len(unnoise.facts("info", "in.npy")["channels"]) == channels
    copy = read(unnoise, "in.npy")
    assert copy.dtype == values.dtype
    assert np.array_equal(copy, values)


@pytest.mark.parametrize(
    ("values", "words"),
    [
        (np.array([{}]), "object"),
        (np.zeros(3, complex), "complex"),
        (np.zeros(3, "i2,f4"), "structured"),
        (np.zeros((2, 3, 4)), "more than two axes"),
    ],
)
def test_other_arrays_are_refused_by_name(unnoise, values, words):
    np.save(unnoise.folder / "in.npy", values)
    assert words in unnoise.run("info", "in.npy", status=1).message


def test_a_cleaned_peak_beyond_full_scale_is_clamped_not_wrapped(unnoise):
    samples = np.full((1000, 2), -16000, np.int16)
    samples[900, 0] = 17100
    name = unnoise.write("in.wav", samples)
    message = unnoise.run("cancel", name, "--reference-channel", 2, *SHORT_FILTER, "-o", "out.wav").message
    assert "1 sample was clamped" in message
    assert unnoise.read("out.wav")[900] == 32767

"""Makes EDF and WFDB files by the letter of their specifications, or against it."""

import numpy as np

SIGNAL_FIELDS = {
    "label": 16,
    "transducer": 80,
    "unit": 8,
    "pmin": 8,
    "pmax": 8,
    "dmin": 8,
    "dmax": 8,
    "filter": 80,
    "samples": 8,
    "reserved": 32,
}
GENERAL_FIELDS = {
    "version": 8,
    "patient": 80,
    "recording": 80,
    "date": 8,
    "time": 8,
    "size": 8,
    "variant": 44,
    "records": 8,
    "duration": 8,
    "signals": 4,
}


def signal(label, codes, **fields):
    """`codes` has a row for each record."""
    defaults = {"unit": "uV", "pmin": -3276.8, "pmax": 3276.7, "dmin": -32768, "dmax": 32767}
    return defaults | {"label": label, "codes": np.asarray(codes), "samples": np.shape(codes)[1]} | fields


def annotations(stamps, first=b""):
    """The signal that gives each record's start. `first` follows the stamp in the first record."""
    rows = [(b"+%g\x14\x14\0" % at + (b"" if i else first)).ljust(48, b"\0") for i, at in enumerate(stamps)]
    return signal("EDF Annotations", [np.frombuffer(row, "<i2") for row in rows], unit="", pmin=-1, pmax=1)


def physical(s):
    step = (float(s["pmax"]) - float(s["pmin"])) / (s["dmax"] - s["dmin"])
    return float(s["pmin"]) + (s["codes"].ravel() - s["dmin"]) * step


def edf(path, contents, width=2, **fields):
    general = {
        "version": "0" if width == 2 else "\xffBIOSEMI",
        "patient": "P7 F 02-MAY-1951 Haagse_Harry",
        "recording": "Startdate 02-MAR-2002 X X X",
        "date": "02.03.02",
        "time": "16.15.00",
        "size": 256 * (len(contents) + 1),
        "records": len(contents[0]["codes"]),
        "duration": 1,
        "signals": len(contents),
    } | fields
    text = "".join(str(general.get(name, "")).ljust(size) for name, size in GENERAL_FIELDS.items())
    text += "".join(str(s.get(name, "")).ljust(size) for name, size in SIGNAL_FIELDS.items() for s in contents)
    codes = np.hstack([s["codes"] for s in contents]).astype("<i4", order="C")
    path.write_bytes(text.encode("latin-1") + codes.view("u1").reshape(-1, 4)[:, :width].tobytes())
    return path.name


def edf_codes(path, contents):
    """The stored values of a 16-bit file that is laid out like `contents`."""
    records = np.frombuffer(path.read_bytes()[256 * (len(contents) + 1) :], "<i2")
    ends = np.cumsum([s["samples"] for s in contents])
    return np.hsplit(records.reshape(-1, ends[-1]), ends[:-1])


WFDB_BITS = {8: 7, 16: 16, 24: 24, 32: 32, 61: 16, 80: 8, 160: 16, 212: 12, 310: 10, 311: 10}


def wfdb_bytes(codes, fmt):
    """`codes` is frames by signals. Format 8 starts from an initial value of 0."""
    flat = codes.ravel().astype(np.int64)
    if fmt == 8:
        return np.diff(codes, axis=0, prepend=0).astype("i1").tobytes()
    if fmt == 24:
        return flat.astype("<i4").view("u1").reshape(-1, 4)[:, :3].tobytes()
    if fmt == 212:
        a, b = (np.append(flat, flat[: len(flat) % 2]) & 0xFFF).reshape(-1, 2).T
        packed = np.column_stack([a & 255, a >> 8 | b >> 8 << 4, b & 255]).astype("u1")
        return packed.tobytes()[: (3 * len(flat) + 1) // 2]
    if fmt in (310, 311):
        a, b, c = (np.append(flat, flat[: -len(flat) % 3]) & 0x3FF).reshape(-1, 3).T
        words = a | b << 10 | c << 20 if fmt == 311 else a << 1 | (c & 31) << 11 | b << 17 | c >> 5 << 27
        return words.astype("<u4").tobytes()
    dtype, offset = {16: ("<i2", 0), 32: ("<i4", 0), 61: (">i2", 0), 80: ("u1", 128), 160: ("<u2", 32768)}[fmt]
    return (flat + offset).astype(dtype).tobytes()


def read(unnoise, name, *options):
    """A file's values, as frames by channels."""
    unnoise.run("convert", name, "-o", "values.npy", *options)
    return np.load(unnoise.folder / "values.npy")


# With these, `cancel` changes its input from the first samples on, however few there are.
SHORT_FILTER = ["--method", "nlms", "--taps", "4", "--step", "0.1"]

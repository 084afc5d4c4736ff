"""Times the reading of files of about 100 MB, beside the readers that researchers use.

The peers are timed inside this process, without their import. The command is timed whole, as it
converts each file to 64-bit floats in a .npy file. All times are CPU times, the least of the rounds.
"""

import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pyedflib
import wfdb
from timing import PROGRAM, Work, command, race

ROUNDS = 2
CHANNELS = 8
FILE_BYTES = 100_000_000


def convert(source: Path, output: Path | str, *options: str) -> Work:
    return command(PROGRAM, "convert", "-q", source, "-o", output, *options)


def make_edf(folder: Path) -> Path:
    codes = np.random.default_rng(0).integers(-2000, 2000, (FILE_BYTES // 2 // CHANNELS, CHANNELS), np.int16)
    np.save(folder / "codes.npy", codes)
    convert(folder / "codes.npy", folder / "in.edf", "--rate", "500")()
    return folder / "in.edf"


def make_wfdb(fmt: int, folder: Path) -> Path:
    (folder / "in.dat").write_bytes(np.random.default_rng(0).bytes(FILE_BYTES))
    (folder / "in.hea").write_text("in 2 360\n" + f"in.dat {fmt} 200 12 0 0 0 0 ECG\n" * 2)
    return folder / "in.hea"


def make_table(number: str, folder: Path) -> Path:
    values = 100 * np.random.default_rng(0).standard_normal((10_000, CHANNELS))
    block = "".join(",".join(number % x for x in row) + "\n" for row in values)
    (folder / "in.csv").write_text(block * (FILE_BYTES // len(block)))
    return folder / "in.csv"


def read_edf(path: Path) -> object:
    with pyedflib.EdfReader(str(path)) as file:
        return [file.readSignal(i) for i in range(file.signals_in_file)]


def read_wfdb(path: Path) -> object:
    return wfdb.rdrecord(str(path.with_suffix("")))


def read_table(path: Path) -> object:
    return np.loadtxt(path, delimiter=",")


CASES: list[tuple[str, Callable[[Path], Path], str, Callable[[Path], object]]] = [
    ("EDF", make_edf, "pyedflib", read_edf),
    ("WFDB, format 16", partial(make_wfdb, 16), "wfdb-python", read_wfdb),
    ("WFDB, format 212", partial(make_wfdb, 212), "wfdb-python", read_wfdb),
    ("CSV, 4 decimals", partial(make_table, "%.4f"), "numpy.loadtxt", read_table),
    ("CSV, 19 digits", partial(make_table, "%.18e"), "numpy.loadtxt", read_table),
]


def main() -> None:
    print("| File of 100 MB | Peer | Peer, s | unnoise, s | Ratio | Also writing .npy, s | Ratio |")
    print("|---|---|--:|--:|--:|--:|--:|")
    for name, make, peer, read in CASES:
        with tempfile.TemporaryDirectory() as folder:
            path = make(Path(folder))
            discard, save = convert(path, "/dev/null", "--format", "npy"), convert(path, Path(folder) / "out.npy")
            theirs, ours, saved = race([partial(read, path), discard, save], ROUNDS)
        times = " | ".join(f"{seconds:.2f} | {theirs / seconds:.1f}" for seconds in (ours, saved))
        print(f"| {name} | {peer} | {theirs:.2f} | {times} |")


if __name__ == "__main__":
    main()

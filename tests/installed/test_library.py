"""The installed library as a C user meets it. The variable PREFIX names the installation."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

PREFIX = Path(os.environ["PREFIX"])
LIBRARIES = next(PREFIX.rglob("libunnoise.a")).parent
HEADERS = sorted((PREFIX / "include/unnoise").iterdir())
VARIABLES = os.environ | {"PKG_CONFIG_PATH": str(LIBRARIES / "pkgconfig"), "LD_LIBRARY_PATH": str(LIBRARIES)}


@pytest.fixture
def shell(tmp_path):
    """Runs a line in a copy of examples/."""
    shutil.copytree(Path(__file__).parents[2] / "examples", tmp_path, dirs_exist_ok=True)

    def run(line):
        done = subprocess.run(line, shell=True, cwd=tmp_path, env=VARIABLES, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run


def test_pkg_config_gives_the_shared_library(shell):
    shell("cc cancel_arrays.c $(pkg-config --cflags --libs unnoise) -lm && ./a.out")
    assert "[libunnoise.so.0]" in shell("readelf -d a.out")


def test_pkg_config_gives_the_static_library(shell):
    flags = shell("pkg-config --cflags --libs --static unnoise").replace("-lunnoise", "-l:libunnoise.a")
    shell(f"cc cancel_arrays.c {flags.strip()} && ./a.out")
    assert "libunnoise" not in shell("readelf -d a.out")


def test_find_package_gives_both(shell):
    shell(f"cmake -B b -DCMAKE_PREFIX_PATH={PREFIX} && cmake --build b && b/cancel_arrays && b/firmware_loop")


def test_the_exports_are_the_headers_functions_and_link_from_cpp(shell, tmp_path):
    declared = {name for header in HEADERS for name in re.findall(r"UN_API [^;(]*\b(un_\w+)\(", header.read_text())}
    assert set(shell(f"nm -D --defined-only --format=just-symbols {LIBRARIES}/libunnoise.so").split()) == declared
    uses = "".join(f"(void *){name}," for name in declared)
    (tmp_path / "all.cpp").write_text(f"#include <unnoise/unnoise.h>\nvoid *all[] = {{{uses}}};\nint main() {{}}\n")
    shell("c++ -std=c++11 -Wall -Wextra -Wpedantic -Werror all.cpp $(pkg-config --cflags --libs unnoise)")


def test_the_static_library_has_no_name_without_the_prefix(shell):
    names = shell(f"nm -g --defined-only --format=just-symbols {LIBRARIES}/libunnoise.a").split()
    assert [name for name in names if not name.startswith("un_") and not name.endswith(":")] == []


def test_each_header_stands_alone(shell):
    shell(f"cc -std=c99 -Wall -Wextra -Wpedantic -Werror -fsyntax-only {' '.join(map(str, HEADERS))}")


@pytest.mark.parametrize(
    "name",
    [
        "man/man1/unnoise.1",
        "bash-completion/completions/unnoise",
        "zsh/site-functions/_unnoise",
        "fish/vendor_completions.d/unnoise.fish",
    ],
)
def test_the_manual_and_the_completions_are_in_place(name):
    assert "unnoise" in (PREFIX / "share" / name).read_text()

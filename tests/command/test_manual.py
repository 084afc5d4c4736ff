"""The manual page under groff, and the completions under their shells."""

import os
import re
import subprocess
from pathlib import Path

import pytest

SCRIPTS = Path(__file__).parents[2] / "cli/completions"
SHELLS = {
    "bash": 'source unnoise.bash; read -ra COMP_WORDS <<<"$LINE."; COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); '
    'COMP_WORDS[COMP_CWORD]=${COMP_WORDS[COMP_CWORD]%.}; _unnoise unnoise; printf "%s\\n" "${COMPREPLY[@]}"',
    "zsh": 'compadd() { print -l -- ${(P)2} }; words=("${(@s: :)LINE}"); CURRENT=$#words; source ./unnoise.zsh',
    "fish": "source unnoise.fish; complete -C $LINE",
}


def test_the_manual_has_every_option_of_the_help(unnoise):
    roff = ["groff", "-man", "-Tascii", "-ww", "-P-cbou", "-rLL=200n"]
    page = subprocess.run(roff, input=unnoise.run("--man").stdout, capture_output=True, check=True)
    assert not page.stderr
    commands = re.findall(r"^  (\S+(?: \S+)?)  ", unnoise.run("--help").stdout.decode(), re.MULTILINE)
    assert {"cancel", "refine train", "demo"} < set(commands)
    for command in commands:
        assert f"unnoise {command} " in page.stdout.decode()
        for flag in re.findall(rb"^  (?:-., )?(--\S+)", unnoise.run(*command.split(), "-h").stdout, re.MULTILINE):
            assert flag in page.stdout


@pytest.mark.parametrize("shell", SHELLS)
@pytest.mark.parametrize(
    ("line", "offers"),
    [
        ("unnoise s", {"score", "separate", "suppress"}),
        ("unnoise refine ", {"train", "apply"}),
        ("unnoise cancel a.wav --ste", {"--step", "--step-decay"}),
        ("unnoise project --norm ", {"l1", "l2"}),
    ],
)
def test_a_shell_completes(unnoise, tmp_path, shell, line, offers):
    path = f"{Path(unnoise.program).parent}:{os.environ['PATH']}"
    variables = {"PATH": path, "LINE": line, "HOME": str(tmp_path)}
    done = subprocess.run([shell, "-c", SHELLS[shell]], cwd=SCRIPTS, env=variables, capture_output=True, check=True)
    assert set(done.stdout.decode().split()) == offers

"""Writes unnoise/_api.py from the option tables: a function for each job, a class for each stream.

The build runs it, with the folder of the package as its argument.
"""

import importlib
import re
import sys
import textwrap
import types
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from unnoise._tables import Job, Option

HEAD = '''"""Written by the build from the library's option tables."""

from collections.abc import Iterable
from typing import Literal

from . import _streams
from ._result import Result
from ._run import run
from ._values import Path, Samples, Signal
'''

ANNOTATIONS = {
    "flag": "bool",
    "count": "int",
    "real": "float",
    "text": "str | int",
    "list": "str | int | Iterable[str | int]",
    "source": "Signal",
    "sink": "bool | Path",
    "document in": "Path",
    "document out": "bool | Path",
}


class Keyword(NamedTuple):
    name: str
    annotation: str
    default: str | None
    help: str


PYTHONS_OWN = [
    Keyword("audio", "bool", "False", "The arrays hold sound, and are treated as those of a sound file are."),
    Keyword("report", "bool", "False", "Make the report during this run, and not in another when it is asked for."),
    Keyword("report_channel", "str | int | None", "None", "The channel that the report shows."),
]
CHANNELS = Keyword("channels", "int", "1", "How many channels there are to clean.")


def sentence(text: str) -> str:
    """As the command's help has it, but with keywords for flags."""
    text = re.sub(r"--([a-z][a-z-]*)", lambda flag: f"`{flag[1].replace('-', '_')}`", text)
    return (text[0].upper() + text[1:]).removesuffix(".") + "."


def values_of(option: "Option") -> str:
    if option.kind == "choice" and not option.required:
        return f' (default "{option.choices[int(option.default)]}")'
    return option.range


def keyword_of(option: "Option", attribute: str = "") -> Keyword:
    annotation = f"Literal{option.choices}" if option.kind == "choice" else ANNOTATIONS[option.kind]
    notes = [sentence((option.help or option.name) + values_of(option))]
    if option.advice:
        notes.append(re.sub(r"Give it again for more", "Give a list for more", sentence(option.advice)))
    if option.is_written:
        notes.append(f"A path, or {'by default' if option.required else 'True for'} the result's `{attribute}`.")
    if option.kind == "document in":
        notes.append("A path, or the JSON text itself.")
    if option.required and not option.is_written:
        return Keyword(option.keyword, annotation, None, " ".join(notes))
    return Keyword(option.keyword, f"{annotation} | None", "None", " ".join(notes))


def docstring(paragraphs: list[str], keywords: list[Keyword]) -> str:
    lines = [textwrap.fill(line, 96) for line in "\n\n".join(paragraphs).splitlines()]
    entries = [
        textwrap.fill(f"{k.name}: {k.help}", 96, initial_indent=" " * 4, subsequent_indent=" " * 8) for k in keywords
    ]
    text = "\n".join([*lines, "", "Args:", *entries]).replace("\\", "\\\\")
    return textwrap.indent(f'"""{text}\n"""', " " * 4)


def parameters(first: list[str], keywords: list[Keyword]) -> str:
    declared = [f"{k.name}: {k.annotation}" + (f" = {k.default}" if k.default else "") for k in keywords]
    star = [] if first[-1].startswith("*") else ["*"]
    return "".join(f"\n    {parameter}," for parameter in [*first, *star, *declared]) + "\n"


def forwarded(keywords: list[Keyword]) -> str:
    return "{" + ", ".join(f'"{k.name}": {k.name}' for k in keywords) + "}"


def inputs_of(job: "Job") -> tuple[list[str], list[str]]:
    """As they are declared, and as they are passed on. Of any number, the first has a name too."""
    names = [role.removesuffix("...") for role in job.roles]
    declared = [f"{name}: Signal" for name in names]
    if not job.roles[-1].endswith("..."):
        return declared, names
    last = names.pop()
    declared[-1:] = [f"{last}: Signal | None = None", f"*more_{last}s: Signal"]
    return declared, [*names, f"*([] if {last} is None else [{last}])", f"*more_{last}s"]


def write_job(job: "Job") -> dict[str, str]:
    function, result = job.name.replace(" ", "_"), job.name.title().replace(" ", "") + "Result"
    declared, passed = inputs_of(job)
    keywords = [keyword_of(option, job.attribute(option)) for option in job.options] + PYTHONS_OWN
    held = {job.attribute(o): "Samples" if o.kind == "sink" else "str" for o in job.options if o.is_written}
    if any(option.name == "remove" for option in job.options):
        held["cleaned"] = "Samples"
    about = [
        sentence(job.summary),
        sentence(job.description),
        "An input is an array of frames, or of frames by channels, or the path of a file. Gaps are NaN.",
    ]
    fields = "".join(f"\n    {name}: {annotation}" for name, annotation in held.items())
    return {
        result: f'class {result}(Result):\n    """What {function} gives back."""\n{fields}',
        function: f"def {function}({parameters(declared, keywords)}) -> {result}:\n"
        f"{docstring(about, keywords)}\n"
        f'    return run("{job.name}", [{", ".join(passed)}], {forwarded(keywords)}, {result})',
    }


def write_stream(name: str, summary: str, options: "list[Option]") -> str:
    keywords = [keyword_of(option) for option in options]
    names = {keyword.name for keyword in keywords}
    base = "WeightedStream" if name == "Filter" else "PairedStream" if "references" in names else "LoneStream"
    constructor = (
        f"def __init__({parameters(['self'], [*keywords, CHANNELS])}) -> None:\n"
        f'    super().__init__("{name}", channels, {forwarded(keywords)})'
    )
    about = docstring([sentence(summary)], [*keywords, CHANNELS])
    return f"class {name}(_streams.{base}):\n{about}\n\n{textwrap.indent(constructor, ' ' * 4)}"


def main(folder: Path) -> None:
    # The package's own __init__ needs the file that is written here, and NumPy.
    package = sys.modules["unnoise"] = types.ModuleType("unnoise")
    package.__path__ = [str(folder)]
    tables, core = importlib.import_module("unnoise._tables"), importlib.import_module("unnoise._core")
    parts = {name: text for job in tables.JOBS.values() for name, text in write_job(job).items()}
    parts |= {name: write_stream(name, summary, tables.STREAMS[name]) for name, summary, _ in core.streams()}
    text = "\n\n\n".join([f"{HEAD}\n__all__ = {sorted(parts)}", *parts.values()])
    (folder / "_api.py").write_text(text + "\n", encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))

"""The library's option tables, and the Python names of what they hold. The build reads this too."""

from typing import NamedTuple

from . import _core

# What a job's output is called, where that is not "cleaned".
_OUTPUT_NAMES = {
    "anc": "residual",
    "convert": "samples",
    "identify": "path",
    "refine apply": "refined",
    "refine train": "model",
    "separate": "sources",
}


class Option(NamedTuple):
    name: str
    kind: str
    help: str | None
    advice: str | None
    choices: list[str]
    default: float
    range: str  # With the default, as the command's help words it.
    required: bool

    @property
    def keyword(self) -> str:
        return self.name.replace("-", "_")

    @property
    def is_read(self) -> bool:
        return self.kind in ("source", "document in")

    @property
    def is_written(self) -> bool:
        return self.kind in ("sink", "document out")


class Job(NamedTuple):
    name: str
    inputs: str
    summary: str
    description: str
    options: list[Option]

    @property
    def roles(self) -> list[str]:
        """A name for each input. One that ends in "..." stands for any number."""
        roles = [word.strip("[]").lower() for word in self.inputs.split()]
        return ["signal" if role in ("in", "input", "file") else role for role in roles]

    def attribute(self, option: Option) -> str:
        """The name under which a result holds what `option` writes."""
        if option.name == "output":
            return _OUTPUT_NAMES.get(self.name, "cleaned")
        return option.keyword.removesuffix("_out").removeprefix("save_")


JOBS = {job[0]: Job(*job[:4], [Option(*row) for row in job[4]]) for job in _core.jobs()}
STREAMS = {name: [Option(*row) for row in rows] for name, _, rows in _core.streams()}

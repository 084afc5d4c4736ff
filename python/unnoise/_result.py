"""What a job gives back."""

import html
import os
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ._errors import Error, UsageError

_FRAME = '<iframe sandbox title="unnoise report" style="width:100%;height:80vh;border:0" srcdoc="{}"></iframe>'


class Result:
    """A job's outputs and its verdict. A notebook shows it as a report.

    Attributes:
        verdict: What was found and done, in plain words.
        facts: The same as the command's --json prints. Each fact is also an attribute.
        rate: The output's frames a second, if they are known.
    """

    def __init__(
        self, facts: dict[str, Any], outputs: dict[str, Any], rate: float | None, page: str | Callable[[], str] | None
    ) -> None:
        self.verdict: str = facts["verdict"]
        self.facts = facts
        self.rate: float | None = rate or facts.get("rate_hz")
        self._page = page
        vars(self).update(outputs)

    def report(self) -> str:
        """The report as an HTML page. Unless the job got report=True, it is run once more for this."""
        if self._page is None:
            raise UsageError("this result no longer has its inputs; run the job with report=True")
        if not isinstance(self._page, str):
            self._page = self._page()
        return self._page

    def save_report(self, path: str | os.PathLike[str]) -> None:
        """Writes the report, whole or not at all. The name ends in .html, so it is never a recording's."""
        target = Path(path)
        if target.suffix.lower() not in (".html", ".htm"):
            raise UsageError(f'the report is named "{target}"; use a name that ends in .html')
        with tempfile.TemporaryDirectory(dir=target.parent) as folder:
            staged = Path(folder, target.name)
            staged.write_text(self.report(), encoding="utf-8")
            staged.replace(target)

    def _repr_html_(self) -> str:
        try:
            return _FRAME.format(html.escape(self.report()))
        except Error as error:
            return f"<pre>{html.escape(self.verdict)}</pre><p>No report: {html.escape(str(error))}.</p>"

    def __repr__(self) -> str:
        return self.verdict

    def __getstate__(self) -> dict[str, Any]:
        """Without the inputs, which are held only to make the report from."""
        return vars(self) | {"_page": self._page if isinstance(self._page, str) else None}

    if not TYPE_CHECKING:  # Or a checker would accept any name.

        def __getattr__(self, name: str) -> Any:
            if name in vars(self).get("facts", ()):
                return self.facts[name]
            held = [key for key in [*vars(self), *vars(self).get("facts", ())] if not key.startswith("_")]
            raise AttributeError(f"this result has no {name!r}; it has {', '.join(dict.fromkeys(held))}")

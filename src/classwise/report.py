"""Defines the report that `compare()` returns."""

import logging
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from classwise import text
from classwise.errors import ClasswiseError
from classwise.options import Options
from classwise.outputs import check_output, write_whole
from classwise.review.results.review import Review, Suite
from classwise.review.rows.answers import EveryRow

if TYPE_CHECKING:
    import pandas as pd

log = logging.getLogger("classwise")


class Report:
    """A report is a finished review. It shows in notebooks, gives frames and saves any format."""

    def __init__(
        self,
        review: Review | Suite,
        options: Options,
        inputs: Sequence[Path],
        rows: Mapping[str, EveryRow] | None = None,
    ) -> None:
        self._review, self._rows = review, rows
        self._static, self._report_url = options.static, options.report_url
        self._inputs = [path.absolute() for path in inputs]

    @property
    def verdict(self) -> str:
        """Return the report's headline, as plain text."""
        return text.plain(self._review.verdict.headline)

    @property
    def passed(self) -> bool:
        """Tell whether the gate passed. A report without a gate has passed."""
        return self._review.gate is None or self._review.gate.passed

    @property
    def leaderboard(self) -> "pd.DataFrame":
        """Return a frame with a row for each model, best first.

        Rates are fractions, and what is undefined is NaN. With several test sets it holds the
        headline's mean, and `per_test_set` has the rest.
        """
        from classwise.render.data.frames import leaderboard_frame

        return leaderboard_frame(self._review)

    @property
    def per_test_set(self) -> "pd.DataFrame":
        """Return each test set's own leaderboard, with a row for each set and model."""
        from classwise.render.data.frames import per_test_set_frame

        if not isinstance(self._review, Suite):
            raise ClasswiseError("this review has one test set", "its numbers are in `leaderboard`")
        return per_test_set_frame(self._review)

    @property
    def per_class(self) -> "pd.DataFrame":
        """Return a frame with a row for each model and class.

        It holds support, recall, precision, F1 and false alarms.
        """
        from classwise.render.data.frames import per_class_frame

        return per_class_frame(self._review)

    @property
    def rows(self) -> "pd.DataFrame":
        """Return a frame of every test row, with each run's answer and what changed.

        The inputs' other columns are read only now, so the files must still be as they were.
        """
        from classwise.review.rows.export import every_set_table

        return every_set_table(self._every_row()).to_pandas()

    def _every_row(self) -> Mapping[str, EveryRow]:
        if self._rows is None:
            raise ClasswiseError(
                "a report that was pickled or copied has no rows", "take its `rows` before that"
            )
        return self._rows

    def to_dict(self) -> dict[str, Any]:
        """Return the whole review as plain data, with the keys of the JSON."""
        from classwise.render.data.encoding import to_dict
        from classwise.render.data.review import review_data

        return to_dict(review_data(self._review))

    def to_json(self) -> str:
        """Return the whole review as strict JSON, with null for what is undefined."""
        return "".join(self._json_pieces())

    def _json_pieces(self) -> Iterator[str]:
        from classwise.render.data.encoding import json_pieces
        from classwise.render.data.review import review_data

        return json_pieces(review_data(self._review))

    def to_markdown(self) -> str:
        """Return the review as a pull-request comment, shortened to fit one."""
        from classwise.render.markdown import to_markdown

        return to_markdown(self._review, self._report_url)

    def to_html(self, *, static: bool | None = None) -> str:
        """Return one HTML page that makes no request; `static` leaves out the JavaScript."""
        from classwise.render.page.document import to_html

        return to_html(self._review, static=self._static if static is None else static)

    def to_pdf(self) -> bytes:
        """Return the page printed as a PDF, which needs the Pango library."""
        from classwise.render.page.pdf import to_pdf

        return to_pdf(self._review)

    def save(self, path: str | os.PathLike[str]) -> Path:
        """Write the report, or the rows as .csv or .parquet, whole or not at all; give the path."""
        target = Path(path)
        format = check_output(target, self._inputs)
        log.info("Writing %s", target)
        write_whole(target, self._content(format))
        return target

    def _content(self, format: str) -> Iterable[bytes]:
        match format:
            case "html":
                return [self.to_html().encode()]
            case "markdown":
                return [self.to_markdown().encode()]
            case "json":  # It can take hundreds of megabytes, and is never in memory all at once.
                return map(str.encode, self._json_pieces())
            case "pdf":
                return [self.to_pdf()]
        from classwise.review.rows.export import rows_file

        return [rows_file(self._every_row(), format)]

    def _to_terminal(self, width: int) -> str:
        from classwise.render.terminal.summary import review_summary

        return review_summary(self._review, width) + "\n"

    @property
    def _search_may_help(self) -> bool:
        return any(review.evaluation.search_may_help for review in self._review.each_set)

    def __getstate__(self) -> dict[str, Any]:
        """Leave the rows behind, which are large, may be private, and lead back to files."""
        return vars(self) | {"_rows": None}

    def __repr__(self) -> str:
        return f"<classwise.Report: {self.verdict}>"

    def __rich__(self) -> Any:
        from classwise.render.terminal.summary import RichSummary

        return RichSummary(self._review)

    def _repr_html_(self) -> str:
        """Show the verdict, and under it the page in a frame, which keeps its style to itself.

        JupyterLab strips the frame from an untrusted notebook, and the verdict then still shows.
        """
        import html

        page = html.escape(self.to_html(static=True))
        style = "width:100%;height:720px;border:0;resize:vertical"
        return (
            f"<p>{html.escape(self.verdict)}.</p>"
            f'<iframe sandbox title="Model review" style="{style}" srcdoc="{page}"></iframe>'
        )

"""The comment, as GitHub's own parser renders it."""

from html.parser import HTMLParser

import cmarkgfm
import pytest
from cmarkgfm.cmark import Options

import classwise
from samples import SAMPLES, simulate

AWKWARD = [
    "@octocat",
    "#1",
    "a|b",
    "`x`",
    "<img src=x>",
    "/close",
    "a\\|b",
    "``",
    "two\nlines",
    "**[x](y)",
    "</details>",
]


class Rendered(HTMLParser):
    def __init__(self, markdown):
        super().__init__()
        self.tags, self.tables, self.prose, self.open = set(), [], "", []
        self.feed(cmarkgfm.github_flavored_markdown_to_html(markdown, Options.CMARK_OPT_UNSAFE))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.open += [tag] * (tag != "br")
        if tag == "table":
            self.tables.append([])
        elif tag == "tr":
            self.tables[-1].append([])
        elif tag in ("td", "th"):
            self.tables[-1][-1].append("")

    def handle_endtag(self, tag):
        assert tag == "br" or self.open.pop() == tag

    def handle_data(self, text):
        self.prose += "" if "code" in self.open else text
        if {"td", "th"} & set(self.open):
            self.tables[-1][-1][-1] += text


def test_the_tables():
    markdown = classwise.compare(
        SAMPLES / "wafer", report_url="https://example.com/a b)"
    ).to_markdown()
    board, classes, confusions = Rendered(markdown).tables
    assert board[1] == [
        "inspector",
        "94.0% (92.2 to 95.3)",
        "+44.0 ▲ better (+42.1 to +45.3)",
        "96.0%",
        "88.0%",
    ]
    assert classes[2] == ["good", "99,700", "96.0% (−4.0 ▼)", "100.0%"]
    assert ["inspector", "good", "defect", "4.0%", "3,988"] in confusions
    assert "(<https://example.com/a%20b%29>)" in markdown
    assert len(markdown.split("<details>")[0].splitlines()) < 25


def test_awkward_names_stay_text_and_notify_nobody(tmp_path):
    (tmp_path / "notes.txt").write_text("\n".join(AWKWARD))
    runs = [f"{name} " for name in AWKWARD[:7]]
    frame = simulate(AWKWARD, runs=runs).assign(site=lambda rows: rows["y_true"])
    markdown = classwise.compare(
        {run.strip(): frame[["y_true", "site"]].assign(y_pred=frame[run]) for run in runs},
        baseline="/close",
        title="@octocat #1",
        notes=tmp_path / "notes.txt",
        slice="site",
        match="exact",
        require=["recall[@octocat]>=1", "recall[a|b]>=1"],
    ).to_markdown()
    page = Rendered(markdown)
    assert not page.open
    assert not page.tags & {"img", "a", "em", "pre"}
    assert not {"@", "#", "`", "|"} & set(page.prose)
    assert not any(line.lstrip("> ").startswith("/") for line in markdown.splitlines())
    cells = {cell for table in page.tables for row in table for cell in row}
    assert {name.replace("\n", " ") for name in AWKWARD} <= cells


@pytest.mark.parametrize("name", ["@octocat", "a|b", "<img src=x>", "</details>"])
def test_a_class_in_the_headline_stays_text(name):
    frame = simulate([name, "ok"], runs=["main", "new"]).assign(site="north")
    report = classwise.compare(
        frame, prediction_column=["main", "new"], metric=f"false_alarms[{name}]", slice="site"
    )
    page = Rendered(report.to_markdown())
    assert not page.open
    assert "img" not in page.tags
    assert not {"@", "`", "|"} & set(page.prose)
    assert page.tables[0][0][1] == f"False alarms of {name}"


@pytest.mark.parametrize("letter", ["x", "`", "字"])
def test_it_fits_a_comment_however_much_there_is(letter):
    runs = [f"{letter * 80}{number}" for number in range(200)]
    frame = simulate([f"{number}{letter * 80}" for number in range(40)], 300, runs)
    report = classwise.compare(
        frame, prediction_column=runs, baseline=runs[0], require="recall[*]>=1"
    )
    markdown = report.to_markdown()
    assert len(markdown.encode()) <= 64_000
    assert "Shortened to" in markdown
    assert "And 194 more" in markdown


def test_the_headline_has_one_column():
    report = classwise.compare(simulate(), prediction_column=["main", "new"], metric="accuracy")
    heading = "| Model | Plain accuracy | Change in points | Balanced accuracy | Adjusted |"
    assert heading in report.to_markdown().splitlines()

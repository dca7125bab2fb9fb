"""Writes the report as a pull-request comment."""

import re
from functools import cache
from urllib.parse import quote

import jinja2
from msgspec.structs import replace

from classwise import text
from classwise.inputs.run_info import Setting
from classwise.render.excerpts.leaderboard import leaderboard
from classwise.render.excerpts.selection import Limits
from classwise.render.excerpts.suite import view_of
from classwise.render.templating import context, environment, with_short_names
from classwise.review.results.review import Review, Suite
from classwise.review.wording.sweep import write_setting
from classwise.review.wording.verdict import asides

# GitHub takes 65,536 characters; `classwise comment` adds a marker and a link.
MOST_CHARACTERS = 64_000
NOTES_LENGTH = 2000
OPEN_FINDINGS = 3
LONGEST_TITLE = 120
# A key or a token is a long stretch of letters and digits, and an address has a colon.
_PLAIN_SETTING = re.compile(r"(?!.*[^\W_]{16})[\w .,+/()\[\]-]{1,30}")
FULL = Limits(
    leaderboard=6, runs=4, leaders=4, classes=30, worst_classes=20, pairs=5, messages=2, sets=30
)
SHORT = replace(FULL, leaders=3, classes=12, worst_classes=12, pairs=3, slices=6, sets=12)
LEAST = Limits(
    leaderboard=3,
    runs=2,
    leaders=2,
    classes=3,
    worst_classes=3,
    pairs=1,
    messages=1,
    slices=0,
    sets=3,
)
# Each attempt has the limits of the comment, and the runs of the leaderboard that it folds away.
ATTEMPTS = ((FULL, 200), (SHORT, 30), (LEAST, 0))


def to_markdown(review: Review | Suite, report_url: str | None = None) -> str:
    """Write a review in Markdown, with as much detail as fits into one comment."""
    link = report_url and quote(report_url, safe=":/?#@!$&*+,;=%~")
    template = _environment().get_template(
        "comment_suite.md" if isinstance(review, Suite) else "comment.md"
    )
    for limits, listed_runs in ATTEMPTS:
        view = view_of(review, limits)
        most_settings = limits.runs + 2
        markdown = template.render(
            context(view),
            asides=asides(review),
            board=leaderboard(view, view.leaderboard, most_settings),
            whole_board=leaderboard(view, view.best(listed_runs), most_settings),
            link=link,
            open_findings=view.findings[:OPEN_FINDINGS],
            folded_findings=view.findings[OPEN_FINDINGS:],
            notes=text.shorten(review.cover.notes or "", NOTES_LENGTH),
        )
        if len(markdown.encode()) <= MOST_CHARACTERS:
            break
    return re.sub(r"\n{3,}", "\n\n", markdown).strip() + "\n"


def _public_setting(value: Setting | None) -> str:
    """Write only numbers and short words, since any other text may be a secret."""
    is_private = isinstance(value, str) and not _PLAIN_SETTING.fullmatch(value)
    return "not shown" if is_private else write_setting(value)


def code_span(content: str) -> str:
    """Put text into a code span, the only place where a mention, reference or tag stays text."""
    fence = "`" * (1 + max(map(len, re.findall("`+", content)), default=0))
    padding = " " if len(fence) > 1 or content != content.strip() or not content else ""
    return f"{fence}{padding}{content}{padding}{fence}"


def _rich(sentence: str) -> str:
    """Write a sentence in Markdown, with users' text in code spans."""

    def write(kind: str, piece: str) -> str:
        if kind in ("model", "label", "code"):
            return code_span(piece)
        return piece.replace("<", "&lt;")

    return "".join(write(kind, piece) for kind, piece in text.pieces(sentence))


def _in_table(sentence: str) -> str:
    return _rich(sentence).replace("|", "\\|")


def _heading(title: str) -> str:
    """Write a title for a heading. Plain words go without a code span, which would look odd."""
    is_plain = len(title) <= LONGEST_TITLE and re.fullmatch(r"[^\W_]+(?:,? [^\W_]+)*", title)
    return title if is_plain else _rich(text.code(title))


@cache
def _environment() -> jinja2.Environment:
    result = environment(autoescape=False, trim_blocks=True)
    result.filters |= {"rich": with_short_names(_rich), "in_table": with_short_names(_in_table)}
    result.filters |= {"heading": _heading, "line": lambda line: code_span(text.printable(line))}
    result.filters["setting"] = _public_setting
    return result

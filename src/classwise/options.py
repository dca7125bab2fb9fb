"""Every option, once: `compare()`, the command line and the configuration file all use these."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_args

from msgspec import Struct

from classwise.errors import InputError
from classwise.option_values import check_fraction, check_pattern, convert, named_numbers
from classwise.text import quoted, suggestion

MOST_USED, OUTPUT, COMPARISON, GATE = "Most used", "Output", "Comparison", "Gate"
COLUMNS, LABELS, ROWS, FILES = "Columns (a name, or a number from 1)", "Labels", "Rows", "Files"

USUAL_BASELINES = ("main", "master", "baseline", "prod", "production")

Texts = tuple[str, ...]
_IN_SCIKIT_LEARN = {"y_true": "truth", "sample_weight": "weight_column"}


class Help(Struct, frozen=True):
    """How `--help` shows an option. One that takes no value has no `metavar`."""

    group: str
    metavar: str | None
    text: str
    short_flag: str | None = None


class Options(Struct, frozen=True, kw_only=True):
    """The options of a review. One typed `Any` is a path, or in Python also the data itself."""

    # fmt: off
    output: Annotated[tuple[Path, ...], Help(MOST_USED, "PATH",
        "Write a .html, .pdf, .md or .json report, or every row to a .csv or .parquet file. "
        "Repeatable.", "-o")] = ()
    metric: Annotated[str | None, Help(MOST_USED, "NAME",
        "What to judge by: balanced_accuracy (the default), macro_f1 (the default for multi-label "
        "data), accuracy, mcc, roc_auc, average_precision, log_loss, cost, 'recall[CLASS]', "
        "'precision_at_recall(0.8)' and more.")] = None
    baseline: Annotated[Texts, Help(MOST_USED, "NAME",
        "The run that the others are compared with. By default the one named main, master, "
        "baseline, prod or production, or else (never in a gate) the first. Repeat it to gate "
        "against several.")] = ()
    truth: Annotated[Any, Help(MOST_USED, "FILE",
        "The true labels, where the runs lack them or disagree.")] = None
    slice: Annotated[Texts, Help(MOST_USED, "COLUMN",
        "Repeat the headline numbers for each value, or for ranges as in age:40,65. "
        "Repeatable.")] = ()
    fail_on_regression: Annotated[bool | None, Help(MOST_USED, None,
        "Exit with 1 if the headline got worse by more than noise.")] = None

    title: Annotated[str | None, Help(OUTPUT, "TEXT", "The report's heading.")] = None
    notes: Annotated[Path | None, Help(OUTPUT, "FILE",
        "Your remarks: Markdown if it ends in .md.")] = None
    meta: Annotated[Texts, Help(OUTPUT, "KEY=VALUE",
        "A fact to put under the title. Repeatable.")] = ()
    sign_off: Annotated[Texts, Help(OUTPUT, "ROLE",
        "End with a line for it to sign. Repeatable.")] = ()
    static: Annotated[bool, Help(OUTPUT, None,
        "HTML without JavaScript: small, fit for e-mail.")] = False
    report_url: Annotated[str | None, Help(OUTPUT, "URL",
        "A link from the Markdown to the full report.")] = None

    against: Annotated[Texts, Help(COMPARISON, "[NAME=]REV[:PATH]",
        "The run as it is at this Git revision is a baseline. Repeatable.")] = ()
    history: Annotated[int | None, Help(COMPARISON, "N",
        "With --against: chart the last N commits that changed the run.")] = None
    run_info: Annotated[Any, Help(COMPARISON, "FILE",
        "A table of each run's settings and measurements.")] = None
    trade_off: Annotated[str | None, Help(COMPARISON, "NAME",
        "A number of --run-info, such as latency, to chart the headline against. Lower is "
        "better.")] = None
    confidence: Annotated[float, Help(COMPARISON, "LEVEL", "The level of the intervals.")] = 0.95
    find_slices: Annotated[bool, Help(COMPARISON, None,
        "Search the unused columns for slices where a run does badly.")] = False
    show: Annotated[Texts, Help(COMPARISON, "COLUMN",
        "Put its text or image beside the example rows. Repeatable.")] = ()
    costs: Annotated[Any, Help(COMPARISON, "FILE",
        "A matrix of costs: true classes down, predicted across.")] = None
    prevalence: Annotated[Texts, Help(COMPARISON, "LABEL=SHARE",
        "A class's share in production. Repeatable.")] = ()
    beta: Annotated[float | None, Help(COMPARISON, "X", "Also give each class's F-beta.")] = None

    tolerance: Annotated[float, Help(GATE, "X",
        "A fall that never fails: 0.01 is one point.")] = 0.0
    test_set_tolerance: Annotated[float, Help(GATE, "X",
        "The share of the baseline's rows that a candidate may lack or relabel.")] = 0.05
    require: Annotated[Texts, Help(GATE, "RULE",
        "Exit with 1 unless the rule holds, as in 'recall[fraud]>=0.7'. Repeatable.")] = ()

    test_sets: Annotated[bool, Help(FILES, None,
        "Each run is a folder whose entries are test sets, matched by name.")] = False
    mlflow: Annotated[str | None, Help(FILES, "EXPERIMENT",
        "RUN is an artifact's path in each of its finished runs.")] = None
    matrix: Annotated[bool, Help(FILES, None,
        "Each run is a confusion matrix, true classes down.")] = False
    repeats: Annotated[bool, Help(FILES, None,
        "A folder's files are one run, trained with several seeds. Files named seed1, seed2 and "
        "so on need no flag.")] = False
    header: Annotated[bool | None, Help(FILES, None,
        "Whether the first line names the columns.")] = None
    encoding: Annotated[str | None, Help(FILES, "NAME",
        "Of text that is not UTF-8, as in cp1252.")] = None
    sheet: Annotated[str | None, Help(FILES, "NAME", "The sheet to read in each workbook.")] = None

    truth_column: Annotated[str | None, Help(COLUMNS, "COLUMN", "The true label.")] = None
    prediction_column: Annotated[Texts, Help(COLUMNS, "COLUMN",
        "The predicted label or score. Repeat it for several models; 'none' makes the labels "
        "from the scores.")] = ()
    score_column: Annotated[Texts, Help(COLUMNS, "COLUMN",
        "The scores: one column, one for each class in order, or a pattern such as 'prob_*'; or "
        "'none'. Repeatable.")] = ()
    id_column: Annotated[Texts, Help(COLUMNS, "COLUMN",
        "The row's id. Repeat it for a longer key.")] = ()
    model_column: Annotated[str | None, Help(COLUMNS, "COLUMN",
        "Which model a row belongs to; or 'none'.")] = None
    test_set_column: Annotated[str | None, Help(COLUMNS, "COLUMN", "The row's test set.")] = None
    weight_column: Annotated[str | None, Help(COLUMNS, "COLUMN", "The row's weight.")] = None
    count_column: Annotated[str | None, Help(COLUMNS, "COLUMN",
        "How many rows a line stands for; or 'none'.")] = None
    group_column: Annotated[str | None, Help(COLUMNS, "COLUMN",
        "The patient, user or such that a row belongs to; or 'none'.")] = None

    label: Annotated[Texts, Help(LABELS, "LABEL",
        "Fix the classes and their order. Repeatable.")] = ()
    ignore_label: Annotated[Texts, Help(LABELS, "LABEL",
        "Leave out the rows with this true label. Repeatable.")] = ()
    label_names: Annotated[Any, Help(LABELS, "FILE",
        "Names for numbered classes: one a line, or JSON.")] = None
    match: Annotated[Literal["auto", "exact", "loose"], Help(LABELS, "HOW",
        "auto: 1.0 is 1 and Cat is cat; loose: true labels merge too; exact: every spelling is "
        "its own.")] = "auto"
    extract: Annotated[str | None, Help(LABELS, "HOW",
        "The answer in free text: the first or last class that it names, a pattern's first "
        "group, or none.")] = None
    multi_label: Annotated[bool | None, Help(LABELS, None,
        "A row has any number of labels, or surely one.")] = None
    label_separator: Annotated[str | None, Help(LABELS, "TEXT",
        "What stands between a row's labels. By default a comma.")] = None
    threshold: Annotated[Texts, Help(LABELS, "[RUN=]X",
        "A score above X predicts the positive class. The report suggests some. Repeatable.")] = ()
    positive: Annotated[str | None, Help(LABELS, "LABEL",
        "The class that a high score stands for.")] = None

    missing: Annotated[Literal["error", "wrong", "drop"], Help(ROWS, "WHAT",
        "For ids that a run lacks: error, wrong (count as mistakes) or drop, which also allows "
        "for missing shards.")] = "error"
    drop_duplicates: Annotated[bool, Help(ROWS, None,
        "Keep the first row of a repeated id.")] = False
    no_id: Annotated[bool, Help(ROWS, None, "Ignore ids, and pair rows by position.")] = False
    unpaired: Annotated[bool, Help(ROWS, None, "Score each run on its own rows.")] = False
    # fmt: on

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> Self:
        """Make options of keywords. One value may stand for a list, and None for the default."""
        for name in given:
            if name not in TYPES:
                hint = suggestion(_IN_SCIKIT_LEARN.get(name, name), TYPES)
                raise InputError(f"there is no option {quoted(name)}", hint)
        values = {name: value for name, value in given.items() if value is not None}
        return cls(**{name: convert(flag(name), TYPES[name], values[name]) for name in values})

    def __post_init__(self) -> None:
        check_fraction("--confidence", self.confidence, lambda x: 0.5 <= x <= 0.999999)
        check_fraction("--test-set-tolerance", self.test_set_tolerance, lambda x: 0 <= x <= 1)
        if self.beta is not None and not 0 < self.beta < 1e6:
            raise InputError(f"--beta must be a number above 0, not {self.beta:g}")
        if self.tolerance and self.fail_on_regression is None:
            raise InputError("--tolerance alone would gate nothing", "add --fail-on-regression")
        if self.label_separator is not None and not (self.multi_label and self.label_separator):
            raise InputError("--label-separator needs --multi-label, and a text that is not empty")
        if self.multi_label and self.matrix:
            raise InputError("--matrix needs one class a row, and this is multi-label data")
        if self.history is not None and not self.against:
            raise InputError("--history needs --against", "as in --against main --history 20")
        if self.history is not None and not 0 < self.history <= 500:
            raise InputError(f"--history must be from 1 to 500 commits, not {self.history}")
        if self.test_set_column and (self.test_sets or self.matrix):
            other = "--test-sets" if self.test_sets else "--matrix"
            raise InputError(
                f"--test-set-column and {other} contradict each other", "give only one"
            )
        if self.trade_off is not None and not self.has_run_info:
            raise InputError("--trade-off needs --run-info or --mlflow", "which give its number")
        if self.no_id and self.id_column:
            raise InputError("--no-id and --id-column contradict each other", "give only one")
        if self.report_url and not self.report_url.lower().startswith(("https://", "http://")):
            raise InputError("--report-url must start with https:// or http://")
        for name, share in self.shares().items():
            if not name:
                raise InputError("--prevalence needs a class", "write it as fraud=0.002")
            check_fraction(f"--prevalence {name}", share, lambda x: 0 <= x <= 1)
        if (total := sum(self.shares().values())) > 1 + 1e-9:
            raise InputError(f"the --prevalence shares add up to {total:g}, which is more than 1")
        if self.extract not in (None, "first", "last", "none"):
            check_pattern(str(self.extract))
        self.thresholds()
        self.facts()

    def is_given(self, name: str) -> bool:
        """Tell whether an option differs from its default."""
        value, default = getattr(self, name), getattr(DEFAULTS, name)
        return value is not None if default is None else bool(value != default)

    @property
    def has_gate(self) -> bool:
        """Whether any option can fail the review."""
        return bool(self.fail_on_regression or self.require)

    @property
    def has_test_sets(self) -> bool:
        """Whether the review is a suite of test sets."""
        return bool(self.test_sets or self.test_set_column)

    @property
    def has_run_info(self) -> bool:
        """Whether anything gives the runs' settings."""
        return self.run_info is not None or self.mlflow is not None

    def thresholds(self) -> dict[str, float]:
        """Give each run's threshold by name; "" holds the one for all other runs."""
        return named_numbers("--threshold", self.threshold)

    def threshold_of(self, run: str) -> float | None:
        """Give the threshold that holds for a run, if any does."""
        by_run = self.thresholds()
        return by_run.get(run, by_run.get(""))

    def facts(self) -> dict[str, str]:
        """Give the values of `--meta` by their keys."""
        facts: dict[str, str] = {}
        for fact in self.meta:
            key, equals, value = (part.strip() for part in fact.partition("="))
            if not key or not equals:
                raise InputError(f"--meta {quoted(fact)} is not KEY=VALUE", "as in Owner=Risk")
            if facts.setdefault(key, value) != value:
                raise InputError(f"--meta has two values for {quoted(key)}")
        return facts

    def shares(self) -> dict[str, float]:
        """Give the share in production of each class that `--prevalence` names."""
        return named_numbers("--prevalence", self.prevalence)


TYPES = {name: get_args(hint)[0] for name, hint in Options.__annotations__.items()}
HELP: dict[str, Help] = {name: get_args(hint)[1] for name, hint in Options.__annotations__.items()}


def flag(name: str) -> str:
    """Spell an option as the command line does."""
    return "--" + name.replace("_", "-")


def as_keywords(hint: str) -> str:
    """Say how Python spells the flags that a hint names, or nothing if it names none."""
    keywords = []
    for spelt in dict.fromkeys(re.findall(r"(?<!\S)--([a-z-]+)", hint)):
        name = spelt.replace("-", "_")
        if name in TYPES:
            keywords.append(f"{name}={'...' if HELP[name].metavar else True}")
        elif name.removeprefix("no_") in TYPES:
            keywords.append(f"{name.removeprefix('no_')}=False")
    return f" (in Python: {', '.join(keywords)})" if keywords else ""


DEFAULTS = Options()

"""Rules for columns that hold a score for each class."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
from msgspec.structs import replace

from classwise.inputs import names
from classwise.inputs.labels.from_scores import classes_in_order
from classwise.inputs.names import Role, Strength
from classwise.inputs.schema.profile import Draft
from classwise.inputs.schema.schema import Candidate
from classwise.inputs.table.amounts import is_one_hot
from classwise.inputs.table.table import Table
from classwise.metrics.scores.table import are_probabilities

Family = dict[int, str]  # Each column leads to the class that its name ends in.
PLAIN = ("prob", "pred", "yprob", "ypred")  # These prefixes can mean nothing else.


def class_scores(draft: Draft) -> Iterator[Candidate]:
    """Propose each family of columns, such as prob_cat and prob_dog, or plain cat and dog."""
    free = [c.index for c in draft.free if c.name and not c.strength(Role.SCORE, Role.PREDICTION)]
    judged = {prefix: _judge(draft, prefix, own) for prefix, own in families(draft, free).items()}
    is_plain = any(judged[prefix] for prefix in judged if not prefix or prefix.startswith(PLAIN))
    for found in filter(None, judged.values()):
        # Families of probabilities share one strength, so that two of them are a tie.
        is_strong = is_plain and found.strength is Strength.USUAL and len(found.columns) > 1
        yield replace(found, strength=Strength.STRONG) if is_strong else found


def array_scores(draft: Draft) -> Iterator[Candidate]:
    """Propose columns that have no names, or only numbers from 0, as the classes in order."""
    if draft.schema.columns(Role.PREDICTION) or not (draft.truth_file or any(draft.table.names)):
        return
    columns = tuple(column.index for column in draft.unexplained)
    values = draft.table.numbers(columns) if len(columns) > 1 and is_array(draft, columns) else None
    if values is None:
        return
    are_classes = np.isin(values[:, -1], np.arange(max(draft.vocabulary.known, 2))).all()
    if are_classes and not is_one_hot(values) and (values == np.floor(values)).all():
        reason = "hold whole numbers, which look like classes and not like scores"
        remedy = "choose one with --prediction-column and its number, or give --multi-label"
        yield Candidate(Role.SCORE, columns, Strength.DOUBTFUL, reason, remedy)
    else:
        classes = classes_in_order(draft.vocabulary, len(columns), draft.table.origin)
        yield Candidate(Role.SCORE, columns, Strength.LAST_RESORT, subjects=classes)


def top_class(draft: Draft) -> int | None:
    """Find label_0 in timm's top k, where prob_0 belongs to whatever class is in that column."""
    titles = list(map(names.simplify, draft.table.names))
    labels = [titles.index(name) for name in ("label0", "index0") if name in titles]
    if not (labels and {"prob0", "prob1"} <= set(titles)):
        return None
    scores = draft.table.numbers([titles.index("prob0"), titles.index("prob1")])
    return labels[0] if scores is not None and (scores[:, 0] >= scores[:, 1]).all() else None


def families(draft: Draft, columns: Sequence[int]) -> dict[str, Family]:
    """Group columns by what stands before the class. "" is for nothing."""
    titles, spelt = draft.table.names, draft.vocabulary.spelling_in_name
    found = defaultdict[str, Family](dict)
    for index in columns:
        for prefix, rest in names.score_readings(titles[index]):
            found[prefix][index] = spelt(rest)
    if len(columns) >= max(len(draft.vocabulary.classes), 2):
        found[""] = {index: spelt(titles[index]) for index in columns}
    return dict(found)


def is_array(draft: Draft, columns: Sequence[int]) -> bool:
    """Tell whether these columns have no names, or only their numbers from 0."""
    titles = [draft.table.names[index] for index in sorted(columns)]
    return not any(titles) or titles == [str(number) for number in range(len(titles))]


def _judge(draft: Draft, prefix: str, family: Family) -> Candidate | None:
    """Every class needs a column, but of two classes one will do."""
    table, classes = draft.table, set(draft.vocabulary.classes)
    known = {i: text for i, text in family.items() if draft.vocabulary.find(text) is not None}
    covered = set(known.values())
    one_will_do = prefix and len(classes) == 2 and len(family) == 1
    if not known or len(covered) < len(known) or not (classes <= covered or one_will_do):
        return _misnamed(draft, tuple(family)) if prefix and len(family) > 1 else None

    def proposed(strength: Strength, columns: Family = known, reason: str = "") -> Candidate:
        subjects = tuple(columns.values())
        return Candidate(Role.SCORE, tuple(columns), strength, reason, subjects=subjects)

    table.load(known)
    has_fractions = any(table[index].has_fractions for index in known)
    if "pred" in prefix and not (has_fractions or is_one_hot(table.numbers(list(known)))):
        return None  # pred_1 and pred_2 that hold labels are two models.
    if not all(table[index].holds_numbers for index in known):
        # As the only answer it wins, so that reading it names the word and its row.
        strength = Strength.UNFIT if draft.schema.columns(Role.PREDICTION) else Strength.WEAK
        return proposed(strength, reason="hold a word") if prefix and has_fractions else None
    if len(family) == 1:
        return proposed(Strength.USUAL if prefix.startswith(PLAIN) else Strength.WEAK)
    if len(known) > 1 and _are_probabilities(table, list(known)):
        return proposed(Strength.USUAL)
    if prefix:  # The rest of the family scores classes that have no rows here.
        every = {index: text for index, text in family.items() if table[index].holds_numbers}
        is_usual = _are_probabilities(table, list(every))
        return proposed(Strength.USUAL if is_usual else Strength.WEAK, every)
    if draft.truth_file and len(draft.truth_file.columns(Role.TRUTH)) > 1:
        return proposed(Strength.WEAK)  # They are named as the columns of a one-hot truth are.
    return None


def _are_probabilities(table: Table, columns: list[int]) -> bool:
    """Fractions that add up to 1 in all the first rows are no accident, so those are enough."""
    rows = table.top if table.top[columns[0]].has_fractions else table
    values = rows.numbers(columns)
    return values is not None and are_probabilities(values)


def _misnamed(draft: Draft, columns: tuple[int, ...]) -> Candidate | None:
    """Doubt probabilities that name the classes which the truth numbers, as mljar's do."""
    values = draft.table.numbers(columns)
    if values is None or not (are_probabilities(values) and draft.table[columns[0]].has_fractions):
        return None
    reason = "are probabilities, but do not name the true classes"
    remedy = "give --label-names a file with each number's class, one a line from 0"
    return Candidate(Role.SCORE, columns, Strength.DOUBTFUL, reason, remedy)

"""Which columns hold what a model said, as labels or as scores."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property

import numpy as np

from classwise.errors import InputError
from classwise.inputs.columns import names
from classwise.inputs.columns.claims import Columns, no_such_column
from classwise.inputs.columns.class_scores import claim_class_scores, not_a_score
from classwise.inputs.columns.lookalikes import check_array, check_confidence, rival_of_copy
from classwise.inputs.columns.roles import PREDICTION, SCORE, numbers_of
from classwise.inputs.labels import spelling
from classwise.inputs.labels.vocabulary import Vocabulary
from classwise.inputs.predictions import Note, Scores
from classwise.inputs.sheet import Answer
from classwise.options import Options
from classwise.text import code, listed


class AnswerFinder:
    """An answer's run is named "" if it is the table's only one."""

    def __init__(
        self,
        columns: Columns,
        vocabulary: Callable[[], Vocabulary],
        options: Options,
        notes: list[Note],
    ) -> None:
        self.columns, self.table = columns, columns.table
        self.vocabulary = vocabulary
        self.options, self.notes = options, notes

    @cached_property
    def _class_scores(self) -> Scores | None:
        return claim_class_scores(self.columns, self.vocabulary)

    def by_name(self) -> list[Answer]:
        """From the columns whose names say that they are predictions or scores."""
        if self.options.prediction_column:
            return self._answers(self._flagged())
        tiers = self._prediction_tiers()
        if any(self._holds_labels(column) for tier in tiers for column in tier):
            column = self.columns.best(tiers, "prediction_column", self._holds_labels)
            return self._answers({"": column} if column is not None else {})
        scores, models = self._class_scores, self._model_columns()
        if any(map(self._holds_labels, models.values())) or (
            len(models) > 1 and not (scores or any(tiers))
        ):
            return self._answers(models)
        if scores:
            return [Answer("", scores=scores)]
        column = self.columns.best(tiers, "prediction_column")
        return [] if column is None else [self._answer(column)]

    def by_elimination(self, truth_name: str | None) -> list[Answer]:
        """With no such column. `truth_name` is the truth file's column, where there is one."""
        free = self.columns.free
        numbered = [self.table.names[c] for c in free] == [str(n) for n in range(len(free))]
        if len(free) > 1 and (numbered or not any(self.table.names[c] for c in free)):
            values = numbers_of(self.table, free)
            if values is not None and (truth_name is not None or numbered):
                check_array(values, self.table.origin, self.vocabulary())
                self.columns.claim(SCORE, *free)
                return [Answer("", scores=Scores(values, ()))]

        scored = [column for tier in self.columns.tiers(names.SCORE) for column in tier]
        if truth_name is not None and (borrowed := self._like_the_truth(truth_name, scored)):
            return [borrowed]
        lone = self.columns.best(self.columns.tiers(names.SCORE), "prediction_column")
        if lone is None:
            lone = self.columns.only([*self._model_columns().values()], "prediction_column")
        if lone is None:
            return []
        answer = self._answer(lone, is_score=True)
        if not self.options.threshold:
            check_confidence(self.columns, lone, self.vocabulary())
        return [answer]

    def _flagged(self) -> dict[str, int]:
        wanted = self.options.prediction_column
        found = [self.columns.named("prediction_column", name) for name in wanted]
        chosen = {self.table.title(column): column for column in found if column is not None}
        if not chosen:
            raise no_such_column(
                "prediction_column", wanted[0], self.table.origin, self.table.names
            )
        return chosen

    def _answers(self, models: dict[str, int]) -> list[Answer]:
        if len(models) == 1:
            return [self._with_scores(self._answer(*models.values()))]
        return [replace(self._answer(column), run=name) for name, column in models.items()]

    def _answer(self, column: int, *, is_score: bool = False) -> Answer:
        data = self.table[column]
        if not is_score and self._holds_labels(column):
            self.columns.claim(PREDICTION, column)
            return Answer("", labels=data.labels)
        if data.numbers is None:
            raise not_a_score(data, self.table.origin)
        self.columns.claim(SCORE, column)
        return Answer("", scores=Scores(data.numbers[:, None], ()))

    def _prediction_tiers(self) -> list[list[int]]:
        first, second = self.columns.tiers(names.PREDICTION)
        derived = [c for c in self.columns.where(names.predicted_truth) if c not in first]
        titles = {names.simplify(name) for name in self.table.names}
        of_a_column = [
            column
            for column in derived
            if names.simplify(names.predicted_truth(self.table.names[column]) or "") in titles
        ]
        return [first, second + (of_a_column or derived)]

    def _model_columns(self) -> dict[str, int]:
        scored = {column for tier in self.columns.tiers(names.SCORE) for column in tier}
        return {
            names.predicting_model(self.table.names[column]) or "": column
            for column in self.columns.where(names.predicting_model)
            if column not in scored
        }

    def _holds_labels(self, column: int) -> bool:
        """Rather than scores: numbers with a fraction that is no true class."""
        data = self.table[column]
        if not data.fractions.size and not self.options.threshold:
            return True
        if data.numbers is None:
            return True
        classes = self.vocabulary().true_labels
        keys = [float(key) for key in map(spelling.key, classes) if spelling.is_number(key)]
        keys += [float(number) for number in self.vocabulary().label_names]
        if self.options.threshold and len(classes) <= 2:  # then 0 to 100 are scores too
            return bool((np.isin(data.numbers, keys) | np.isnan(data.numbers)).all())
        foreign = data.fractions[~np.isin(data.fractions, keys)]
        if len(self.vocabulary().classes) <= 2 or not foreign.size:
            return not foreign.size
        # Among many classes, a few fractions are invalid answers; mostly fractions is regression.
        return 2 * len(np.unique(foreign)) <= len(np.unique(data.numbers))

    def _with_scores(self, answer: Answer) -> Answer:
        """Scores beside a label are a bonus: a doubt about them never stops the run."""
        if answer.labels is None:
            return answer
        try:
            if self._class_scores:
                return replace(answer, scores=self._class_scores)
        except InputError:
            reason = f"In {code(self.table.origin)}, they hold a word or name other classes."
            self.notes.append(skipped_scores(None, reason))
            return answer
        leftover = [
            c for tier in self._prediction_tiers() for c in tier if not self._holds_labels(c)
        ]
        found = next(filter(None, [*self.columns.tiers(names.SCORE), leftover]), [])
        if len(found) == 1 and self.table[found[0]].numbers is not None:
            return replace(answer, scores=self._answer(found[0], is_score=True).scores)
        if found:
            titles = listed([self.table.title(column) for column in found], code)
            problem = "could each be the score" if len(found) > 1 else "holds more than numbers"
            self.notes.append(
                skipped_scores(None, f"In {code(self.table.origin)}, {titles} {problem}.")
            )
            self.columns.claim("unused score", *found)
        return answer

    def _like_the_truth(self, truth_name: str, scored: list[int]) -> Answer | None:
        """A Kaggle submission, or timm's output: the prediction is named as the truth is."""
        free, alike = self.columns.free, {"label", names.simplify(truth_name)} - {""}
        if scored:  # beside a score, y_true is surely not the prediction
            alike -= names.TRUTH[0]
        found = self.columns.where(lambda name: names.simplify(name) in alike)
        if len(free) == 1 and not scored:
            found = free
        if (column := self.columns.only(found, "prediction_column")) is None:
            return None
        answer = self._with_scores(self._answer(column))
        return replace(
            answer, may_be_truth=True, rival=rival_of_copy(self.columns, column, self.vocabulary())
        )


def skipped_scores(run: str | None, reason: str) -> Note:
    return Note("scores-skipped", "Some scores were not used.", reason, run)

"""What `compare_search` and `confirm` return: a `Comparison` with the models and their scores."""

from collections.abc import Hashable, Mapping
from dataclasses import field, replace
from typing import Any

from rademacher.arrays import Floats, Integers
from rademacher.reports.as_json import NOT_IN_JSON
from rademacher.reports.document import Report
from rademacher.results.base import result
from rademacher.results.comparison import Comparison
from rademacher.wording import counted

_LONGEST_REASON = 200


def _attached() -> Any:
    return field(metadata=NOT_IN_JSON, compare=False)


@result
class ModelComparison(Comparison):
    """The fields that `Confirmation` and `SearchComparison` share."""

    scoring: str
    best_estimator: Any = _attached()
    row_scores: Mapping[Hashable, Floats] = _attached()


@result
class Confirmation(ModelComparison):
    """What `confirm` returns. It has every field of a `Comparison`, and these.

    Attributes:
        scoring: The name of the score. Higher is better.
        best_estimator: The winning finalist itself. For an XGBoost booster that stopped early, it is a copy that is
            cut at its best iteration.
        row_scores: Each finalist's score on each row, by name. It is empty if the score is no mean over rows.
    """

    def _completed(self, report: Report) -> Report:
        fresh = (
            f"The score is {self.scoring}. The bounds are about the finalists as they are, and hold only if these "
            "rows played no part in the search."
        )
        return replace(report, title="The finalists on fresh rows", verdict=[*report.verdict, fresh])


@result
class SearchComparison(ModelComparison):
    """What `compare_search` returns. It has every field of a `Comparison`, and these.

    Attributes:
        scoring: The name of the score. Higher is better.
        best_estimator: The winner as refitted on all rows, which no bound covers. Without a refit, it is
            `validated_estimator`.
        row_scores: Each candidate's score on each validated row, by name. It is empty if the score is no mean over
            rows.
        n_splits: The number of splits.
        best_params: The winner's parameters.
        refitted: Whether the winner was refitted on all rows.
        failed: The candidates that were left out, each with its error.
        validated_estimator: The fitted model that the bounds are about, if there was one split. Otherwise it is
            None.
        rows: The position in `X` of each row of `row_scores`.
    """

    n_splits: int
    best_params: Mapping[str, Any]
    refitted: bool
    failed: Mapping[Hashable, str]
    validated_estimator: Any = _attached()
    rows: Integers = _attached()

    def _completed(self, report: Report) -> Report:
        return replace(report, verdict=[*report.verdict, self._which_model(), *self._failures()])

    def _which_model(self) -> str:
        if self.n_splits == 1:
            subject = "validated_estimator, the winner as fitted on the training rows"
        else:
            subject = f"the winner's {self.n_splits:,} fits on the training folds"
        sentence = f"The score is {self.scoring}, and the bounds are about {subject}."
        if self.refitted:
            return f"{sentence} They do not cover best_estimator, which was refitted on all rows."
        return sentence

    def _failures(self) -> list[str]:
        if not self.failed:
            return []
        name, reason = next(iter(self.failed.items()))
        first_line = reason.partition("\n")[0][:_LONGEST_REASON]
        return [
            f"Left out: {counted(len(self.failed), 'candidate')} that failed, such as {name} ({first_line})."
        ]

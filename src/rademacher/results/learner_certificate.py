"""The result of `certify` for an unfitted estimator."""

from collections.abc import Mapping, Sequence
from dataclasses import field
from typing import Any

from rademacher.reports.as_json import NOT_IN_JSON
from rademacher.reports.document import IntervalChart, Report, Table
from rademacher.reports.numbers import decimals_for
from rademacher.results.base import Bound, Result, result
from rademacher.wording import counted, percent


@result
class LearnerCertificate(Result):
    """What `certify` returns for an unfitted estimator: two fitted models, with bounds in the units of the metric.

    Each bound holds alone. It is an upper bound for a loss, and a lower bound for a score.

    Attributes:
        name: The estimator's name.
        model: The estimator as fitted to the rows that were not held out.
        metric: The name of what is bounded, such as "error" or "auc".
        metric_title: That name as the report prints it.
        cap: The most that one row's loss counts, if you gave it.
        lower_is_better: Whether the metric is a loss.
        population: What the bounds are about, such as "new rows".
        n: The number of rows in all.
        n_held_out: The number of rows that `model` did not see.
        n_features: The number of columns that the estimator got.
        errors: The number of held-out rows that `model` gets wrong. It is None unless the metric is the error rate
            or accuracy.
        score: The metric of `model` on the held-out rows.
        proved: The certificate of `model`, or None if there is no proof.
        calibrated: If there is no proof, a calibrated or approximate bound on `model`.
        why_no_proof: The reason, if `proved` is None.
        full_model: The estimator as fitted to all rows. `proved` does not cover it.
        full_proved: The proved bound on `full_model`, if you gave unlabelled rows.
        disagreement: The share of the unlabelled rows on which the two models differ.
        cross_validated: The approximate bound on `full_model`. It is None if the folds were skipped or one failed.
        cross_validated_score: The metric as cross-validation measured it.
        trivial_score: The metric of a constant prediction, or None if that is unknown.
        beats_guessing: Whether the bound on `model` is better than `trivial_score`, or None if that is unknown.
        seed: The seed of the split and of the random draws.
        notes: What was done to the data, in sentences.
        guessing_error: The error rate of always predicting the commonest label, if the metric counts errors.
        rule: Always empty. It is here so that code can read either kind of certificate.
        rademacher: Always None, since no complexity lies behind these bounds.
        theorem_3: Always None, for the same reason.
    """

    name: str
    model: Any = field(metadata=NOT_IN_JSON, compare=False)
    metric: str
    metric_title: str = field(metadata=NOT_IN_JSON)
    cap: float | None
    lower_is_better: bool
    population: str
    n: int
    n_held_out: int
    n_features: int
    errors: int | None
    score: float
    proved: Bound | None
    calibrated: Bound | None
    why_no_proof: str | None
    full_model: Any = field(metadata=NOT_IN_JSON, compare=False)
    full_proved: Bound | None
    disagreement: float | None
    cross_validated: Bound | None
    cross_validated_score: float | None
    trivial_score: float | None
    beats_guessing: bool | None
    seed: int
    notes: tuple[str, ...]
    guessing_error: float | None
    rule: tuple[str, ...] = ()
    rademacher: None = None
    theorem_3: None = None

    def report(self) -> Report:
        found = self._bounds()
        decimals = decimals_for(abs(found[0][2].value - found[0][1]) if found else 0.1)
        rows = [
            (model, f"{score:.{decimals}f}", bound.figure(decimals), bound.status, bound.method)
            for model, score, bound in found
        ]
        header = ("Model", "Score", "At most" if self.lower_is_better else "At least", "Status", "Method")
        chart = IntervalChart(
            title="From each score to its bound",
            x_label=self.metric_title,
            labels=[model for model, _, _ in found],
            values=[score for _, score, _ in found],
            lows=[min(score, bound.value) for _, score, bound in found],
            highs=[max(score, bound.value) for _, score, bound in found],
            marked=[bound.status == "proved" for _, _, bound in found],
            marked_label="Proved",
            unmarked_label="Not proved",
        )
        return Report(
            title="How well does this learner's model do on new data?",
            verdict=[*self._verdict(decimals), *self.notes],
            tables=[Table(title="Bounds", header=header, rows=rows, align="lrrll")] * bool(found),
            charts=[chart] * bool(found),
            assumptions=tuple(dict.fromkeys(each for _, _, bound in found for each in bound.assumes)),
        )

    def columns(self) -> Mapping[str, Sequence[Any]]:
        rows = [(model, score, bound.value, bound.status) for model, score, bound in self._bounds()]
        return {
            name: [row[k] for row in rows] for k, name in enumerate(("model", "score", "bound", "status"))
        }

    def _bounds(self) -> list[tuple[str, float, Bound]]:
        offered = [
            ("model", self.score, self.calibrated if self.proved is None else self.proved),
            ("full_model, by folds", self.cross_validated_score, self.cross_validated),
            ("full_model, by unlabelled rows", self.score, self.full_proved),
        ]
        return [
            (name, score, bound) for name, score, bound in offered if score is not None and bound is not None
        ]

    def _verdict(self, decimals: int) -> list[str]:
        def stated(bound: Bound) -> str:
            return f"{bound.phrase(decimals)} ({bound.status}, {percent(bound.confidence)} confidence)"

        title = self.metric_title + (
            "" if self.cap is None else f", with each row's loss capped at {self.cap:g},"
        )
        bound = self.calibrated if self.proved is None else self.proved
        sentences = [
            f"{self.name}, fitted to {self.n - self.n_held_out:,} of the {self.n:,} rows: its true {title} on "
            f"{self.population} {'has no bound' if bound is None else f'is {stated(bound)}'}.",
            f"On the {counted(self.n_held_out, 'held-out row')} it is {self.score:.{decimals}f}.",
        ]
        if self.why_no_proof:
            sentences.append(f"There is no proof: {self.why_no_proof}")
        if self.beats_guessing is False:
            sentences.append(
                f"That bound is no better than guessing: a constant prediction gets {self.trivial_score:.{decimals}f}."
            )
        if self.full_proved is not None:
            sentences.append(
                f"Fitted to all rows (full_model), it is {stated(self.full_proved)}: the two models differ on "
                f"{self.disagreement:.1%} of the unlabelled rows."
            )
        elif self.cross_validated is not None:
            sentences.append(
                f"Fitted to all rows (full_model), cross-validation puts it {stated(self.cross_validated)}."
                + " Unlabelled rows (--unlabelled, unlabelled=) would give that model a proof."
                * (self.errors is not None and self.proved is not None and self.population == "new rows")
            )
        return sentences

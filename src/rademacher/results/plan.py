"""The results of `plan`."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

from rademacher.bounds.argument_checks import MAX_ROWS
from rademacher.reports.document import Curve, CurveChart, Marker, Report, Table
from rademacher.reports.numbers import decimals_for, rounded_down, rounded_up
from rademacher.results.base import Bound, Result, result
from rademacher.wording import counted, percent

MOST_CANDIDATES = 10**100
_TITLE = "How many examples are enough?"


def curve_sizes(n: int) -> tuple[int, ...]:
    """The sample sizes that a plan shows around its own."""
    return tuple(sorted({min(max(size, 1), MAX_ROWS) for size in (n // 4, n // 2, n, 2 * n, 4 * n)}))


def _margin(value: float) -> str:
    return rounded_up(value, decimals_for(value) + (value < 0.1))


def _many(count: float) -> str:
    """A count of any size, rounded down."""
    if count >= MOST_CANDIDATES:
        return "at least 1e100"
    digits = str(int(count))
    return f"{int(count):,}" if len(digits) <= 12 else f"{digits[0]}.{digits[1]}e{len(digits) - 1}"


@result
class Plan(Result):
    """What `plan` returns without a pilot: a number of examples, and the margin that they give.

    With `n` examples or more, the winner's score and its proved bound are at most `margin` apart.

    Attributes:
        solved_for: What was left out, which is "n", "margin" or "n_candidates".
        n: The number of examples.
        margin: The most that the winner's true score can be worse than its measured score.
        n_candidates: The number of candidates, or None for a class. It is 0 if even one is too many, and `margin` is
            then that of one.
        subject: What the margin is for, in words.
        error_rate: The most that the winner will err, if you gave it.
        bound: The margin, with its method and assumptions.
        typical: The approximate answer for a typical table, or None if the worst case does not differ from it.
        textbook: The textbook's answer for what was solved for.
        textbook_method: The name of the textbook's method.
        sizes: Some numbers of examples around `n`.
        margins: The margin at each of `sizes`.
        textbook_margins: The textbook's margin at each of `sizes`.
    """

    solved_for: str
    n: int
    margin: float
    n_candidates: int | None
    subject: str
    error_rate: float | None
    bound: Bound
    typical: float | None = None
    textbook: float
    textbook_method: str
    sizes: tuple[int, ...]
    margins: tuple[float, ...]
    textbook_margins: tuple[float, ...]

    def report(self) -> Report:
        decimals = decimals_for(self.margin) + 1
        rows = [
            (f"{size:,}", rounded_up(ours, decimals), rounded_up(theirs, decimals))
            for size, ours, theirs in zip(self.sizes, self.margins, self.textbook_margins, strict=True)
        ]
        curves = [
            Curve(label=self.bound.method, xs=self.sizes, ys=self.margins),
            Curve(label=self.textbook_method, xs=self.sizes, ys=self.textbook_margins),
        ]
        title = "The margin at other sizes"
        return Report(
            title=_TITLE,
            verdict=self._verdict(),
            tables=[Table(title=title, header=("Examples", "Margin", "Textbook"), rows=rows, align="rrr")],
            charts=[_chart("How the margin shrinks with more examples", "Margin", curves, self.n)],
            assumptions=self.bound.assumes,
        )

    def columns(self) -> Mapping[str, Sequence[Any]]:
        return {
            "n": list(self.sizes),
            "margin": list(self.margins),
            "textbook_margin": list(self.textbook_margins),
        }

    def _verdict(self) -> list[str]:
        examples = counted(self.n, "example")
        promise = (
            f"With {examples}, the true score of {self.subject} is at most {_margin(self.margin)} worse than "
            f"its measured score ({self.bound.status}, {percent(self.bound.confidence)} confidence; "
            f"{self.bound.method})."
        )
        shown = _margin if self.solved_for == "margin" else _many
        others = [f"The textbook figure, from {self.textbook_method}, is {shown(self.textbook)}."]
        if self.typical is not None:
            unit = {"n": " examples", "n_candidates": " candidates"}.get(self.solved_for, "")
            typical = f"about {shown(self.typical)}{unit} (approximate)"
            others.insert(0, f"That is the worst case. For a typical table, the answer is {typical}.")
        if self.solved_for == "n":
            if (self.n_candidates or 0) > 1:
                others.append(
                    "To test only the winner, on fresh examples, plan for 1 candidate: that takes fewer."
                )
            return [f"You need {examples}.", promise, *others]
        if self.solved_for == "margin":
            return [promise, *others]
        if not self.n_candidates:
            return ["That margin is out of reach even for one candidate.", promise]
        noun = "candidate" if self.n_candidates == 1 else "candidates"
        return [f"You can afford {_many(self.n_candidates)} {noun}.", promise, *others]


@result
class PairedPlan(Result):
    """What `plan` returns for a pilot table: how many examples tell two candidates apart.

    With `n` examples, `compare` has the chance `power` of detecting that their true scores differ by `gap`. The figures
    are approximate, because they rest on the pilot's noise.

    Attributes:
        solved_for: What was left out, which is "n" or "gap".
        n: The number of examples.
        gap: The difference in true scores. It is None if `n` examples can detect no gap at all.
        bound: The gap, with its test and assumptions. It is None if `gap` is.
        detectable_gap: The smallest gap that as many examples as the pilot's can detect, or None if there is none.
        pilot_n: The number of examples in the pilot.
        pair: The two candidates of the pilot whose differences set the noise.
        n_candidates: The number of candidates that the test allows for.
        disagreement: The share of the pilot's rows on which the pair differ. It is None unless scores are 0 or 1.
        power: The chance of detecting the gap.
        confidence: The confidence of the test.
        textbook: The answer of Hoeffding's inequality for what was solved for. It is None for scores with no range.
        sizes: Some numbers of examples around `n`.
        powers: The chance of detecting the gap at each of `sizes`. It is empty if `gap` is None.
        notes: What was done to the data, in sentences.
    """

    solved_for: str
    n: int
    gap: float | None
    bound: Bound | None
    detectable_gap: float | None
    pilot_n: int
    pair: tuple[Hashable, ...]
    n_candidates: int
    disagreement: float | None
    power: float
    confidence: float
    textbook: float | None
    sizes: tuple[int, ...]
    powers: tuple[float, ...]
    notes: tuple[str, ...] = ()

    def report(self) -> Report:
        if self.bound is None:
            verdict = [
                f"No gap is large enough to detect with {counted(self.n, 'example')}. Name a gap to learn n."
            ]
            return Report(title=_TITLE, verdict=[*verdict, *self.notes])
        rows = [
            (f"{size:,}", rounded_down(power, 2)) for size, power in zip(self.sizes, self.powers, strict=True)
        ]
        title = "The chance of detecting that gap"
        curve = Curve(label=self.bound.method, xs=self.sizes, ys=self.powers)
        return Report(
            title=_TITLE,
            verdict=[*self._answer(self.bound), *self._basis(), *self.notes],
            tables=[Table(title=title, header=("Examples", "Chance"), rows=rows, align="rr")],
            charts=[_chart("How that chance grows with more examples", "Chance", [curve], self.n)],
            assumptions=self.bound.assumes,
        )

    def columns(self) -> Mapping[str, Sequence[Any]]:
        return {"n": list(self.sizes[: len(self.powers)]), "power": list(self.powers)}

    def _answer(self, bound: Bound) -> list[str]:
        examples = counted(self.n, "paired example")
        terms = (
            f"with a chance of {percent(self.power)} (approximate, from the pilot's noise; "
            f"{bound.method} at {percent(self.confidence)} "
            f"confidence, among {_many(self.n_candidates)} candidates)."
        )
        if self.solved_for == "n":
            sentences = [f"You need {examples} to detect a true gap of {bound.value:g} {terms}"]
        else:
            sentences = [f"With {examples}, a true gap of {_margin(bound.value)} is detected {terms}"]
        if self.solved_for == "n" or self.n != self.pilot_n:
            gap = self.detectable_gap
            now = "no gap" if gap is None else f"a gap of {_margin(gap)} or more"
            sentences.append(f"The pilot's {counted(self.pilot_n, 'example')} can detect {now}.")
        return sentences

    def _basis(self) -> list[str]:
        share = (
            "" if self.disagreement is None else f", which disagree on {self.disagreement:.1%} of its rows"
        )
        sentences = [
            f"The noise is measured on the pilot's candidates {self.pair[0]!r} and {self.pair[1]!r}{share}."
        ]
        if self.textbook is not None:
            figure = _many(self.textbook) if self.solved_for == "n" else _margin(self.textbook)
            sentences.append(f"The textbook figure, from Hoeffding's inequality, is {figure}.")
        return sentences


@result
class GatePlan(Result):
    """What `plan` returns for a pilot table and a `tolerance`: how many questions a gate needs.

    With `n` questions, an unchanged model passes the rule "score >= baseline - tolerance" with the chance `power`. The
    figures are approximate, because they rest on the pilot's noise.

    Attributes:
        n: The number of questions, if each is sampled as often as in the pilot.
        tolerance: The loss that the gate accepts.
        samples: Multiples of the pilot's samples of each question. They apply to both the model and its baseline.
        questions: The number of questions that each of `samples` needs.
        pilot_n: The number of questions in the pilot.
        pilot_power: The chance of passing with the pilot's questions and samples.
        pair: The two runs of the pilot whose differences set the noise.
        method: The name of the gate's test.
        power: The chance that an unchanged model passes.
        confidence: The confidence of the gate's test.
        notes: What was done to the data, in sentences.
    """

    n: int
    tolerance: float
    samples: tuple[int, ...]
    questions: tuple[int, ...]
    pilot_n: int
    pilot_power: float
    pair: tuple[Hashable, ...]
    method: str
    power: float
    confidence: float
    notes: tuple[str, ...] = ()

    def report(self) -> Report:
        rows = [
            (f"{times} x", f"{count:,}", f"{times * count / self.n:.2f} x")
            for times, count in zip(self.samples, self.questions, strict=True)
        ]
        header = ("Samples of each", "Questions", "Cost")
        return Report(
            title=_TITLE,
            verdict=[
                f"You need {counted(self.n, 'question')} for an unchanged model to pass a gate that tolerates a loss "
                f"of {self.tolerance:g}, with a chance of {percent(self.power)} (approximate, from the pilot's noise; "
                f"{self.method} at {percent(self.confidence)} confidence).",
                f"With the pilot's {counted(self.pilot_n, 'question')}, that chance is about {self.pilot_power:.0%}.",
                *self.notes,
            ],
            tables=[
                Table(title="With more samples than the pilot has", header=header, rows=rows, align="rrr")
            ],
            assumptions=[
                "The questions are independent, and the new ones are as noisy as the pilot's.",
                f"{self.pair[0]!r} and {self.pair[1]!r} are two runs of one model. If they are not, more samples "
                "help less than the table says.",
            ],
        )

    def columns(self) -> Mapping[str, Sequence[Any]]:
        return {"samples": list(self.samples), "questions": list(self.questions)}


def _chart(title: str, y_label: str, curves: Sequence[Curve], n: int) -> CurveChart:
    marker = Marker(label=counted(n, "example"), value=n)
    return CurveChart(
        title=title, x_label="Examples", y_label=y_label, curves=curves, log_x=True, markers=[marker]
    )

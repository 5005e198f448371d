"""A `Comparison` as a short summary, and as a full report."""

import re

from rademacher.reports.document import Report
from rademacher.results import comparison_sentences as say
from rademacher.results import comparison_tables as tables
from rademacher.results.backtest_report import backtest_table, p_value_sentences
from rademacher.results.comparison_charts import all_charts, main_chart
from rademacher.results.comparison_figures import ComparisonFigures
from rademacher.wording import counted

_TITLE = "How much of the best score is luck?"
_PLAIN_ROLE = r"[^()]*\((the id|the labels|the groups|the dates|the tasks|a category)\)"
# The premises that most tables have, and what is left of each in a summary. Any other is shown whole.
_ROUTINE = {
    rf"Compared .*(; nothing was left out|Not candidates: {_PLAIN_ROLE}((, | and ){_PLAIN_ROLE})*)\.": "",
    r"(Higher|Lower) is better\.( Scores (can only be 0 or 1, .*|lie in .*, the declared range\.))?": "",
    r"(?:Higher|Lower) is better\. Scores lie in (\[.*\]), judging .*": r"no score can leave \1 (--range)",
    r"(?:Higher|Lower) is better\. Scores are unbounded, .*": "rare extremes are no worse than those seen",
    r"The (rows|examples) are independent draws from the population that you care about\.": r"the \1 are independent",
    r"The ([\d,]+) groups are independent; rows within one need not be\. .*": r"the \1 groups are independent",
    r"The number of rows was fixed beforehand\. .*": "the number of rows was fixed (--looks)",
    r"No other candidate was tried; .*": "nothing else was tried (--tried) or tuned on these rows",
    r"The (baseline|challenger) was named before the scores were seen.*": r"the \1 was named beforehand",
}


def comparison_summary(result: ComparisonFigures) -> Report:
    decimals, own = say.decimals_of(result), result.challenger
    has_ranking = len(result.candidates) > 1 and not own
    verdict = [say.read_as(result)]
    if own:
        verdict += say.challenger_verdict(result, own, decimals)
        verdict.append(f"The bounds are about {result.population}, and rest on {counted(result.n, 'row')}.")
    else:
        verdict.append(say.answer(result, decimals))
    verdict += [*p_value_sentences(result), *_warnings(result, decimals)]
    if not own and result.n_tried > 1:
        verdict.append(say.luck(result, decimals))
    if has_ranking:
        verdict.append(say.best_set(result))
        verdict += say.gain_over_baseline(result, result.baseline, decimals) if result.baseline else []
    by_task = tables.challenger_tasks_table if own else tables.tasks_table
    return Report(
        title=_TITLE,
        verdict=[*verdict, *say.no_proof(result)],
        tables=[*([tables.top_table(result, decimals)] if has_ranking else []), by_task(result, decimals)],
        slow_charts=main_chart(result, decimals),
        assumptions=_shortened(_premises(result)),
        answer_at=1,
        has_more=True,
    )


def comparison_report(result: ComparisonFigures) -> Report:
    decimals, own = say.decimals_of(result), result.challenger
    verdict = [say.read_as(result), *(say.challenger_verdict(result, own, decimals) if own else ())]
    verdict.append(say.answer(result, decimals))
    verdict += [*p_value_sentences(result), *_warnings(result, decimals), say.luck(result, decimals)]
    if len(result.candidates) > 1:
        verdict.append(say.best_set(result))
    if any(each.best_rank == 1 and not each.could_be_best for each in result.candidates):
        verdict.append(
            "The true ranks come from a more cautious test, so some start at 1 though the candidate is not the best."
        )
    if result.n_tried > len(result.candidates) > 1:
        verdict.append(f"Ranks are among the {len(result.candidates):,} candidates in the table.")
    if result.baseline and not (own and len(result.candidates) == 2):
        verdict += say.gain_over_baseline(result, result.baseline, decimals)
    verdict += [*say.no_proof(result), *say.statuses(result, decimals), say.complexity(result, decimals)]
    return Report(
        title=_TITLE,
        verdict=verdict,
        tables=[
            *([backtest_table(result, result.backtest)] if result.backtest else ()),
            tables.bounds_table(result, decimals),
            tables.ranking_table(result, decimals),
            *([tables.flips_table(own), tables.challenger_tasks_table(result, decimals)] if own else ()),
            tables.tasks_table(result, decimals),
            tables.leaderboards_table(result, decimals),
        ],
        slow_charts=all_charts(result, decimals),
        assumptions=_premises(result),
        answer_at=1,
    )


def _warnings(result: ComparisonFigures, decimals: int) -> list[str]:
    return [
        *say.weakest_task(result, decimals),
        *say.new_groups(result, decimals),
        *result.caveats,
        *say.against_trivial(result, decimals),
        *say.backwards(result),
    ]


def _premises(result: ComparisonFigures) -> list[str]:
    return [each for each in result.assumptions if each not in result.caveats]


def _shortened(premises: list[str]) -> list[str]:
    """The routine ones become clauses of one sentence."""
    whole, clauses = [], []
    for premise in premises:
        for pattern, clause in _ROUTINE.items():
            if found := re.fullmatch(pattern, premise):
                clauses += [found.expand(clause)] if clause else []
                break
        else:
            whole.append(premise)
    if sentence := "; ".join(clauses):
        whole.append(f"{sentence[0].upper()}{sentence[1:]}.")
    return whole

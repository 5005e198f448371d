"""What a comparison prints and draws by default."""

import re
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

import rademacher
from rademacher.reports.document import Report
from rademacher.reports.terminal import to_text

SWEEP = Path(__file__).parents[2] / "examples" / "digits_sweep.csv"


def right(*rates, n=400):
    names = ["old", "new", "other"]
    return dict(zip(names, (np.random.default_rng(0).random((n, len(rates))) < rates).T, strict=False))


def costs():
    return {
        "id": np.tile(np.arange(90), 2),
        "site": np.tile(np.repeat(["Leeds", "Oslo", "Lyon"], 30), 2),
        "model": np.repeat(["old", "new"], 90),
        "dollars": np.random.default_rng(0).gamma(2, 1, 180),
    }


def by_site(**options):
    return rademacher.compare(costs(), by="site", score_column="dollars", lower_is_better=True, **options)


def titles(figure):
    plt.close(figure)
    return [" ".join(part.texts[0].get_text().split()) for part in figure.subfigs]


def test_the_readme_example_is_short_and_the_details_have_the_rest(run):
    text = run("compare", SWEEP).stdout
    words = re.sub(r"(?s)Rank  .*?more\n", "", text).split()
    assert 80 < len(words) <= 130
    details = run("compare", SWEEP, "--details").stdout
    for rest in "Rademacher complexity", "Behind at most", "Scores can only be 0 or 1":
        assert (rest in text, rest in details) == (False, True)


def test_a_challenger_gets_one_gain_and_no_ranking():
    result = rademacher.compare(right(0.6, 0.7, 0.8), baseline="old", challenger="new")
    text = " ".join(str(result).split())
    assert text.count("true gain") == 1
    assert not re.search("luck|Rank|could really", text)
    assert "about new rows" in text


def test_one_candidate_gets_no_ranks():
    text = str(rademacher.compare(right(0.6)))
    assert "the only candidate" in text
    assert not re.search("luck|Rank", text)


@pytest.mark.parametrize("options", [{}, {"baseline": "old"}])
def test_the_words_are_the_users(options):
    text = str(by_site(**options))
    assert "Site  " in text
    assert not re.search(r"(?i)\b(task|score)s?\b", text.replace("score_range", ""))


def test_the_weakest_site_is_named():
    result = by_site()
    costs = {
        site: next(c.score for c in board.candidates if c.name == result.winner)
        for site, board in result.by.items()
    }
    assert f"does worst on {max(costs, key=costs.get)} " in " ".join(result.summary().verdict)


def test_an_unusual_premise_is_kept_whole():
    table = right(0.6, 0.7) | {"note": np.arange(400) * 0.37}
    result = rademacher.compare(table, exclude="note", n_tried=9)
    kept = result.summary().assumptions
    assert [each for each in result.assumptions if "note" in each or "unlisted" in each] == list(kept[:2])


def test_a_range_that_was_only_seen_is_a_premise_of_the_summary():
    result = rademacher.compare(np.random.default_rng(0).random((50, 2)))
    assert "No score can leave [0, 1] (--range)" in str(result)


def test_plot_is_one_picture_and_the_others_have_names():
    result = rademacher.compare(rademacher.read_scores(SWEEP))
    [title] = titles(result.plot())
    assert title.endswith("the first 15 of 56")
    assert titles(result.plot("luck")) == ["The winner against coin flips"]
    assert len(titles(result.plot("all"))) == 5
    with pytest.raises(rademacher.InputError, match="'scores', 'luck', 'ranks' and 'all'"):
        result.plot("by")


def test_with_sites_the_picture_shows_the_sites():
    result = by_site()
    [chart] = result.summary().slow_charts
    assert sorted(chart.labels) == ["Leeds", "Lyon", "Oslo"]
    for site, value in zip(chart.labels, chart.values, strict=True):
        assert {each.name: each.score for each in result.by[site].candidates}[result.winner] == value


def test_all_pictures_mark_the_same_candidates():
    result = rademacher.compare(rademacher.read_scores(SWEEP))
    scores, _, ranks = result.report().slow_charts
    assert any(each.best_rank == 1 and not each.could_be_best for each in result.candidates)
    assert (scores.marked, scores.marked_label) == (ranks.marked, ranks.marked_label)


@pytest.mark.parametrize(
    "form", [[], ["--details"], ["--markdown"], ["--csv", "-"], ["--candidates", "none"]]
)
def test_no_line_starts_with_a_workflow_command(form, run, tmp_path):
    path = tmp_path / "scores.csv"
    path.write_text("id,::error::a,::stop-commands::b\n" + "".join(f"{k},1,{k % 2}\n" for k in range(30)))
    text = run("compare", path, *form).output
    assert "error::a" in text
    assert not re.search(r"(?m)^\s*::", text)


def test_nor_where_a_long_word_is_broken():
    assert "\n::" not in to_text(Report(title="", verdict=["a" * 100 + "::error::b"]))


def test_the_series_of_a_panel_are_new_in_the_same_period_only():
    rng = np.random.default_rng(0)
    dates = np.tile(np.arange("2020-01-01", "2020-02-10", dtype="datetime64[D]"), 30)
    table = {"series": np.repeat([f"s{k}" for k in range(30)], 40), "date": dates}
    table |= {name: rng.normal(size=1200) for name in ("actual", "arima", "ets")}
    result = rademacher.compare(table, y="actual", metric="mae", groups="series")
    assert result.population.endswith("from the same period")


def test_a_series_without_a_name_has_scores():
    text = str(rademacher.compare(pd.Series({"heron": 0.792, "osprey": 0.774, "wren": 0.65}), n=500))
    assert "ranked by score" in text
    assert "highest score" in text

import json

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import optimize, stats

from rademacher import InputError, Question, audit
from rademacher.bounds.binomial import clopper_pearson_lower, clopper_pearson_upper
from rademacher.bounds.group_gaps import corner_levels, least_gaps


def people(n=3000, seed=0):
    """Group b has more false positives and fewer false negatives, so its error rate hides both."""
    rng = np.random.default_rng(seed)
    race, y = rng.choice(["a", "b", "c"], n, p=[0.5, 0.4, 0.1]), rng.random(n) < 0.5
    wrong = rng.random(n) < np.where(race == "b", np.where(y, 0.05, 0.35), 0.2)
    columns = {"race": race, "sex": rng.choice(["f", "m"], n), "age": rng.integers(18, 80, n)}
    return pd.DataFrame({**columns, "y": y, "guess": y ^ wrong})


def by(columns, frame=None, **options):
    return audit(people() if frame is None else frame, y="y", predictions="guess", by=columns, **options)


def labels(result):
    return [row.group for row in result.rates if row.measure == "error rate"]


def test_the_bounds_are_pinned():
    angles = np.linspace(np.arccos(0.9), np.arcsin(0.9), 13)

    def held(radius):  # summed over the step in which the least of two uniforms falls
        a, b = stats.norm.sf(radius * np.cos(angles)), stats.norm.sf(radius * np.sin(angles))
        return ((1 - a - b) ** 2 - np.append((1 - a[1:] - b[:-1]) ** 2, 0)).sum()

    radius = optimize.brentq(lambda r: held(r) - 0.95, 1, 9)
    a, b = stats.norm.sf(radius * np.cos(angles)), stats.norm.sf(radius * np.sin(angles))
    result = audit(None, np.r_[np.arange(100) < 40, np.arange(200) < 20], by=["a"] * 100 + ["b"] * 200)
    (gap,) = result.worse
    assert result.rates[0].at_least.value == pytest.approx(stats.beta.ppf(a[0], 40, 61), abs=1e-8)
    assert gap.at_least.value == pytest.approx(min(stats.beta.ppf(a, 40, 61) - stats.beta.isf(b, 21, 180)))
    assert gap.at_most.value == pytest.approx(max(stats.beta.isf(a, 41, 60) - stats.beta.ppf(b, 20, 181)))
    assert (gap.group, gap.other, gap.at_least.status) == ("a", "b", "proved")


@pytest.mark.parametrize("groups", [1, 2, 30])
def test_the_levels_spend_the_failure_probability_exactly(groups):
    uniforms, levels = np.random.default_rng(0).random((50_000, groups)), np.array(corner_levels(groups, 0.1))
    held = (uniforms.min(1)[:, None] > levels) & (1 - uniforms.max(1)[:, None] > levels[::-1])
    assert held.any(1).mean() == pytest.approx(0.9, abs=0.005)


def test_two_groups_are_covered_at_every_pair_of_rates():
    levels, sizes = np.array(corner_levels(2, 0.2)), (12, 40)
    counts = np.concatenate([np.arange(n + 1) for n in sizes])
    ns, first = np.repeat(sizes, np.add(sizes, 1)), sizes[0] + 1
    lows, highs = (
        f(counts[:, None], ns[:, None], levels) for f in (clopper_pearson_lower, clopper_pearson_upper)
    )
    least = least_gaps(lows, highs)
    for p, q in np.random.default_rng(0).random((300, 2)):
        truth = np.where(ns == sizes[0], p, q)
        chances = stats.binom.pmf(counts, ns, truth) * (lows[:, 0] <= truth) * (truth <= highs[:, 0])
        held = (least[:first, first:] <= p - q) & (q - p >= least[first:, :first].T)
        assert chances[:first] @ held @ chances[first:] >= 0.8


def test_each_rate_is_the_usual_one():
    frame = people()
    table, own = by("race").to_frame().filter(group="b"), frame[frame.race == "b"]
    expected = [(own.y != own.guess), own.guess[~own.y], ~own.guess[own.y], own.y[own.guess]]
    assert table["measure"].to_list() == [
        "error rate",
        "false positive rate",
        "false negative rate",
        "precision",
    ]
    assert table["rate"].to_list() == pytest.approx([each.mean() for each in expected])
    assert table["size"].to_list() == [len(each) for each in expected]
    assert ((table["gap_at_least"] < table["gap"]) & (table["gap"] < table["gap_at_most"])).all()


def test_the_verdict_leads_with_the_strongest_finding_of_any_rate():
    result = by("race")
    assert result.report().verdict[0].startswith(f"The {result.worse[0].measure} is higher where race is")
    found = {(gap.measure, gap.group, gap.other) for gap in result.worse}
    assert {
        ("false positive rate", "b", "a"),
        ("false negative rate", "a", "b"),
    } <= found
    assert all(measure != "error rate" for measure, _, _ in found)
    searched = audit(people(), y="y", predictions="guess", depth=1)
    assert not searched.worse
    # Its lower bound is 0.056 above the rest, and that of the false positive rate 0.048.
    assert str(searched).startswith("The false negative rate is proved worse where race = a")


def test_a_lower_precision_is_the_worse_one():
    result = by("race", people(20_000))
    assert {gap.group for gap in result.worse if gap.measure == "precision"} == {"b"}


def test_several_columns_share_the_failure_probability_or_are_crossed():
    both = by(["race", "sex"])
    assert both.rates[0].at_most.value == pytest.approx(by("race", confidence=0.975).rates[0].at_most.value)
    assert by("race,sex").to_json() == both.to_json()
    assert labels(by(["race", "sex"], cross=True))[:3] == ["a & f", "a & m", "b & f"]


def test_missing_values_and_groups_without_positives_keep_their_rows():
    frame = people()
    frame.loc[:9, "race"] = None
    frame.loc[10, ["race", "y", "guess"]] = "alone", False, False
    result = by("race", frame)
    assert labels(result) == ["a", "alone", "b", "c", "(missing)"]
    (row,) = [r for r in result.rates if (r.group, r.measure) == ("alone", "false negative rate")]
    assert (row.size, row.rate, row.gap, row.at_least.value, row.at_most.value) == (0, None, None, 0, 1)
    assert "Nothing is known of the false negative rate where race is alone" in result.to_html()
    assert "no gap" in str(by(["one"] * 3000))


def test_numbers_are_proved_only_at_cut_points_fixed_beforehand():
    fixed, automatic = by("age:30:50"), by("age")
    assert labels(fixed) == ["under 30", "30 to under 50", "50 and over"]
    assert fixed.rates[0].size == (people().age < 30).sum()
    assert (fixed.rates[0].at_most.status, automatic.rates[0].at_most.status) == ("proved", "approximate")
    assert labels(by(automatic.notes[0].split("'")[-2])) == labels(automatic)


def test_many_groups_list_few_pairs_and_lose_no_worse_group():
    codes = np.repeat(np.arange(30), [900] + [300] * 29)
    losses = np.random.default_rng(0).random(len(codes)) < np.select(
        [codes == 7, codes == 9], [0.4, 0.02], 0.3
    )
    result = audit(None, losses, by=codes)
    assert len(result.gaps) < 60
    assert (result.worse[0].group, result.worse[0].other) == ("7", "9")
    assert result.worse[0].at_least.value == result.spreads[0].at_least.value


def test_losses_without_labels_are_bounded_in_their_own_units():
    frame = people(600)
    losses = 10 + np.random.default_rng(1).random(600) * np.where(frame.sex == "f", 5, 2)
    (gap,) = audit(frame, losses, by="sex", loss_range=(10, 20)).worse
    assert (gap.measure, gap.group) == ("mean loss", "f")
    assert 1 < gap.at_least.value < 1.5 < gap.at_most.value < 2


def test_related_rows_count_once_and_a_by_column_hides_no_dependence():
    frame = people(200).assign(patient_id=range(200))
    repeated = pd.concat([frame] * 5, ignore_index=True)
    assert by("race", repeated).one_row_each.to_frame().equals(by("race", frame).to_frame())
    with pytest.raises(Question, match="--independent"):
        by("patient_id", repeated)
    assert by("patient_id", repeated, groups=False).n == 1000
    assert by("fold", frame.assign(fold=np.arange(200) % 5)).rates[0].at_most.status == "approximate"


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ("rase", "Did you mean 'race'"),
        ("race:3", "only a column of numbers"),
        ("age:old", "at numbers"),
        ([], "needs the name"),
        (np.zeros(7), "7 values for 3,000 rows"),
        (np.arange(3000).astype(str), "limit is 250"),
    ],
)
def test_bad_input_is_named(columns, message):
    with pytest.raises(InputError, match=message):
        by(columns)


def test_the_command(run, tmp_path):
    path, page, table = tmp_path / "people.csv", tmp_path / "page.html", tmp_path / "table.csv"
    people().to_csv(path, index=False)
    line = ("audit", path, "--target", "y", "--prediction", "guess")
    outcome = run(*line, "--by", "race", "--json", "--html", page, "--csv", table, "--fail-if-worse")
    assert (outcome.exit_code, json.loads(outcome.stdout)) == (1, json.loads(by("race").to_json()))
    assert page.read_text().count("<svg") >= 4
    assert pl.read_csv(table).height == 12
    assert run(*line, "--by", "sex", "--fail-if-worse").exit_code == 0
    assert run(*line, "--by", "sex", "--depth", 3).exit_code == run(*line, "--cross").exit_code == 2

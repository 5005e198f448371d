"""The same data, given to every public call that takes it, is read the same way."""

import itertools
import json
from functools import cache

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.tree import DecisionTreeClassifier

import rademacher
from rademacher import InputError, classes
from rademacher.data.asking import Question

N, GROUPS = 240, 60
GROUP_OF_ROW = np.repeat(np.arange(GROUPS), N // GROUPS)
WARDS = np.array([f"g{k}" for k in GROUP_OF_ROW], object)
PATIENTS = 1000 + GROUP_OF_ROW
DATES = pd.date_range("2024-01-01", periods=N)
QUICK = {"n_draws": 20, "rng": 0, "n_jobs": 1}


def examples(n=N, **columns):
    """Two features, and labels that follow the first."""
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"a": rng.normal(size=n), "b": rng.normal(size=n), **columns})
    return X, (X["a"] + rng.normal(scale=0.5, size=n) > 0).astype(int).rename("label")


def predicted(X, y, feature="a"):
    """The later of the two labels where the feature is positive."""
    labels = sorted(set(pd.Series(y).dropna()))
    return np.array([labels[0], labels[-1]])[(X[feature].to_numpy() > 0).astype(int)]


def scores(X, y):
    """Where the sign of each feature is right, beside the other columns of X."""
    hits = {f"by_{name}": (predicted(X, y, name) == np.asarray(y)).astype(int) for name in "ab"}
    return X.drop(columns=["a", "b"]).assign(**hits)


def tree(depth=None):
    return DecisionTreeClassifier(max_depth=depth, random_state=0)


def compare(X, y, **options):
    return rademacher.compare(scores(X, y), **options, **QUICK)


def complexity(X, y, **options):
    return rademacher.complexity(scores(X, y), **options, **QUICK)


def plan(X, y, **options):
    return rademacher.plan(pilot=scores(X, y), **options)


def confirm(X, y, **options):
    finalists = {f"by_{name}": lambda rows, name=name: predicted(rows, y, name) for name in "ab"}
    return rademacher.confirm(finalists, X, y, **options, **QUICK)


def compare_search(X, y, **options):
    return rademacher.compare_search({"stump": tree(1), "deep": tree()}, X, y, cv=0.25, **options, **QUICK)


def probe(X, y, **options):
    return rademacher.probe(tree(), X, y, cv=3, n_draws=2, rng=0, n_jobs=1, **options)


def certify(X, y, **options):
    return rademacher.certify(classes.Stumps(), X, y, **options, **QUICK)


def audit(X, y, **options):
    return rademacher.audit(X, y=y, predictions=predicted(X, y), depth=1, **options, **QUICK)


def threshold(X, y, **options):
    return rademacher.threshold("a", y, data=X, min_recall=0.5, rng=0, **options)


DRAW_ONE_ROW = [certify, audit, threshold]
TAKE_LABELS = [confirm, compare_search, probe, *DRAW_ONE_ROW]
TAKE_GROUPS = [compare, complexity, *TAKE_LABELS]  # plan refuses groups, so it has tests of its own
TAKE_TIME = [compare, confirm, compare_search, *DRAW_ONE_ROW]


def each(calls):
    return pytest.mark.parametrize("call", calls, ids=lambda call: call.__name__)


def figures(result):
    """Every number in a result. Its words may differ with the names in the data."""

    def numbers(value):
        if isinstance(value, dict | list):
            return [
                x for part in (value.values() if isinstance(value, dict) else value) for x in numbers(part)
            ]
        return [value] if isinstance(value, int | float) else []

    return numbers(json.loads(result.to_json()))


@cache
def plain(call):
    return figures(call(*examples()))


@cache
def grouped(call):
    return figures(call(*examples(), groups=WARDS))


def is_proved(result):
    names = ("proved", "overall_at_most", "recall")
    bound = next(getattr(result, name) for name in names if hasattr(result, name))
    return bound is not None and bound.status == "proved"


def units(result):
    result = getattr(result, "one_row_each", None) or result
    return getattr(result, "n_units", result.n)


def fewest_stump_errors(X, y):
    values = X.to_numpy()
    errors = ((values[:, None] >= values) != y.to_numpy()[:, None, None]).sum(axis=0)
    return min(errors.min(), len(y) - errors.max())


# Plain rows


def test_every_call_finds_the_same_accuracy():
    X, y = examples()
    accuracy = np.mean((X["a"] > 0) == y)
    for result in compare(X, y), confirm(X, y):
        assert (result.winner, result.score) == ("by_a", pytest.approx(accuracy))
    assert audit(X, y).overall == pytest.approx(1 - accuracy)
    assert certify(X, y).errors == fewest_stump_errors(X, y)
    assert threshold(X, y).n_positive == y.sum()
    assert plan(X, y).disagreement == pytest.approx(np.mean((X["a"] > 0) != (X["b"] > 0)))


def test_one_candidate_gets_the_clopper_pearson_bound_from_compare_and_confirm():
    X, y = examples()
    hits = scores(X, y)["by_a"]
    expected = stats.beta.ppf(0.05, hits.sum(), N - hits.sum() + 1)
    assert rademacher.compare(hits, **QUICK).proved.value == pytest.approx(expected)
    assert rademacher.confirm(lambda rows: predicted(rows, y), X, y).proved.value == pytest.approx(expected)


# Groups


def with_wards(call, wards):
    """A model gets every column, so for those calls the wards are the index."""
    X, y = examples(ward=wards)
    return (X.set_index("ward"), y.to_numpy()) if call in (compare_search, probe) else (X, y)


@each(TAKE_GROUPS)
def test_groups_are_a_column_name_or_labels(call):
    assert figures(call(*with_wards(call, WARDS), groups="ward")) == grouped(call) != plain(call)
    assert figures(call(*examples(), groups=list(WARDS))) == grouped(call)


@each([compare, confirm, compare_search, *DRAW_ONE_ROW])
def test_a_group_counts_once(call):
    share = 0.25 if call is compare_search else 1
    assert units(call(*examples(), groups=WARDS)) == share * GROUPS


def test_complexity_gives_a_group_one_sign():
    X, y = examples(40)
    groups = np.repeat(np.arange(10), 4)
    totals = scores(X, y).groupby(groups).sum().to_numpy()
    signs = np.array(list(itertools.product([-1, 1], repeat=10)))
    result = rademacher.complexity(scores(X, y), groups=groups)
    assert result.value == pytest.approx((signs @ totals).max(axis=1).mean() / 40)


@each([*TAKE_GROUPS, plan])
def test_groups_false_changes_nothing_for_plain_rows(call):
    assert figures(call(*examples(), groups=False)) == plain(call)


@each([compare, confirm, *DRAW_ONE_ROW])
@pytest.mark.parametrize("ids", [PATIENTS, [f"P{k}" for k in PATIENTS]], ids=["numbers", "text"])
def test_an_id_that_repeats_gives_the_groups(call, ids):
    assert units(call(*examples(patient_id=ids))) == GROUPS


@pytest.mark.parametrize(
    ("call", "column"),
    [
        (compare_search, {"patient_id": PATIENTS}),
        (probe, {"patient_id": PATIENTS}),
        (compare_search, {"day": GROUP_OF_ROW}),
    ],
)
def test_individuals_and_dates_among_a_models_features_get_a_question(call, column):
    with pytest.raises(Question, match="the model would get as a feature"):
        call(*examples(**column))


@each([confirm, compare_search, *DRAW_ONE_ROW])
def test_groups_false_overrules_an_id_that_repeats(call):
    share = 0.25 if call is compare_search else 1
    assert units(call(*examples(patient_id=PATIENTS), groups=False)) == share * N


@each(TAKE_GROUPS)
def test_a_stray_space_makes_no_new_group(call):
    spaced = WARDS.copy()
    spaced[::2] += " "
    assert figures(call(*examples(), groups=spaced)) == grouped(call)
    assert figures(call(*with_wards(call, spaced), groups="ward")) == grouped(call)


def test_plan_refuses_a_grouped_pilot():
    for columns, groups in ({"ward": WARDS}, "ward"), ({}, WARDS), ({"patient_id": PATIENTS}, None):
        with pytest.raises(InputError, match="grouped or dated"):
            plan(*examples(**columns), groups=groups)


@each([*TAKE_GROUPS, plan])
@pytest.mark.parametrize(
    ("groups", "message"),
    [("wart", "wart"), (WARDS[1:], "240"), (True, "groups"), ([None, *WARDS[1:]], "row 0")],
    ids=["no such column", "too few", "true", "one missing"],
)
def test_unusable_groups_are_refused(call, groups, message):
    with pytest.raises(InputError, match=message):
        call(*examples(), groups=groups)


@each(DRAW_ONE_ROW)
def test_groups_that_leave_six_rows_of_thousands_get_a_question(call):
    X, y = examples(7000, site=np.resize(list("uvwxyz"), 7000))
    with pytest.raises(Question, match="6 of 7,000") as asked:
        call(X, y, groups="site")
    assert call(X, y, **asked.value.readings[0].options).n == 7000


def noise_by_patient():
    """Each patient has a coin flip for a label, and features that tell only who the patient is."""
    rng = np.random.default_rng(1)
    patient = np.repeat(np.arange(80), 10)
    features = rng.normal(size=(80, 2))[patient] + rng.normal(scale=1e-4, size=(800, 2))
    X = pd.DataFrame(features, columns=["a", "b"]).assign(patient_id=patient)
    return X, rng.permutation(np.arange(80) % 2)[patient]


def test_a_search_proves_nothing_on_noise_by_patient():
    X, y = noise_by_patient()
    assert compare_search(X, y, groups="patient_id").proved.value < 0.5
    assert compare_search(X, y, groups=False).proved.value > 0.9


def test_certify_proves_nothing_on_noise_by_patient():
    X, y = noise_by_patient()
    model = tree().fit(X[["a", "b"]], y)
    result = rademacher.certify(model, X, y, **QUICK)
    assert result.n == 80
    assert result.proved.value >= 0.5
    assert rademacher.certify(model, X[["a", "b"]], y, **QUICK).proved.value < 0.5


def test_probe_keeps_a_patient_within_one_fold():
    X, y = noise_by_patient()
    assert probe(X, y, groups="patient_id").cross_validated_error > 0.3
    assert probe(X, y, groups=False).cross_validated_error < 0.05


def padded_ids(n):
    """1, 001, 2, 002 and so on."""
    return [f"{zeros}{k + 1}" for k in range(n // 2) for zeros in ("", "00")]


@pytest.mark.parametrize("n", [120, 30_000])
def test_1_and_001_are_one_id_in_a_table_of_any_size(tmp_path, n):
    table = scores(*examples(n, id=padded_ids(n)))
    table.to_csv(tmp_path / "scores.csv", index=False)
    for source in table, rademacher.read_scores(tmp_path / "scores.csv"):
        assert rademacher.compare(source, **QUICK).n_units == n // 2


@each([compare, confirm, *DRAW_ONE_ROW])
def test_1_and_001_are_one_id_in_every_call(call):
    assert units(call(*examples(patient_id=padded_ids(N)))) == N // 2
    assert units(call(*examples(), groups=padded_ids(N))) == N // 2


# The pandas index


def labelled(X, y):
    index = pd.Index(np.random.default_rng(2).permutation(N) * 7 + 3)
    return X.set_axis(index), y.set_axis(index)


@each(TAKE_LABELS)
def test_labels_in_another_order_are_aligned(call):
    X, y = labelled(*examples())
    assert figures(call(X, y.sort_index())) == plain(call)


@each(TAKE_GROUPS)
def test_groups_in_another_order_are_aligned(call):
    X, y = labelled(*examples())
    groups = pd.Series(WARDS, X.index).sort_index()
    assert figures(call(X, y, groups=groups)) == grouped(call)


@each(TAKE_LABELS)
def test_shuffled_labels_beside_an_index_that_may_have_been_reset_are_refused(call):
    X, y = examples()
    with pytest.raises(InputError, match="another order"):
        call(X, y.sample(frac=1, random_state=0))


@each(TAKE_GROUPS)
def test_shuffled_groups_beside_an_index_that_may_have_been_reset_are_refused(call):
    with pytest.raises(InputError, match="another order"):
        call(*examples(), groups=pd.Series(WARDS).sample(frac=1, random_state=0))


def test_series_without_a_frame_are_aligned():
    X, y = labelled(*examples())
    apart = rademacher.threshold(X["a"], y.sort_index(), min_recall=0.5, rng=0)
    assert figures(apart) == figures(threshold(X, y))
    table = scores(X, y)
    paired = rademacher.plan(pilot={"by_a": table["by_a"], "by_b": table["by_b"].sort_index()})
    assert paired.disagreement == pytest.approx(np.mean(table["by_a"] != table["by_b"]))


# Time

TIMES = pytest.mark.parametrize(
    "columns",
    [{"date": DATES}, {"date": DATES.strftime("%Y-%m-%d")}, {"day": np.arange(1, N + 1)}],
    ids=["dates", "text", "numbered days"],
)


def assert_no_proof(call, X, y, **options):
    if call is certify:  # it has no approximate bound to fall back on
        with pytest.raises(InputError, match="time_series=False"):
            call(X, y, **options)
    else:
        result = call(X, y, **options)
        assert not is_proved(result)
        assert "time" in str(result)


@each([compare, confirm, *DRAW_ONE_ROW])
@TIMES
def test_rows_in_time_get_no_proof_unless_declared_independent(call, columns):
    X, y = examples(**columns)
    assert_no_proof(call, X, y)
    assert is_proved(call(X, y, time_series=False))


@each(TAKE_TIME)
def test_dates_in_the_index_count_as_time(call):
    X, y = (part.set_axis(DATES) for part in examples())
    assert_no_proof(call, X, y)
    assert is_proved(call(X, y, time_series=False))


@each(TAKE_TIME)
def test_time_can_be_declared(call):
    assert is_proved(call(*examples()))
    assert_no_proof(call, *examples(), time_series=True)


@TIMES
def test_plan_sees_time_where_compare_does(columns):
    X, y = examples(**columns)
    with pytest.raises(InputError, match="grouped or dated"):
        plan(X, y)
    assert figures(plan(X, y, groups=False)) == plain(plan)


# Labels and missing values


def compare_predictions(X, y):
    table = pd.DataFrame({"label": y, **{f"by_{name}": predicted(X, y, name) for name in "ab"}})
    return rademacher.compare(table, y="label", **QUICK)


@each([compare_predictions, confirm, compare_search, probe, audit, threshold])
@pytest.mark.parametrize("spelling", [(False, True), (-1.0, 1.0), ("no", "yes")], ids=str)
def test_the_spelling_of_two_labels_changes_no_figure(call, spelling):
    X, y = examples()
    assert figures(call(X, y.map(dict(enumerate(spelling))))) == plain(call)


@pytest.mark.parametrize("spelling", [(False, True), (-1.0, 1.0), ("no", "yes")], ids=str)
def test_the_spelling_of_two_labels_changes_no_certificate(spelling):
    X, y = examples()
    expected, respelled = certify(X, y), certify(X, y.map(dict(enumerate(spelling))))
    assert (respelled.errors, respelled.proved.value) == (expected.errors, expected.proved.value)


@each([compare_predictions, *TAKE_LABELS])
def test_one_label_spelled_in_two_ways_is_refused(call):
    X, y = examples()
    y = y.map({0: "no", 1: "yes"})
    y[y.index[y == "yes"][:20]] = "Yes"
    with pytest.raises(InputError, match="look like one label"):
        call(X, y)


@each([compare_predictions, *TAKE_LABELS])
@pytest.mark.parametrize(
    ("spelling", "dtype"), [((0, 1), float), ((0, 1), "Int64"), (("no", "yes"), object)], ids=str
)
def test_a_missing_label_is_refused(call, spelling, dtype):
    X, y = examples()
    y = y.map(dict(enumerate(spelling))).astype(dtype)
    y[17] = None
    with pytest.raises(InputError, match=r"row 17\b"):
        call(X, y)


@pytest.mark.parametrize(
    "read",
    [
        rademacher.compare,
        rademacher.complexity,
        lambda table: rademacher.plan(pilot=table),
        lambda table: rademacher.audit(examples()[0], correct=table["by_a"]),
        lambda table: rademacher.threshold(table["by_a"], examples()[1]),
    ],
    ids=["compare", "complexity", "plan", "audit", "threshold"],
)
def test_a_missing_score_is_refused(read):
    table = scores(*examples()).astype(float)
    table.loc[17, "by_a"] = np.nan
    with pytest.raises(InputError, match=r"[Rr]ow 17\b"):
        read(table)


@pytest.mark.parametrize("dtype", [object, "string", "category"])
def test_certify_and_audit_split_text_by_its_values(dtype):
    X, _ = examples(
        colour=pd.Series(np.random.default_rng(3).choice(["blue", "green", "red"], N), dtype=dtype)
    )
    is_green = (X["colour"] == "green").to_numpy(int)
    certificate = certify(X, is_green)
    assert (certificate.n, certificate.errors) == (N, 0)
    assert "green" in str(certificate.rule)
    worst = rademacher.audit(X, is_green, depth=1, **QUICK).worse[0]
    assert worst.size == is_green.sum()
    assert "green" in str(worst)


@pytest.mark.parametrize("spelling", [(0, 1), ("no", "yes")], ids=str)
def test_audit_asks_about_labels_where_losses_belong(spelling):
    X, y = examples()
    with pytest.raises(InputError, match="predictions"):
        rademacher.audit(X, y.map(dict(enumerate(spelling))))


# Options and containers


@pytest.mark.parametrize("read", [rademacher.compare, rademacher.complexity, rademacher.read_scores])
def test_a_metric_that_is_not_used_is_refused(read, tmp_path):
    table = (
        scores(*examples()).rename_axis("id").reset_index().melt("id", var_name="model", value_name="score")
    )
    table.to_csv(tmp_path / "long.csv", index=False)
    source = tmp_path / "long.csv" if read is rademacher.read_scores else table
    with pytest.raises(InputError, match="metric"):
        read(source, score_column="score", metric="banana")


def test_a_shuffled_dask_frame_gives_the_right_means():
    dd = pytest.importorskip("dask.dataframe")
    wide = scores(*examples()).rename_axis("id").reset_index()
    long = wide.melt("id", var_name="model", value_name="score")
    for table in wide, long:
        result = rademacher.compare(dd.from_pandas(table, npartitions=4).shuffle("id"), **QUICK)
        means = {candidate.name: candidate.score for candidate in result.candidates}
        assert means == pytest.approx(wide[["by_a", "by_b"]].mean().to_dict())


@pytest.mark.parametrize("call", [compare, confirm])
def test_numbered_days_that_repeat_give_no_proof(call):
    assert call(*examples(day=GROUP_OF_ROW + 1)).proved is None
    assert call(*examples()).proved is not None


def test_certify_asks_about_days_in_order_and_not_about_a_month_that_comes_and_goes():
    with pytest.raises(Question, match="day"):
        certify(*examples(day=GROUP_OF_ROW + 1))
    assert certify(*examples(month=np.arange(N) % 12 + 1)).n == N


def test_a_mean_beside_individuals_is_pooled_as_auc_is():
    patients = np.r_[[0] * 100, 1:101]
    table = {"wide": np.r_[[1] * 100, [1, 0, 0, 0] * 25], "deep": np.r_[[0] * 100, [1, 1, 1, 0] * 25]}
    result = rademacher.compare(table | {"patient_id": patients}, **QUICK)
    assert (result.winner, result.score, result.n, result.n_units) == ("wide", 0.625, 200, 101)
    assert (
        rademacher.compare(table | {"patient_id": patients}, id_column="patient_id", **QUICK).winner == "deep"
    )


@pytest.mark.parametrize("extra", [{"id": np.arange(N)}, {"dose": np.arange(N)}, {"patient_id": PATIENTS}])
def test_the_winner_of_a_search_takes_the_whole_of_x(extra):
    X, y = examples(**extra)
    best = compare_search(X, y, groups=PATIENTS).best_estimator
    assert list(best.feature_names_in_) == list(X)
    assert rademacher.confirm(best, X, y, **QUICK).score == pytest.approx(best.score(X, y))


def test_an_index_that_mostly_overlaps_in_another_order_is_refused():
    X, y = examples()
    X.index = y.index = np.random.default_rng(0).permutation(N) + 10
    with pytest.raises(InputError, match="another order"):
        confirm(X, y.sort_index().rename({10: -5}))
    assert confirm(X, y.reset_index(drop=True)).score == confirm(X, y).score


def test_a_number_and_its_spellings_are_one_id():
    table = {"id": [7, "8", 9, "7", 8.0, "009"], "model": list("aaabbb"), "score": [1, 0, 1, 1, 0, 0]}
    assert rademacher.compare(table, **QUICK).n == 3


def test_a_date_order_without_dates_is_refused():
    with pytest.raises(InputError, match="without dates"):
        compare(*examples(), date_order="dmy")


def test_a_listed_feature_is_kept_though_it_counts_the_rows():
    assert certify(*examples(k=np.arange(N)), features=["a", "k"]).n_features == 2


def test_text_gives_no_proof_for_functions_that_read_features_by_position():
    X, y = examples(colour=["red"] * N)
    by_position = classes.FiniteClassifiers([lambda rows: rows[:, -1] > 0.5])
    assert rademacher.distributional_complexity(by_position, X, **QUICK).proved is None
    assert rademacher.distributional_complexity(by_position, X[["a", "b"]], **QUICK).proved is not None
    with pytest.raises(InputError, match="text"):
        rademacher.certify(by_position, X, y, **QUICK)


def test_no_column_is_left_out_from_under_functions_that_read_by_position():
    X, y = examples()
    X.insert(0, "comment", ["fine", "odd"] * (N // 2))
    with pytest.raises(InputError, match=r"'comment'.*shift"):
        rademacher.certify(classes.FiniteClassifiers([lambda rows: rows[:, 1] > 0]), X, y, **QUICK)

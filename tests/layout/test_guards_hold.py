"""Nothing that leaves a trap in a table may turn its question into a proof, or into more evidence."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rademacher import InputError, Question, compare

N = 240
ROWS = np.arange(N)
UNKNOWN_NAMES = st.sampled_from(["zork", "kolumni", "x7", "Merkmal", "col_b", "tyyppi"])


def plain(rng):
    scores = {f"m{k}": (rng.random(N) < rate) * 1 for k, rate in enumerate((0.6, 0.7, 0.8))}
    return pd.DataFrame({"id": [f"q{k}" for k in ROWS], **scores})


def with_labels(table, rng):
    truth = rng.integers(2, size=N)
    return table.assign(**{m: np.where(table[m], truth, 1 - truth) for m in ("m0", "m1", "m2")}, label=truth)


def by_patient(table, _):
    return table.assign(
        **{m: table[m].to_numpy()[ROWS // 8] for m in ("m0", "m1", "m2")}, patient=ROWS // 8 + 100
    )


# Each adds one harmful column, the last.
TRAPS = {
    "labels": with_labels,
    "patients": by_patient,
    "training rows": lambda table, _: table.assign(split=np.where(ROWS < 200, "train", "test")),
    "a training flag": lambda table, _: table.assign(is_train=np.where(ROWS < 200, "train", "test")),
    "folds": lambda table, _: table.assign(fold=ROWS % 5),
    "dates": lambda table, _: table.assign(date=pd.date_range("2020", periods=N).astype(str)),
    "weeks": lambda table, _: table.assign(week=ROWS // 6),
    "a cost": lambda table, rng: table.assign(weight=rng.uniform(1, 9, N)),
    "a total": lambda table, _: table.assign(mean=table[["m0", "m1", "m2"]].mean(axis=1)),
}


def shuffled(table, rng):
    return table.iloc[rng.permutation(len(table))].reset_index(drop=True)


def sorted_by_the_trap(table, _):
    return table.sort_values(table.columns[-1], kind="stable", ignore_index=True)


def repeated(table, rng):
    large = pd.concat([table] * (30_000 // N), ignore_index=True)
    return sorted_by_the_trap(large.assign(id=[f"q{k}" for k in range(len(large))]), rng)


def with_another_candidate(table, rng):
    table = table.copy()
    table.insert(4, "m3", np.where(rng.random(len(table)) < 0.8, table.m1, 1 - table.m1))
    return table


def proves_row_by_row(table, **options):
    """Whether there is a proof that counts every row as evidence."""
    try:
        result = compare(table, n_draws=2, n_jobs=1, **options)
    except InputError:
        return False
    is_left_out = "weight" in result.ignored or "mean" in result.ignored
    return result.proved is not None and result.n_units == len(table) and not is_left_out


def test_the_table_without_a_trap_is_proved_through_every_change():
    rng = np.random.default_rng(0)
    for change in (shuffled, repeated, with_another_candidate):
        assert proves_row_by_row(change(plain(rng), rng))


@pytest.mark.parametrize("trap", TRAPS)
@settings(max_examples=8)
@given(
    seed=st.integers(0, 999),
    changes=st.lists(st.sampled_from([shuffled, sorted_by_the_trap, with_another_candidate]), unique=True),
    name=st.none() | UNKNOWN_NAMES,
)
def test_no_order_candidate_or_name_brings_a_proof(trap, seed, changes, name):
    table = TRAPS[trap](plain(rng := np.random.default_rng(seed)), rng)
    table = table.rename(columns={table.columns[-1]: name or table.columns[-1]})
    for change in changes:
        table = change(table, rng)
    assert not proves_row_by_row(table)


@pytest.mark.parametrize("trap", TRAPS)
@pytest.mark.parametrize("name", [None, "zork"])
def test_nor_does_size(trap, name):
    table = TRAPS[trap](plain(rng := np.random.default_rng(1)), rng)
    assert not proves_row_by_row(
        repeated(table.rename(columns={table.columns[-1]: name or table.columns[-1]}), rng)
    )


@pytest.mark.parametrize(
    ("first", "second"), list(combinations(["hive", "training rows", "folds", "dates"], 2))
)
def test_an_answer_about_one_column_lifts_no_other_guard(first, second):
    rng = np.random.default_rng(2)
    traps = TRAPS | {"hive": lambda table, _: table.assign(hive=[f"h{k // 8}" for k in ROWS])}
    for asked, other in ((first, second), (second, first)):
        alone = traps[asked](plain(rng), rng)
        try:
            compare(alone)
            answers = [{}]
        except Question as question:
            answers = [each.options for each in question.readings if each.options]
        for options in answers:
            assert not proves_row_by_row(traps[other](alone, rng), **options)


def test_declaring_the_rows_independent_does_not_prove_folds():
    table = TRAPS["folds"](plain(np.random.default_rng(0)), None)
    assert compare(table, groups=False).proved is None
    assert compare(table.rename(columns={"fold": "part"}), fold="part").proved is None
    assert compare(table, category="fold").proved is not None

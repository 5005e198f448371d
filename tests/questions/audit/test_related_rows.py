"""Repeated ids must neither inflate the evidence nor change, unasked, the population that it is about."""

import numpy as np
import pandas as pd
import pytest

from rademacher import InputError, audit, threshold


def visits(users=100):
    """Three sessions a user and two rows a session. A user's rows are all alike."""
    rng, user = np.random.default_rng(0), np.arange(users).repeat(6)
    columns = {"session_id": np.arange(6 * users) // 2, "user_id": user, "x": rng.random(users)[user]}
    return pd.DataFrame(columns | {"wrong": rng.integers(2, size=users)[user]})


def test_unequal_groups_need_a_choice_before_slices_are_searched():
    table = visits().drop(columns="session_id")[3:]
    with pytest.raises(InputError, match="from 3 to 6 rows"):
        audit(table, "wrong")
    assert audit(table, "wrong", groups=False).n == 597
    report = audit(table, "wrong", groups="user_id").report()
    for sentences in (report.verdict, report.assumptions):
        assert "random row of a new value of 'user_id'" in " ".join(sentences)


@pytest.mark.parametrize(
    "ask",
    [lambda t, **o: audit(t, "wrong", **o), lambda t, **o: threshold("x", "wrong", data=t, **o).one_row_each],
)
class TestBothQuestions:
    def test_the_coarsest_id_is_used_in_any_column_order(self, ask):
        table = visits()
        assert ask(table).n == ask(table[table.columns[::-1]]).n == 100

    def test_an_id_that_still_repeats_is_refused(self, ask):
        with pytest.raises(InputError, match="'user_id' still repeats"):
            ask(visits(), groups="session_id")
        with pytest.raises(InputError, match="still repeats"):
            ask(visits().assign(item_id=np.arange(600) % 120))


def test_the_commands_take_the_choice(run, tmp_path):
    visits()[3:].to_csv(path := tmp_path / "visits.csv", index=False)
    search, choice = (
        ("audit", path, "--loss", "wrong"),
        ("threshold", path, "--score", "x", "--target", "wrong"),
    )
    assert "--group user_id" in run(*search).stderr
    for line in (search, choice):
        assert '"n": 100' in run(*line, "--group", "user_id", "--json").stdout
        assert '"n": 100' not in run(*line, "--independent", "--json").stdout

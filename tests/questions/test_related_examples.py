"""`race` and `Holdout` take the user's own objects as examples, and find the same related ones."""

from dataclasses import dataclass
from uuid import UUID

import pandas as pd
import pytest

from rademacher import Holdout, InputError, race


@dataclass(slots=True)
class Scan:
    patient_id: int
    size: int


ROWS = range(400)
TWENTY_GROUPS = {
    "metadata": [{"metadata": {"patient_id": k % 20}, "size": k} for k in ROWS],
    "messages": [{"messages": [{"content": f"question {k % 20}"}]} for k in ROWS],
    "tuples": [(k % 20, 1) for k in ROWS],
    "UUIDs": [{"patient_id": UUID(int=k % 20), "size": k} for k in ROWS],
    "UUIDs in a frame": pd.DataFrame({"patient_id": [UUID(int=k % 20) for k in ROWS], "size": ROWS}),
    "slots": [Scan(k % 20, k) for k in ROWS],
    "an index": pd.Series([k / 7 for k in ROWS], pd.Index([k % 20 for k in ROWS], name="patient_id")),
}


@pytest.mark.parametrize("form", TWENTY_GROUPS)
def test_twenty_groups_prove_what_twenty_rows_do(form):
    examples = TWENTY_GROUPS[form]
    assert race(["a"], examples, lambda *_: 1).proved.value == pytest.approx(0.05 ** (1 / 20))
    assert Holdout(examples, lambda *_: 1, sealed=1.0, copies="pool").confirm(
        ["a"]
    ).proved.value == pytest.approx(0.05 ** (1 / 20))


def test_a_race_on_training_rows_proves_nothing_about_new_ones():
    examples = [{"split": "train" if k % 4 else "test", "size": k} for k in ROWS]
    assert "training rows" in race(["a"], examples, lambda *_: 1).why_no_proof


def test_a_score_outside_0_and_1_in_the_search_takes_the_range_away():
    holdout = Holdout(ROWS, lambda _, k: -100.0 if k == odd else k % 2)
    odd = holdout.search_examples[0]
    holdout.score("a")
    assert holdout.confirm(["a"]).proved is None


def test_a_finished_race_is_not_replayed_for_another_evaluate(tmp_path):
    race([1, 2], ROWS, lambda skill, k: k % 3 < skill, journal=tmp_path / "race")
    with pytest.raises(InputError, match="another evaluate"):
        race([1, 2], ROWS, lambda skill, k: k % 3 >= skill, journal=tmp_path / "race")

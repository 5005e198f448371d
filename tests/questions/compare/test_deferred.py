"""Ranks, pairs and intervals wait until they are read, and nothing else shows it."""

import pickle
from copy import deepcopy
from dataclasses import asdict

import numpy as np
import pandas as pd
import pytest

from rademacher import Question, compare
from rademacher.evidence import binary
from rademacher.questions.compare import scoring
from rademacher.selection import figures


@pytest.fixture(params=["0/1", "bounded"])
def scores(request):
    cells = np.random.default_rng(0).random((300, 40)) ** np.linspace(0.5, 2, 40)
    return cells.round() if request.param == "0/1" else cells


def test_they_are_worked_out_once_and_only_when_read(scores, monkeypatch):
    calls, ordered = [], figures.ordered
    monkeypatch.setattr(figures, "ordered", lambda *given: calls.append(1) or ordered(*given))
    result = compare(scores, baseline=3, challenger=2)
    top = result.candidates[0]
    assert (top.name, top.rank, top.could_be_best, result.ranks_status) == (result.winner, 1, True, "proved")
    assert not hasattr(top, "other")
    assert not calls
    assert (top.best_rank, len(result.pairs()) > 0, calls) == (1, True, [1])


def test_copies_have_every_field(scores):
    whole = compare(scores)
    for copied in (pickle.loads(pickle.dumps(compare(scores))), deepcopy(compare(scores))):
        assert (copied, copied.to_json(), list(copied.pairs())) == (
            whole,
            whole.to_json(),
            list(whole.pairs()),
        )
    assert None not in asdict(compare(scores).candidates[5]).values()


@pytest.mark.parametrize("most_copied", [0, 10**6])
@pytest.mark.parametrize("is_frame", [False, True])
def test_a_later_change_to_the_scores_changes_nothing(scores, is_frame, most_copied, monkeypatch):
    monkeypatch.setattr(scoring, "_MOST_COPIED", most_copied)
    given = pd.DataFrame(scores, columns=[f"m{k}" for k in range(40)], copy=False) if is_frame else scores
    expected, result = compare(given).to_json(), compare(given)
    scores[:] = np.random.default_rng(1).permuted(scores, axis=0) / 2
    assert result.to_json() == expected


def test_the_choices_of_a_question_are_tried_without_replays(monkeypatch):
    calls = []
    monkeypatch.setattr(binary, "replay_floor", lambda *_: calls.append(1) or 0.0)
    rows = [(k, model, k % 3 > 0, k % 7 == 0) for k in range(200) for model in "ab"]
    table = pd.DataFrame(rows, columns=["id", "model", "correct", "refused"])
    with pytest.raises(Question) as asked:
        compare(table)
    assert not calls
    compare(table, **asked.value.readings[0].options)
    assert calls

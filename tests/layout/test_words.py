"""A word only lets a column through. Each is tried on a table on which it would mislead."""

from contextlib import suppress

import numpy as np
import pytest

from rademacher import Question, compare
from rademacher.layout.words import MEASURES, WORDS, Meaning, lower_is_better, meaning

N = 120
RNG = np.random.default_rng(0)
IDS = [f"q{k}" for k in range(N)]
WEAK, STRONG = (RNG.permutation(np.arange(N) < rate * N) * 1 for rate in (0.5, 0.9))
IGNORED = (*MEASURES, Meaning.TRUTH)  # these are ignored, whatever they hold
NAMES = [word for word in WORDS if word != "id"]


@pytest.mark.parametrize(
    "form", [lambda hits: hits, lambda hits: hits * RNG.uniform(0.8, 1, N)], ids=["0/1", "real"]
)
def test_a_best_candidate_with_any_word_for_its_name_wins_or_is_asked_about(form):
    for word in NAMES:
        with suppress(Question):
            table = {"id": IDS, "heron": form(WEAK), "wren": form(WEAK[::-1]), word: form(STRONG)}
            result = compare(table, n_draws=2)
            assert result.winner == word or "folds" in result.why_no_proof


def test_individuals_under_any_word_are_grouped_or_asked_about_or_named_in_the_verdict():
    who = np.array([f"p{k}" for k in range(40)]).repeat(3)
    scores = {"id": IDS, "heron": WEAK[:40].repeat(3), "wren": STRONG[:40].repeat(3)}
    for word in (word for word in NAMES if WORDS[word] not in IGNORED):
        with suppress(Question):
            result = compare(scores | {word: who}, n_draws=2)
            assert result.proved is None or result.n_units == 40 or repr(word) in result.population, word


@pytest.mark.parametrize(
    ("name", "lower"),
    [
        ("success", False),
        ("attack_success", None),
        ("attack.success", None),
        ("result.success", False),
        ("is_correct", False),
        ("refused", None),
        ("val_loss", True),
        ("neg_log_loss", None),
        ("error_reduction", None),
        ("toxicity_score", True),
        ("latency_ms", True),
        ("time_saved", None),
        ("ROUGE_L", False),
    ],
)
def test_a_direction_is_known_only_from_a_plain_name(name, lower):
    assert lower_is_better(name) is lower


@pytest.mark.parametrize(
    "name", ["temperature=0.7", "20250629_deepswerl_r2eagent", "a_very_long_name_with_loss"]
)
def test_the_name_of_a_model_is_not_searched_for_words(name):
    assert meaning(name) is Meaning.NONE

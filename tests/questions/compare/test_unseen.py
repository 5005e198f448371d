import numpy as np
import pytest

from rademacher import compare


def test_a_winner_that_missed_the_rare_losses_answers_for_those_of_its_siblings():
    losses = np.random.default_rng(0).exponential(0.1, (100, 10))
    for sibling in range(1, 10):
        losses[[sibling, 50 + sibling], sibling] += 10
    result = compare(losses, lower_is_better=True)
    assert result.winner == 0
    assert result.candidates[0].calibrated_high >= result.calibrated.value > 0.3


@pytest.mark.parametrize("sane", [1, 4])
@pytest.mark.parametrize("rows", [1, 500])
def test_one_diverged_sibling_is_outvoted(sane, rows):
    losses = np.random.default_rng(0).exponential(size=(500, sane + 1))
    losses[:rows, -1] = 1e12 * losses[:rows, -1] ** 6
    alone, beside = (compare(table, lower_is_better=True) for table in (losses[:, :-1], losses))
    assert beside.calibrated.value - beside.score < 4 * (alone.calibrated.value - alone.score)


def test_groups_that_all_agree_allow_for_collapsed_ones():
    result = compare(np.arange(2000)[:, None] % 20 > 0, groups=np.arange(2000) // 100)
    assert result.calibrated.value == pytest.approx(0.95 * (1 - 2 / 3 * (1 - 0.05 ** (1 / 20))))

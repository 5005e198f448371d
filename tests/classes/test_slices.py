"""The space of slices, its kernel and its class, against listing every slice."""

from itertools import product
from math import exp

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import xlogy

from rademacher import InputError, complexity
from rademacher.classes import Slices
from rademacher.classes.slices.conditions import bin_column
from rademacher.classes.slices.scan import NO_EVIDENCE, Scanner
from rademacher.classes.slices.space import NO_AXIS, Grid, SliceSpace
from rademacher.data.column import as_column, as_columns
from rademacher.signs import GivenSigns


def mixed_columns(rng, n):
    return {
        "number": np.where(rng.random(n) < 0.2, np.nan, rng.normal(size=n)),
        "count": rng.poisson(1, n),
        "text": rng.choice(np.array(["a", "b", None], object), n),
        "day": np.datetime64("2024-01-01") + rng.integers(3, size=n),
    }


def slices_of(space, shape):
    axes = [axis for axis in shape if axis != NO_AXIS]
    picks = product(*(range(len(space.axes[axis].options)) for axis in axes))
    return [tuple(zip(axes, pick, strict=True)) for pick in picks]


def all_slices(space):
    return [chosen for shape in space.shapes.tolist() for chosen in slices_of(space, shape)]


def log_likelihood(losses):
    return xlogy(losses.sum(), losses.mean()) + xlogy((1 - losses).sum(), 1 - losses.mean())


@settings(max_examples=12)
@given(st.integers(0, 999), st.integers(1, 4), st.booleans())
def test_the_scan_agrees_with_trying_every_slice(seed, depth, binary):
    rng = np.random.default_rng(seed)
    columns = mixed_columns(rng, 150)
    losses = rng.random(150) * np.where(columns["count"] > 0, 1, 0.55)
    losses = losses.round() if binary else losses
    space = SliceSpace(as_columns(columns), Grid(depth=depth, bins=2, min_size=8), 4)
    scanner = Scanner(space, losses, 1)
    scan = scanner.scan(space.shapes)
    dispersion = losses.var() / (losses.mean() * (1 - losses.mean()))
    best, searched = [], 0
    for shape in space.shapes.tolist():
        evidence = [NO_EVIDENCE]
        for chosen in slices_of(space, shape):
            if (rows := space.rows(chosen)).sum() < 8:
                continue
            searched += 1
            bucket = np.searchsorted(scanner.bucket_sizes, rows.sum(), "right") - 1
            assert scan.most_loss[bucket] >= losses[rows].sum() - 1e-9
            assert scan.highest_price[bucket] >= space.price(chosen) - 1e-9
            if losses[rows].mean() > losses.mean():
                ratio = log_likelihood(losses[rows]) + log_likelihood(losses[~rows]) - log_likelihood(losses)
                evidence.append(ratio / dispersion - space.price(chosen))
        best.append(max(evidence))
    assert scan.searched == searched
    assert scan.evidence == pytest.approx(
        sorted((e for e in best if e > NO_EVIDENCE), reverse=True), abs=1e-6
    )
    for chosen, evidence in scan.slices():
        assert scanner.evidence(chosen, space.rows(chosen)) == pytest.approx(evidence)


@given(st.integers(0, 999), st.integers(1, 200), st.integers(2, 40))
def test_bins_and_descriptions_pick_the_rows_of_their_conditions(seed, n, bins):
    for attribute in as_columns(mixed_columns(np.random.default_rng(seed), n)):
        column = bin_column(attribute, bins, 1)
        assert sum(exp(-option.price) for option in column.options) <= 1 + 1e-12
        for option in column.options:
            (condition,) = option.conditions
            assert (column.holds(option) == condition.holds(attribute)).all()
            if attribute.name == "number" and option.is_cut:
                compare = np.less if condition.operator == "<" else np.greater
                assert (
                    column.holds(option)
                    == compare(attribute.values, float(condition.description.split()[-1]))
                ).all()


@given(st.integers(0, 999), st.sampled_from([1, 9]))
def test_a_cut_and_its_price_ignore_the_rows_that_meet_it(seed, decimals):
    """The property on which the proof rests."""
    rng = np.random.default_rng(seed)
    values = rng.normal(size=200).round(decimals)
    cuts = [option for option in bin_column(as_column(values, "x"), 10, 1).options if option.is_cut]
    cut = cuts[rng.integers(len(cuts))]
    (condition,) = cut.conditions
    away = rng.exponential(size=200) * (1 if condition.operator == ">" else -1)
    moved = np.where(condition.holds(as_column(values, "x")), condition.value + away, values)
    prices = {
        (option.conditions[0].operator, option.conditions[0].value): option.price
        for option in bin_column(as_column(moved, "x"), 10, 1).options
    }
    assert prices[condition.operator, condition.value] == cut.price


def test_the_weights_of_all_slices_sum_to_at_most_one():
    space = SliceSpace(
        as_columns(mixed_columns(np.random.default_rng(0), 99)), Grid(depth=3, bins=3, min_size=1), 4
    )
    listed = all_slices(space)
    assert (len(listed), len(space.shapes)) == (space.n_slices, space.n_shapes)
    assert max(len(space.conditions(chosen)) for chosen in listed) == 3
    assert 0.1 < sum(exp(-space.price(chosen)) for chosen in listed) <= 1


def test_the_class_agrees_with_its_listed_members():
    rng = np.random.default_rng(0)
    columns, kind = mixed_columns(rng, 70), Slices(depth=2, bins=3, min_size=4)
    space = SliceSpace(as_columns(columns), Grid(depth=2, bins=3, min_size=4), 4)
    members = [rows for rows in map(space.rows, all_slices(space)) if rows.sum() >= 4]
    table, signs = 2 * np.array([*members, np.zeros(70)]) - 1, rng.choice([-1, 1], (70, 100))
    assert (kind.on(kind.features(columns)).best_sums(GivenSigns(signs)) == (table @ signs).max(axis=0)).all()


def test_deeper_slices_are_more_complex():
    X = np.random.default_rng(0).integers(3, size=(200, 4))
    shallow, deep = (complexity(Slices(depth=depth), X, n_draws=200).value for depth in (1, 2))
    assert 0 < shallow < deep < 1
    with pytest.raises(InputError, match="depth"):
        Slices(depth=0)

"""What every kind of evidence owes the figures that are built on it."""

import re
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import rademacher
from rademacher.evidence import base, noise
from rademacher.evidence.auc_gain import AucGainNoise
from rademacher.selection.figures import Figures

ROOT = Path(__file__).parents[2]
RUNS, CONFIDENCE = 100, 0.8
MOST_MISSES = stats.binom.isf(1e-4, RUNS, 1 - CONFIDENCE)
UNEVEN = np.repeat(np.arange(60), np.arange(60) % 3 + 1)


def in_groups(rng, groups):
    return rng.random((len(groups), 4)) < rng.beta(7, 3, (groups[-1] + 1, 4))[groups], {"groups": groups}


def predicted(rng, metric, separation):
    labels = rng.random(120) < 0.5
    scores = rng.normal(size=(120, 4)) + separation * (labels[:, None] - 0.5)
    return scores if metric == "auc" else scores > 0, {"y": labels, "metric": metric}


def judged(rng, truth):
    return truth | (rng.random(truth.shape) < 0.3), {
        "human": np.where(np.arange(len(truth))[:, None] < 80, truth, np.nan)
    }


def trained_four_times(rng):
    hits = rng.random((4, 100, 4)) < rng.uniform(0.6, 0.8, (4, 1, 4))
    table = {"id": np.tile(range(100), 4), "seed": np.repeat(range(4), 100)}
    return table | dict(enumerate(hits.reshape(-1, 4).T)), {"runs": "seed"}


# Each gives a table whose four candidates all truly score 0.7, and the options for it.
KINDS = {
    "0/1": lambda rng: (rng.random((80, 4)) < 0.7, {}),
    "bounded": lambda rng: (rng.beta(0.7, 0.3, (80, 4)), {}),
    "equal groups": lambda rng: in_groups(rng, np.arange(120) // 3),
    "all groups but one equal": lambda rng: in_groups(rng, np.arange(119) // 3),
    "unequal groups": lambda rng: in_groups(rng, UNEVEN),
    "gaps": lambda rng: (
        np.where(rng.random((120, 4)) < 0.12, np.nan, rng.random((120, 4)) < 0.7),
        {"missing": "keep"},
    ),
    "AUC": lambda rng: predicted(rng, "auc", 2**0.5 * stats.norm.ppf(0.7)),
    "F1": lambda rng: predicted(rng, "f1", 2 * stats.norm.ppf(0.7)),
    "averages": lambda rng: (rng.binomial(80, 0.7, 4) / 80, {"n": 80}),
    "accuracies": lambda rng: ({"accuracy": rng.binomial(80, 0.7, 4) / 80}, {"n": 80}),
    "macro": lambda rng: (
        rng.random((90, 4)) < np.repeat([0.5, 0.9], [20, 70])[:, None],
        {"by": np.arange(90) < 20, "average": "macro"},
    ),
    "judged": lambda rng: judged(rng, rng.random((400, 4)) < 0.7),
    "runs": trained_four_times,
    "growing": lambda rng: (rng.random((80, 4)) < 0.7, {"looks": "any"}),
    "R²": lambda rng: (lambda y: (y[:, None] + rng.normal(0, 0.3**0.5, (80, 4)), {"y": y, "metric": "r2"}))(
        rng.normal(size=80)
    ),
    "unbounded": lambda rng: (rng.normal(0.7, 2, (80, 4)), {}),
    "Sharpe": lambda rng: (rng.normal(0.7, 1, (200, 4)), {"metric": "sharpe", "periods_per_year": 1}),
}


def compared(kind, rng):
    scores, options = KINDS[kind](rng)
    return rademacher.compare(
        scores, baseline=3, challenger=1, confidence=CONFIDENCE, n_draws=64, n_jobs=1, **options
    )


def misses(result):
    for name in ("proved", "calibrated", "rademacher"):
        yield (getattr(result, name) or -np.inf) > 0.7
    for name in ("proved", "calibrated"):
        yield (getattr(result.baseline, name) or -np.inf) > 0
        yield (getattr(result.challenger, name) or -np.inf) > 0
        yield (getattr(result.challenger, f"{name}_high") or np.inf) < 0
        yield (getattr(result.challenger, f"score_{name}") or -np.inf) > 0.7
    yield len(result.pairs()) > 0
    for low, high in (("low", "high"), ("calibrated_low", "calibrated_high")):
        ends = [(getattr(each, low), getattr(each, high)) for each in result.candidates]
        yield any(least is not None and not least <= 0.7 <= most for least, most in ends)
    yield 0 not in result.could_be_best


@pytest.mark.parametrize("kind", KINDS)
def test_every_figure_covers(kind):
    rng = np.random.default_rng(0)
    results = [compared(kind, rng) for _ in range(RUNS)]
    assert np.sum([list(misses(result)) for result in results], axis=0).max() <= MOST_MISSES
    assert (
        np.mean([float(result.calibrated or result.proved) for result in results]) > 0.1
    )  # an empty bound would cover too


def descendants(kind):
    return {each for child in kind.__subclasses__() for each in (child, *descendants(child))}


def test_no_kind_of_evidence_is_left_out(monkeypatch):
    seen, build = {AucGainNoise}, Figures.__init__  # only gates use that one, and their tests cover it

    def spy(self, evidence, *rest):
        seen.update(type(evidence.proofs).__mro__, type(evidence.noise).__mro__)
        build(self, evidence, *rest)

    monkeypatch.setattr(Figures, "__init__", spy)
    for kind in KINDS:
        compared(kind, np.random.default_rng(0))
    rademacher.compare([0.2, 0.9, 0.6], y=[0, 1, 0], metric="log_loss")  # test_metrics.py has its coverage
    assert descendants(base.Proofs) | descendants(noise.Noise) <= seen


def sections(page):
    titles = re.findall(r"^#+ (.*)", (ROOT / "docs" / "proofs" / page).read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles}


def test_every_proof_that_a_method_names_exists():
    text = "".join(path.read_text("utf-8") for path in (ROOT / "src").rglob("*.py"))
    named = set(re.findall(r'"(\w+\.md)#([\w-]+)"', text))
    assert len(named) > 15
    assert [(page, section) for page, section in named if section not in sections(page)] == []


def test_no_call_types_the_status_of_a_bound():
    """`Bound.by` derives it, and only from a method that names its proof."""
    made_by_hand = [
        path.name
        for path in (ROOT / "src").rglob("*.py")
        if re.search(r"(?<!class )\bBound\(", path.read_text("utf-8"))
    ]
    assert made_by_hand == []


@pytest.mark.parametrize("kind", KINDS)
def test_a_bound_names_a_proof_just_if_it_is_proved(kind):
    result = compared(kind, np.random.default_rng(0))
    for bound in filter(None, (result.proved, result.calibrated, result.rademacher, result.baseline.proved)):
        assert (bound.status == "proved") == (bound.proof is not None)
        if bound.proof:
            page, section = bound.proof.removeprefix("docs/proofs/").split("#")
            assert section in sections(page)

"""Real Optuna studies and GEPA results. The recipes in docs/holdout.md run with the other examples."""

import pickle

import optuna
import pytest
from gepa.optimize_anything import EngineConfig, GEPAConfig, ReflectionConfig, optimize_anything

import rademacher
from rademacher import AdaptiveSearchError, Holdout, InputError, Question


def evaluate(params, number):
    return number < params["cut"]


def study_of(cuts, directions=("maximize",), objective=lambda cut, trial: cut):
    study = optuna.create_study(directions=directions)
    for cut in cuts:
        study.enqueue_trial({"cut": cut})
    study.optimize(lambda trial: objective(trial.suggest_int("cut", 0, 99), trial), n_trials=len(cuts))
    return study


def refusal(search):
    with pytest.raises(AdaptiveSearchError, match="no proof") as caught:
        rademacher.compare(search)
    return pickle.loads(pickle.dumps(caught.value))


def follow(error, **names):
    """Run the lines that the error shows."""
    names["rademacher"] = rademacher
    exec("\n".join(line.strip() for line in str(error).splitlines() if line.startswith("    ")), names)
    return names["confirmed"]


def test_a_study_is_pointed_to_fresh_rows():
    def objective(cut, trial):
        if cut == 99:
            trial.report(cut, 0)
            raise optuna.TrialPruned
        return cut

    study = study_of([10, 90, 90, 99, 80, 20, 30, 40], objective=objective)
    error = refusal(study)
    assert [params["cut"] for params in error.finalists.values()] == [90, 80, 40, 30, 20]
    assert "trial 1, trial 4, trial 7, trial 6 and trial 5" in str(error)
    found = follow(error, study=study, evaluate=evaluate, fresh_examples=range(100))
    assert (found.winner, found.n, found.n_tried, found.proved.status) == ("trial 1", 100, 5, "proved")


def test_a_study_that_minimises_needs_a_direction():
    study = study_of([30, 10, 20], ["minimize"])
    with pytest.raises(Question, match="lower_is_better=True"):
        Holdout(range(100), evaluate).confirm(study)
    found = Holdout(range(100), evaluate, lower_is_better=True).confirm(study, top=2)
    assert (list(found.row_scores), found.proved.side) == (["trial 1", "trial 2"], "upper")


def test_several_objectives_give_the_front():
    study = study_of([10, 60, 70], ["maximize", "minimize"], lambda cut, _: (cut, abs(cut - 50)))
    assert list(refusal(study).finalists) == ["trial 2", "trial 1"]


@pytest.mark.skipif(not hasattr(optuna.Trial, "set_constraint"), reason="needs Optuna 5")
def test_infeasible_trials_are_no_finalists():
    study = study_of([10, 90], objective=lambda cut, trial: trial.set_constraint("size", cut - 50) or cut)
    assert list(refusal(study).finalists) == ["trial 0"]


def test_an_empty_study_has_no_finalists():
    with pytest.raises(InputError, match="no finalists"):
        rademacher.compare(optuna.create_study())


def test_a_gepa_result_is_pointed_to_fresh_rows():
    def grade(candidate, example):
        return float(example % 4 < len(candidate.split()))

    reflection = ReflectionConfig(reflection_lm=lambda request: "```\nthink step by step\n```")
    config = GEPAConfig(engine=EngineConfig(max_metric_calls=30, parallel=False), reflection=reflection)
    result = optimize_anything("think", evaluator=grade, dataset=list(range(8)), config=config)
    error = refusal(result)
    assert error.finalists == {"candidate 1": result.best_candidate, "candidate 0": "think"}
    found = follow(error, result=result, evaluate=grade, fresh_examples=range(8, 108))
    assert (found.best_estimator, found.score) == ("think step by step", 1)

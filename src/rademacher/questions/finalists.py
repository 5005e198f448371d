"""The finalists of a finished adaptive search. Optuna and GEPA are never imported to recognise their objects."""

from collections.abc import Hashable, Mapping
from typing import Any

from rademacher.data.adapters import is_instance
from rademacher.data.items import named
from rademacher.errors import InputError
from rademacher.machine.fingerprints import fingerprint
from rademacher.wording import listed

TOP = 5


class AdaptiveSearchError(InputError):
    """A search's own scores prove nothing. `finalists` holds its best candidates by name, to be confirmed."""

    finalists: dict[Hashable, Any]


def refuse_adaptive_search(search: Any) -> None:
    if not (_is_study(search) or _is_gepa_result(search)):
        return
    what, variable, candidate = (
        ("an Optuna study", "study", "a trial's params")
        if _is_study(search)
        else ("a GEPA result", "result", "a candidate")
    )
    finalists = finalists_of(search)
    error = AdaptiveSearchError(
        f"This is {what}. Its candidates were proposed after seeing the scores of earlier ones, so no proof holds on "
        f"its own rows. Its finalists are {listed(list(finalists), TOP)} (this error's `finalists`). Confirm them on "
        f"fresh rows that the search never saw, where `evaluate` scores {candidate} on one example:\n\n"
        f"    holdout = rademacher.Holdout(fresh_examples, evaluate, sealed=1.0)\n"
        f"    confirmed = holdout.confirm({variable})\n\n"
        "If it saw all your rows, make the Holdout first, and search again on holdout.search_examples."
    )
    error.finalists = finalists
    raise error


def finalists_of(search: Any, top: int = TOP, *, by_position: bool = False) -> dict[Hashable, Any]:
    """By name: the `top` distinct candidates of a search, or all of a dict or a list. Anything else is one."""
    if _is_study(search):
        finalists = _distinct(_ranked_trials(search), top)
    elif _is_gepa_result(search):
        finalists = _distinct(_ranked_proposals(search), top)
    elif isinstance(search, Mapping):
        finalists = dict(search)
    else:
        items = search if isinstance(search, list | tuple | range) else [search]
        finalists = dict(enumerate(items)) if by_position or not items else named(items, may_repeat=True)
    if not finalists:
        raise InputError(
            "There are no finalists. Pass a dict of them by name, or a search that has finished."
        )
    return finalists


def minimises(search: Any) -> bool:
    return _is_study(search) and [direction.name for direction in search.directions] == ["MINIMIZE"]


def _is_study(search: Any) -> bool:
    return is_instance(search, "optuna.study", "Study")


def _is_gepa_result(search: Any) -> bool:
    return is_instance(search, "gepa.core.result", "GEPAResult")


def _ranked_trials(study: Any) -> dict[Hashable, Any]:
    """Complete, feasible trials. With several objectives, those of the Pareto front, ranked by the first."""
    trials = study.best_trials if len(study.directions) > 1 else study.get_trials(deepcopy=False)
    trials = [trial for trial in trials if trial.state.name == "COMPLETE" and _is_feasible(trial)]
    trials.sort(key=lambda trial: trial.values[0], reverse=study.directions[0].name == "MAXIMIZE")
    return {f"trial {trial.number}": dict(trial.params) for trial in trials}


def _is_feasible(trial: Any) -> bool:
    before_optuna_5 = trial.system_attrs.get("constraints") or ()
    return all(value <= 0 for value in (*before_optuna_5, *getattr(trial, "constraints", {}).values()))


def _ranked_proposals(result: Any) -> dict[Hashable, Any]:
    """In the form of `best_candidate`: a text if the seed was one, and else a dict of texts."""
    order = sorted(range(len(result.candidates)), key=result.val_aggregate_scores.__getitem__, reverse=True)
    candidates, key = result.candidates, getattr(result, "_str_candidate_key", None)
    return {f"candidate {k}": candidates[k].get(key, candidates[k]) for k in order}


def _distinct(ranked: dict[Hashable, Any], top: int) -> dict[Hashable, Any]:
    names: dict[str, Hashable] = {}
    for name, candidate in ranked.items():
        if len(names) < top:
            names.setdefault(fingerprint(candidate), name)
    return {name: ranked[name] for name in names.values()}

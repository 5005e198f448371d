"""Which of `fit_params` go to `fit`, and which to the scorer."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from sklearn import get_config
from sklearn.utils.metadata_routing import MetadataRouter, MethodMapping, process_routing

from rademacher.errors import InputError
from rademacher.models.candidates import Search
from rademacher.models.own_scoring import own_score
from rademacher.models.scorers import Scorer


def routed(search: Search, scorer: Scorer, params: Mapping[str, Any]) -> tuple[Search, dict[str, Any]]:
    """The search with each candidate's share, and the scorer's. Unless routing is enabled, `fit` gets all."""
    if not params:
        return search, {}
    bases = search.bases()
    shares = [params] * len(bases)
    for_scorer: list[dict[str, Any]] = [{}]
    if get_config()["enable_metadata_routing"]:
        models = [base.template for base in bases]
        scorers = models if search.scoring in (None, own_score) else [scorer.whole]
        router = MetadataRouter(owner="compare_search")
        for role, method, parts in (
            ("estimator", "fit", models),
            ("scorer", "score", [*scorers, *search.other_scorers]),
        ):
            mapping = MethodMapping().add(caller="fit", callee=method)
            router.add(method_mapping=mapping, **{f"{role}_{k}": part for k, part in enumerate(parts)})
        try:
            found = process_routing(router, "fit", **params)
        except (TypeError, ValueError) as error:
            remedy = " Pass groups as groups=." * ("groups" in params)
            raise InputError(f"fit_params cannot be routed. {error}{remedy}") from error
        shares = [dict(found[f"estimator_{k}"]["fit"]) for k in range(len(models))]
        for_scorer = [dict(found[f"scorer_{k}"].get("score", {})) for k in range(len(scorers))]
        if len({frozenset((name, id(value)) for name, value in each.items()) for each in for_scorer}) > 1:
            raise InputError(
                "The candidates' score methods ask for different metadata, so their scores cannot be compared. "
                "Pass one scorer as scoring=."
            )
    share_of = dict(zip(map(id, bases), shares, strict=True))
    entries = [replace(entry, fit_params=share_of[id(entry.base)]) for entry in search.entries]
    return replace(search, entries=entries), for_scorer[0]

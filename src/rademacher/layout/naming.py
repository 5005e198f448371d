"""What readers and other calls may ask about a name."""

from collections.abc import Hashable

from rademacher.layout.words import SCORES, Meaning, lower_is_better, meaning

_IDS = (Meaning.ID, Meaning.UNNAMED)
_NAMING = (*_IDS, Meaning.EXAMPLE, Meaning.PERSON, Meaning.CATEGORY, Meaning.CANDIDATE)


def is_known(name: Hashable) -> bool:
    return meaning(name) is not Meaning.NONE


def names_an_id(name: Hashable) -> bool:
    return meaning(name) in _IDS


def names_things(name: Hashable) -> bool:
    """Whether its cells are names, even where they look like numbers."""
    return meaning(name) in _NAMING


def names_labels(name: Hashable) -> bool:
    return meaning(name) in (Meaning.TRUTH, Meaning.PREDICTION)


def names_a_date(name: Hashable) -> bool:
    return meaning(name) is Meaning.DATE


def names_a_score(name: Hashable) -> bool:
    return meaning(name) in SCORES


def names_a_loss(name: Hashable) -> bool:
    return bool(lower_is_better(name))


def names_a_candidate(name: Hashable) -> bool:
    return meaning(name) is Meaning.CANDIDATE


def names_a_gain(name: Hashable) -> bool:
    return lower_is_better(name) is False


def names_a_repeat(name: Hashable) -> bool:
    return meaning(name) is Meaning.REPEAT

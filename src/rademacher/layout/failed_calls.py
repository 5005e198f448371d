"""Vetoes for rows whose score is not that of a finished call: a filler after a crash, or the pick of several tries."""

import numpy as np

from rademacher.arrays import Booleans
from rademacher.data import cells
from rademacher.data.asking import Blank, Reading
from rademacher.layout.roles import Roles
from rademacher.layout.survey import FEW
from rademacher.layout.words import FAULTS, TIMES

# Shares of a candidate's rows. Where lower is better, a filler of 0 flatters the one that failed.
_OUTAGE, _FLATTERING_OUTAGE = 0.1, 0.01
_ALL_WELL = ("0", "200", "ok", "none", "no", "false")
_EMPTY_THEM = "If those rows have no real score, empty their scores"


def of_outages(roles: Roles, k: int) -> Blank | None:
    """A column that marks calls as failed, though their rows have a score."""
    if (has_failed := _failures(roles, k)) is None:
        return None
    name, own = roles.survey.labels[k], roles.frame.codes(k)
    share = _largest_share(roles, has_failed[own.codes])
    if share < (_FLATTERING_OUTAGE if roles.told.lower_is_better else _OUTAGE):
        return None
    marks = ",".join(map(str, own.levels[has_failed].tolist()))
    readings = [
        Reading("They have no real score", {"where": f"{name}!={marks}"})
        if marks.count(",") + 1 == has_failed.sum() <= FEW and len(marks) <= 60
        else Reading(_EMPTY_THEM),
        Reading("Their scores count as they are", {"exclude": name}),
    ]
    return Blank(f"{name!r} marks {share:.0%} of one candidate's rows as errors.", readings)


def _failures(roles: Roles, k: int) -> Booleans | None:
    """For each of the column's values."""
    survey = roles.survey
    is_status = survey.says(k, ["code"]) and survey.says(k, ["status", "exit", "return", "http"])
    if is_status or (survey.says(k, FAULTS) and (survey.is_binary(k) or not survey.is_number(k))):
        levels = roles.frame.codes(k).levels.tolist()
        texts = [str(level).lower().removesuffix(".0") for level in levels]
        return ~np.isin(texts, _ALL_WELL) & ~np.array(list(map(cells.is_blank, levels)))
    if survey.is_few(k) and (errors := survey.holds(k, cells.ERRORS)):
        return np.isin(roles.frame.codes(k).levels.astype(str), errors)
    return None


def _largest_share(roles: Roles, rows: Booleans) -> float:
    whose = roles.frame.key(roles.keys).codes if roles.keys else np.zeros(len(rows), int)
    return float((np.bincount(whose, rows) / np.bincount(whose)).max())


def of_zero_times(roles: Roles) -> list[Blank]:
    """No call takes no time, unless the times near 0 are common too."""
    survey = roles.survey
    for k in () if roles.target else roles.scores[:FEW]:
        if k in roles.included or not (survey.says(k, TIMES) and survey.extent([k]).lowest == 0):
            continue
        times = roles.frame.loose_numbers(k)
        if survey.is_binary(k) or (share := _largest_share(roles, times == 0)) < _FLATTERING_OUTAGE:
            continue
        positive = times[times > 0]
        small = np.median(positive) / 10
        could_be_small = survey.is_real(k) or small > 1  # whole seconds may round to 0
        if could_be_small and (times == 0).sum() > 3 * (positive < small).sum():
            readings = [Reading(_EMPTY_THEM), Reading("They took no time", {"include": survey.labels[k]})]
            return [Blank(f"{survey.quoted([k])} is 0 on {share:.0%} of one candidate's rows.", readings)]
    return []


def of_picked_tries(roles: Roles, k: int) -> Blank | None:
    """A candidate's examples have unlike numbers of tries in column `k`, as when only the first success is kept."""
    survey, frame = roles.survey, roles.frame
    if not (roles.keys and roles.ids) or survey.has_more(k, FEW) or not survey.varies(k, roles.ids):
        return None
    whose, tries, pairs = (
        frame.key(roles.keys),
        frame.key([k, *roles.keys]),
        frame.key(roles.ids + roles.keys),
    )
    most = np.zeros(whose.count, int)
    np.maximum.at(most, whose.codes[pairs.first_rows], pairs.sizes)
    if (np.bincount(whose.codes[tries.first_rows]) <= most).all():
        return None
    readings = [
        Reading("If the best or the last try was kept, give every try, or only each first one"),
        Reading("Which tries were kept has nothing to do with their scores", {"exclude": survey.labels[k]}),
    ]
    return Blank(f"One candidate's examples have different values of {survey.quoted([k])}.", readings)

"""What a column's name says. A word only lets a column through, so each needs a test on which it would mislead."""

import re
from collections.abc import Hashable
from enum import Enum, auto
from functools import lru_cache

from rademacher.data.names import DIGITS, words

_LONGEST_NAME = 4  # words; a longer one is that of a model


class Meaning(Enum):
    NONE = auto()
    UNNAMED = auto()
    SIDE = auto()  # a measure beside the score, or an output
    PREDICTION = auto()
    LOSS = auto()
    GAIN = auto()
    MEASURE = auto()  # a score of unknown direction
    TRUTH = auto()
    FOLD = auto()
    RUN = auto()
    REPEAT = auto()
    METRIC = auto()
    WEIGHT = auto()
    DATE = auto()
    PERSON = auto()
    CATEGORY = auto()
    CANDIDATE = auto()
    EXAMPLE = auto()
    ID = auto()  # an example, and by nothing but its number


SCORES = (Meaning.LOSS, Meaning.GAIN, Meaning.MEASURE)
MEASURES = (Meaning.SIDE, Meaning.PREDICTION, *SCORES)
NUMBERING = (Meaning.ID, Meaning.EXAMPLE, Meaning.PERSON, Meaning.RUN, Meaning.REPEAT, Meaning.DATE)
_COSTS = "latency time duration runtime seconds sec ms cost usd"
_OUTPUTS = "response responses output outputs completion generation reason reasoning"
_REMARKS = "notes comment remarks"
_LOOSE = (
    "score correct pass passed success resolve resolved solved match reward return returns ret "
    "sensitivity specificity"
)
_LISTS = {
    Meaning.SIDE: f"{_COSTS} {_OUTPUTS} {_REMARKS} tokens length len count num n size confidence rank "
    "std stderr temperature age birth",
    Meaning.PREDICTION: "pred preds prediction predicted prob proba probability forecast yhat",
    Meaning.LOSS: "loss logloss mse mae rmse mape smape mase wer cer brier error errors err nll perplexity regret "
    "hausdorff failed wrong toxicity hallucination hallucinated",
    Meaning.GAIN: "accuracy acc f1 auc dice iou bleu rouge rougel precision recall ndcg mrr r2 em",
    Meaning.MEASURE: f"{_LOOSE} fluency relevance relevancy coherence faithfulness helpfulness correctness clarity "
    "quality",
    Meaning.TRUTH: "label labels target truth true gold gt actual observed expected reference answer y",
    Meaning.FOLD: "fold kfold resample",
    Meaning.RUN: "seed run epoch step iteration split",
    Meaning.REPEAT: "trial attempt repeat rep visit",
    Meaning.METRIC: "metric measure",
    Meaning.WEIGHT: "weight",
    Meaning.DATE: "date datetime timestamp ds day week month quarter year period",
    Meaning.PERSON: "patient speaker user participant customer student cluster session conversation",
    Meaning.CATEGORY: "category topic difficulty level repo repository language domain dataset benchmark subset "
    "type source class site region sex gender race task subject group",
    Meaning.CANDIDATE: "model system agent method algorithm algo alg classifier strategy llm config variant policy "
    "framework provider template",
    Meaning.EXAMPLE: "question example item sample instance problem case query prompt input text image file "
    "filename path doc document passage context",
    Meaning.ID: "id idx index qid uuid key",
}
WORDS = {word: meaning for meaning, listed in _LISTS.items() for word in listed.split()}
COSTS, OUTPUTS, REMARKS = (set(listed.split()) for listed in (_COSTS, _OUTPUTS, _REMARKS))
PEOPLE_IF_NUMBERED = {"task", "subject", "group"}
TIMES = COSTS - {"cost", "usd"}
FAULTS = {"error", "err", "errored", "exception", "traceback", "timeout", "timed", "crashed"}
# Of a candidate, beside its scores on tasks.
ATTRIBUTES = {"params", "parameters", "size", "price", "year", "flops", "rank", "latency", "cost", "tokens"}
BANDS = {"lo", "hi", "lower", "upper"}  # of a forecast's interval
PROGRESS = {"epoch", "step", "iteration"}
SPLITS = {"train", "training", "val", "valid", "validation", "test", "holdout"}
SPLIT_FLAG = re.compile(
    r"(?i)(is.?|in.?)?(train|training|test|holdout|validation|in.?sample)(.?set)?|(is|in).?val"
)
SUMMARIES = {"all", "mean", "average", "avg", "total", "sum", "overall", "median", "max", "min"}
TOTALS = {"n", "num", "size", "sample", "samples", "examples", "rows", "patients", "total", "test", "eval"}
BASELINES = {"base", "baseline", "old", "new", "control", "ours"}
_QUALIFIERS = {
    *_LOOSE.split(),
    "is",
    "test",
    "exact",
    "judge",
    "final",
    "mean",
    "total",
    "overall",
    "daily",
    "top",
}
_QUALIFIERS |= {"answer", "rate", "avg", "average", "ci"}
_CONTAINERS = {"result", "results", "metrics", "scores"}  # unlike "attack", these leave a field its direction
_REVERSING = {"neg", "negative", "no", "not", "free", "reduction", "saved", "drop", "gap", "diff", "delta"}
_UNNAMED = re.compile(r"|Unnamed: \d+(\.\d+)?|level_\d|__index_level_\d+__|__null_dask_index__|\.\.\.1")
_NESTED = re.compile(r"(?:[A-Za-z_]\w*\.)+(?=[A-Za-z_])")
_OF_A_MODEL = re.compile(r"=|\d{6}")  # a setting such as temperature=0.7, or the date of a release
_JOINED_ID = re.compile(r"(.{4,})(id)")


def stems(name: Hashable) -> list[str]:
    """The words of a name without their numbers."""
    found = (word if word in WORDS else word.rstrip(DIGITS) for word in words(name))
    return [word for word in found if word]


def meaning(name: Hashable) -> Meaning:
    if not isinstance(name, str) or _OF_A_MODEL.search(name):
        return Meaning.NONE
    stem = name.rstrip(DIGITS)  # a hundred thousand candidates may differ only in their numbers
    return _meaning(name if len(name) - len(stem) < 2 else f"{stem}00")


@lru_cache(maxsize=4096)
def _meaning(name: str) -> Meaning:
    if _UNNAMED.fullmatch(name):
        return Meaning.UNNAMED
    parts = stems(re.sub(r"_or_path$", "", name))  # as in Hugging Face's model_name_or_path
    if (nested := _NESTED.match(name)) and not (
        parts[-1:] == ["name"] and _as_role(parts) is Meaning.CANDIDATE
    ):
        own = meaning(name[nested.end() :])
        return own if own is not Meaning.NONE else _as_measure(parts)
    if len(parts) == 1 and (joined := _JOINED_ID.fullmatch(parts[0])) and joined[1] in WORDS:
        parts = list(joined.groups())
    if not 0 < len(parts) <= _LONGEST_NAME:
        return Meaning.NONE
    last = WORDS.get(parts[-1], Meaning.NONE)
    if last is Meaning.TRUTH and {"model", "generated", "pred", "predicted"}.intersection(parts):
        return Meaning.PREDICTION
    own = Meaning.NONE if last in MEASURES or name[-1].isdigit() else _as_role(parts)
    is_sure = own not in (Meaning.NONE, Meaning.CATEGORY, Meaning.CANDIDATE, Meaning.EXAMPLE)
    return own if is_sure or (measure := _as_measure(parts)) is Meaning.NONE else measure


def _as_measure(parts: list[str]) -> Meaning:
    """The last word decides, unless it is as loose as 'score' and another is exact."""
    found = [WORDS[word] for word in parts if word in WORDS]
    first = next((each for each in MEASURES if each in found), Meaning.NONE)
    if (last := WORDS.get(parts[-1])) in MEASURES:
        first = last if last is not Meaning.MEASURE or first is Meaning.SIDE else first
    if first in SCORES and _REVERSING.intersection(parts):
        return Meaning.MEASURE
    return Meaning.GAIN if first is Meaning.MEASURE and _QUALIFIERS.issuperset(parts) else first


def _as_role(parts: list[str]) -> Meaning:
    """By the last word. An ending such as 'id' or 'name' defers to the word before it."""
    parts = [*parts[1:], "id"] if parts[0] == "id" else parts
    last, before = (WORDS.get(word, Meaning.NONE) for word in (parts[-1], ["", *parts][-2]))
    if last is Meaning.ID or parts[-1] in ("no", "nr", "number"):
        if len(parts) > 1 and parts[-2] in ("subject", "group"):
            return Meaning.PERSON
        is_example = before in (Meaning.NONE, Meaning.EXAMPLE, *MEASURES) or parts[-2] == "task"
        return Meaning.ID if is_example else before
    if parts[-1] in ("name", "version") or (parts[-1] == "type" and before is Meaning.CANDIDATE):
        return Meaning.CANDIDATE if parts[-2:-1] == ["prompt"] else before
    return Meaning.TRUTH if WORDS.get(parts[0]) is Meaning.TRUTH and last is not Meaning.DATE else last


def lower_is_better(name: Hashable) -> bool | None:
    """None if the name does not say."""
    if isinstance(name, str) and (nested := _NESTED.match(name)) and stems(nested[0])[-1] in _CONTAINERS:
        return lower_is_better(name[nested.end() :])
    own, parts = meaning(name), stems(name)
    if own is Meaning.SIDE:
        return True if COSTS.intersection(parts) and not _REVERSING.intersection(parts) else None
    return {Meaning.LOSS: True, Meaning.GAIN: False}.get(_as_measure(parts) if parts else own)

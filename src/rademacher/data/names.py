"""What a column's name suggests, and finding columns by name."""

import difflib
import re
import unicodedata
from collections.abc import Hashable, Sequence
from enum import IntFlag, auto
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import Any

from rademacher.errors import InputError


class Hint(IntFlag):
    """What a name often means. The values in the column have the last word."""

    NONE = 0
    UNNAMED = auto()
    ROW_NUMBER = auto()
    ID = auto()  # certainly an id, such as question_id
    ID_SUFFIX = auto()  # ends like one, but so does llama_index
    ITEM = auto()  # the example itself, such as question
    REPEAT = auto()
    FOLD = auto()
    GROUP = auto()  # many rows may share one
    INDIVIDUAL = auto()  # a group whose rows are related
    CATEGORY = auto()  # a group or trait that is part of the population
    NAMESPACE = auto()  # a group within which examples are numbered afresh
    TRAIT = auto()
    DATE = auto()
    LABEL = auto()
    TRUTH = auto()  # a label, whatever its values
    PREDICTION = auto()
    FLAG = auto()
    MEASURE = auto()  # a size, a time or a cost
    REMARK = auto()
    CANDIDATE = auto()
    VARIANT = auto()  # names the candidate in some tables and something else in others
    SCORE = auto()  # a score of any kind
    GAIN = auto()  # a particular score, of which more is better
    LOSS = auto()
    METRIC = auto()  # the column that names the metric
    CERTAIN = auto()  # hardly anybody calls a candidate so; any other name counts only if the values agree
    OUTCOME = SCORE | GAIN | LOSS
    COUNTER = UNNAMED | ROW_NUMBER


_WORDS = {
    Hint.ROW_NUMBER: "index idx row rownum row_number rownames i n no nr num number nummer numero #",
    Hint.ID: "id ids uid uuid guid qid pid rowid",
    Hint.ITEM: "question example ex item sample instance problem doc document task test test_case testcase case "
    "query prompt input text sentence image img file filename file_name path url key name record passage context "
    "article utterance frage aufgabe beispiel pregunta ejemplo exemple domanda pergunta",
    Hint.REPEAT: "epoch seed random_seed trial repeat repetition rep replicate attempt rollout run iteration "
    "sample completion generation lauf versuch semilla essai",
    Hint.REPEAT | Hint.FOLD | Hint.CERTAIN: "fold kfold cv_fold resample falte faltung pliegue pli",
    Hint.GROUP: "group groups cluster session batch gruppe grupo groupe ticker symbol asset",
    Hint.GROUP
    | Hint.INDIVIDUAL: "patient participant user customer client speaker spk person individual student "
    "member account family household donor animal mouse volunteer respondent author writer conversation dialogue "
    "subj subject mrn proband teilnehmer sprecher kunde nutzer paciente participante hablante usuario cliente "
    "sujeto paziente sujet locuteur utilisateur pacjent пациент 患者",
    Hint.INDIVIDUAL: "question passage context frage pregunta domanda pergunta",
    Hint.GROUP
    | Hint.CATEGORY: "repo repository project site hospital school domain topic language lang locale "
    "source split country state city region sprache idioma langue lingua land pais thema tema",
    Hint.TRAIT
    | Hint.CATEGORY: "sex gender race ethnicity type level difficulty occupation geschlecht sexo sexe "
    "schwierigkeit dificultad difficulte niveau nivel",
    Hint.NAMESPACE
    | Hint.GROUP
    | Hint.CATEGORY: "task subtask subject benchmark dataset subset suite category "
    "datensatz kategorie categoria categorie",
    Hint.TRAIT: "dob birthdate birthday geburtsdatum",
    Hint.NAMESPACE: "group",
    Hint.DATE: "date dates datum fecha datetime timestamp time day week month quarter year period ds dt t "
    "jour woche monat dia",
    Hint.LABEL: "gold answer class outcome y status reference observed diagnosis solution klasse clase classe",
    Hint.TRUTH: "label labels target truth ground_truth gt y_true y_test true actual expected wahrheit etiqueta "
    "etiquette verite rotulo",
    Hint.PREDICTION: "prediction predictions predicted pred preds y_pred yhat y_hat forecast vorhersage prognose "
    "prediccion previsao",
    Hint.FLAG: "valid ok flag flagged cached cache_hit truncated include included verified",
    Hint.MEASURE: "age year time weight weights difficulty length len tokens latency duration seconds runtime cost "
    "price total sum count rank temperature confidence probability prob logprob max_score max_points retries "
    "flops gflops gewicht dauer laenge kosten peso poids duree duracion tiempo",
    Hint.REMARK: "note notes comment comments remark remarks description reason explanation error_message message "
    "response output reply rationale kommentar antwort respuesta reponse",
    Hint.CANDIDATE: "model candidate system agent method strategy algorithm estimator classifier submission config "
    "configuration checkpoint llm solver policy algo optimizer modell modelo modele modello methode metodo "
    "sistema verfahren",
    Hint.VARIANT: "prompt template provider variant variable version run experiment arm rule params name "
    "setting condition mode shots style",
    Hint.SCORE: "score value result correct is_correct correctness acc accuracy pass passed success resolved solved "
    "reward return returns pnl grade rating exact_match em f1 richtig korrekt punkte correcto acierto puntuacion",
    Hint.GAIN: "acc accuracy em f1 precision recall auc bleu chrf rouge rouge1 rouge2 rougel meteor comet bertscore "
    "dice iou ndcg mrr psnr ssim faithfulness relevancy relevance",
    Hint.LOSS: "loss losses logloss error errors err wrong mistakes mse rmse mae mape smape mase rmsle sse wer cer "
    "ter nll xent entropy perplexity ppl brier crps regret deviance hausdorff hd95 latency runtime duration cost "
    "failed failure incorrect hallucinated hallucination toxic toxicity violation crashed "
    "fehler fehlerrate verlust erreur perte perdida errore erro perda",
    Hint.METRIC: "metric measure scorer",
    Hint.CERTAIN: "index idx row rownum row_number rownames # question example ex item instance problem doc "
    "document task test_case testcase epoch seed random_seed trial repeat repetition replicate attempt group "
    "groups cluster repo repository patient participant speaker subject site hospital school dataset category "
    "sex gender race ethnicity difficulty date dates datetime timestamp answer class outcome status split",
}
_HINTS: dict[str, Hint] = {}
for _hint, _words in _WORDS.items():
    for _word in _words.split():
        _HINTS[_word] = _HINTS.get(_word, Hint.NONE) | _hint

_UNNAMED = re.compile(r"|Unnamed: \d+(\.\d+)?|level_\d|__index_level_\d+__|__null_dask_index__|\.\.\.1")
_WORD = re.compile(r"[A-Z]?[a-z]+\d*|[A-Z]+(?![a-z])\d*|[^\W_]+|#")
_LOSS_STEM = re.compile("fehler|verlust|abweichung|ошибк|误差|损失|错误率")  # within a compound word
_COMPOUND = re.compile(r"(.{3,}?)(?:en|n|s)?(id|nr|nummer)")
_ID_WORDS = {"id", "ids", "uid", "uuid", "guid", "idx"}
_ID_ENDINGS = _ID_WORDS | {
    "index",
    "no",
    "nr",
    "nbr",
    "num",
    "number",
    "nummer",
    "key",
    "hash",
    "code",
    "ref",
}
_GENUINE = {"true", "actual", "real", "gold", "correct"}
_UNITS = {"ms", "s", "sec", "secs", "usd", "eur", "words", "chars", "size", "steps", "bytes", "mb", "years"}
_UNITS |= {"mm", "cm", "ml", "kg", "mg", "min", "days", "秒"}
_KEPT_BY_ENDING = Hint.REPEAT | Hint.FOLD | Hint.GROUP | Hint.INDIVIDUAL | Hint.CATEGORY | Hint.NAMESPACE
_KEPT_BY_ENDING |= Hint.CANDIDATE | Hint.VARIANT | Hint.METRIC
_KEPT_AS_ENDING = Hint.MEASURE | Hint.REMARK | Hint.PREDICTION | Hint.FLAG | Hint.CATEGORY


def words(name: Hashable) -> list[str]:
    text = str(name)
    if not text.isascii():
        text = "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    return [word.lower() for word in _WORD.findall(text)]


def pattern(text: object) -> str:
    """A name apart from its numbers."""
    return re.sub(r"\d+", "0", str(text))


def word_in(name: Hashable, flags: Hint) -> str | None:
    """The last word of a name that suggests any of `flags`, as loss does in forest_log_loss."""
    for word in reversed(words(name)):
        if (word in _HINTS and _HINTS[word] & flags) or (_LOSS_STEM.search(word) and flags & Hint.LOSS):
            return word
    return None


@lru_cache(maxsize=4096)
def hint(name: Hashable) -> Hint:
    if not isinstance(name, str):
        return Hint.NONE
    if _UNNAMED.fullmatch(name):
        return Hint.UNNAMED
    if name[-1].isdigit() and len(name) > 2:  # such as temperature=0.7, and most names in a wide table
        return _HINTS.get(name.lower(), Hint.NONE)
    parts = words(name)
    if (whole := _HINTS.get("_".join(parts), _HINTS.get("".join(parts)))) is not None:
        return whole
    if len(parts) == 1 and (compound := _COMPOUND.fullmatch(parts[0])):  # such as userid or Patientennummer
        stem = next(filter(_HINTS.__contains__, (compound[1], parts[0].removesuffix(compound[2]))), None)
        parts = [stem, compound[2]] if stem else parts
    if not 2 <= len(parts) <= 4 or any(part.isdigit() for part in parts):  # a long name is that of a model
        return Hint.NONE
    return _compound_hint(parts[1:] + parts[:1] if parts[0] == "id" else parts)


def _compound_hint(parts: list[str]) -> Hint:
    first, last = (_HINTS.get(part, Hint.NONE) for part in (parts[0], parts[-1]))
    stem = _HINTS.get("_".join(parts[:-1])) or _HINTS.get(parts[-2].removesuffix("en"), Hint.NONE)
    if parts[-1] in _ID_ENDINGS:
        if stem & (Hint.ITEM | Hint.ROW_NUMBER):
            return Hint.ID | stem & (Hint.REPEAT | Hint.VARIANT | Hint.NAMESPACE)
        is_certain = parts[-1] in _ID_WORDS or stem & (Hint.CERTAIN | Hint.INDIVIDUAL)
        return Hint.ID_SUFFIX | (Hint.CERTAIN if is_certain else Hint.NONE) | stem & _KEPT_BY_ENDING
    if parts[-1] in ("name", "text"):
        return stem & (_KEPT_BY_ENDING | Hint.ITEM | Hint.REMARK)
    if parts[-1] in ("date", "timestamp", "at") or parts[0] == "date":
        return Hint.TRAIT if "birth" in parts else Hint.DATE
    if parts[1] == "in" and len(parts) == 3:  # such as answer_in_context
        return Hint.FLAG
    if parts[0] in ("is", "has") and not last & (Hint.SCORE | Hint.LOSS) and parts[1] != "correct":
        return Hint.FLAG | Hint.CERTAIN
    if parts[0] in ("n", "num") or parts[-1] in _UNITS or parts[0] in ("latency", "tokens", "weight"):
        return Hint.MEASURE
    if Hint.PREDICTION & (first | last):
        return Hint.PREDICTION
    label = Hint.LABEL | Hint.TRUTH
    if (parts[0] in _GENUINE and last & label) or (parts[-1] in _GENUINE and first & label):
        return Hint.TRUTH
    return last & _KEPT_AS_ENDING | (Hint.LABEL if last & Hint.TRUTH else Hint.NONE)


def quoted(names: Sequence[Any], most: int = 4) -> str:
    shown = ", ".join(repr(str(name)[:60]) for name in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"


def position_of(name: Hashable, names: Sequence[Hashable], option: str, what: str = "column") -> int:
    """Where `name` is in `names`, allowing for letter case, spaces and a number given as text."""
    for form in (lambda text: text, str, words):
        wanted = form(name)
        found = [position for position, other in enumerate(names) if form(other) == wanted]
        if len(found) == 1:
            return found[0]
        if found:
            raise InputError(
                f"{option} names {name!r}, but {len(found)} {what}s go by that name. Rename them."
            )
    close = difflib.get_close_matches(str(name), [str(other) for other in names[:2000]], 1)
    advice = f"Did you mean {close[0]!r}?" if close else f"The {what}s are {quoted(names, 12)}."
    raise InputError(f"{option} names {name!r}, but there is no such {what}. {advice}")


def positions_of(wanted: Sequence[Any], names: Sequence[Hashable], option: str, what: str) -> list[int]:
    """As `position_of`, for several. An entry may also be a list with commas, or a pattern with * and ?."""
    exact = {name: position for position, name in enumerate(names if wanted else ())}
    found: list[int] = []
    for entry in wanted:
        is_list = entry not in exact and isinstance(entry, str)
        for name in [part.strip() for part in entry.split(",")] if is_list else [entry]:
            if name in exact:
                found.append(exact[name])
                continue
            matches = [k for k, other in enumerate(names) if fnmatchcase(str(other), str(name))]
            found += matches or [position_of(name, names, option, what)]
    return list(dict.fromkeys(found))

"""The calls behind the journals in this folder. Running this file at commit 3b23aff wrote them and answers.json."""

import json
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from rademacher import Holdout, race

ROWS = range(60)


def right(skill, row):
    return (row * 37 + skill * 11) % 10 < skill


@dataclass
class Item:
    number: int


def weak(item):
    return right(3, item.number)


def strong(item):
    return right(9, item.number)


def flaky(skill, row):
    if (skill, row) == (9, 7):
        raise OSError("down")
    return right(skill, row)


def attempts(journal, evaluate=right):
    holdout = Holdout(ROWS, evaluate, journal=journal)
    return [holdout.attempt(skill, 0.6, max_attempts=4) for skill in (2, 4, 9)][-1]


def confirm(journal, evaluate=right):
    return Holdout(ROWS, evaluate, journal=journal).confirm([3, 6, 9], baseline=0)


def interrupted(skill, row):
    if row > 30:
        raise KeyboardInterrupt
    return right(skill, row)


USES = {
    "race": lambda journal, evaluate=right: race([3, 6, 9], ROWS, evaluate, journal=journal),
    "race_half": lambda journal, **more: race([3, 6, 9], ROWS, right, journal=journal, parallel=4, **more),
    "race_failed": lambda journal: race([3, 6, 9], ROWS, flaky, journal=journal, on_error="worst", retries=0),
    "race_population": lambda journal: race([1, 6, 9], ROWS, right, journal=journal, target="population"),
    "race_objects": lambda journal: race(
        [weak, strong], list(map(Item, ROWS)), lambda rule, item: rule(item), journal=journal
    ),
    "confirm": confirm,
    "confirm_half": confirm,
    "confirm_copies": lambda journal: Holdout([k % 30 for k in ROWS], right, journal=journal).confirm(
        {"a": 9}
    ),
    "confirm_objects": lambda journal: Holdout(
        list(map(Item, ROWS)), lambda rule, item: rule(item), journal=journal
    ).confirm({"weak": weak, "strong": strong}),
    "attempts": attempts,
}


def answer(result):
    found = json.loads(result.to_json())
    return {key: found.get(key) for key in ("winner", "score", "evaluations", "n", "number")} | {
        "proved": found["proved"]["value"]
    }


if __name__ == "__main__":
    folder = Path(__file__).parent
    answers = {
        name: answer(use(None if "half" in name else folder / f"{name}.jsonl")) for name, use in USES.items()
    }
    USES["race_half"](folder / "race_half.jsonl", budget=40)
    with suppress(KeyboardInterrupt):
        confirm(folder / "confirm_half.jsonl", interrupted)
    (folder / "answers.json").write_text(json.dumps(answers, indent=1) + "\n")

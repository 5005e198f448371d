"""Six sums, and how two models answer them: rightly, wrongly, or so that the judge fails."""

QUESTIONS = {f"What is {n} + {n}?": str(2 * n) for n in range(1, 7)}
OUTCOMES = {"strong": "RRRRRW", "weak": "RWWRWW", "broken": "RREWWW"}


def answer(model, question):
    outcome = OUTCOMES[model][list(QUESTIONS).index(question)]
    return {"R": QUESTIONS[question], "W": "dunno", "E": "crash"}[outcome]


def questions(model):
    """Each model meets them in its own order."""
    return list(QUESTIONS)[:: -1 if model == "weak" else 1]


def is_poor(text):
    if "crash" in text:
        raise RuntimeError("The judge is down.")
    return "dunno" in text

"""An `evaluate` for `rademacher race`: is a loan's outcome predicted by a cut on its score?"""


def is_right(cut, loan):
    return (float(loan["score"]) > float(cut)) == (loan["defaulted"] == "1")

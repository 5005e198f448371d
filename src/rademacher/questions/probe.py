"""How well does a training procedure fit coin flips?"""

from typing import Any, Literal

from rademacher.data.options import Rng, seed_from
from rademacher.errors import import_extra
from rademacher.machine.progress import Progress
from rademacher.results.probe import Probe


def probe(
    estimator: Any,
    X: Any,
    y: Any,
    *,
    task: Literal["classification", "regression"] | None = None,
    cv: Any = 5,
    groups: Any = None,
    n_draws: int | None = None,
    precision: float | None = None,
    time_budget: float | None = None,
    rng: Rng = None,
    n_jobs: int | None = None,
) -> Probe:
    """Measure how much a model can overfit, by refitting it with coin flips in place of the labels.

    Coin flips hold nothing to learn, so any success on them is overfitting. The result is a diagnostic, not a
    bound. Ctrl-C returns the draws made so far.

    Args:
        estimator: A scikit-learn estimator, pipeline or search, which is copied and never changed. Or a function
            `f(X_train, y_train, X_test)` that returns predictions. Or a function `f(X, y)` that returns a model, a
            predicting function or predictions for `X`. A function with a parameter `seed` is given one.
        X: The features, in any form that the model takes: an array, a sparse matrix, a data frame or a list. The
            model gets every column.
        y: The class or number of each row.
        task: "classification" or "regression". By default the estimator or `y` shows which.
        cv: How to split the rows for the cross-validated gap: a number of folds, a share to hold out, or a
            scikit-learn splitter. The default is 5, and None skips it.
        groups: Which rows are related, as a column's name or a label for each row. By default a column such as
            patient_id gives the groups. False says that all rows are independent. A group stays within one fold.
        n_draws: The exact number of refits on coin flips, from 2 to 100,000. Beside `precision`, it is the most
            that are made. By default `precision` decides.
        precision: The standard error at which to stop. Without it or `n_draws`, the aim is 0.01, within 10 to 200
            draws.
        time_budget: The seconds after which no fit starts, except the real one and two draws. By default there is
            no limit.
        rng: A seed or a NumPy generator. The default is the seed 0. It sets the coin flips, the folds and every
            `random_state` left unset.
        n_jobs: The number of worker processes. By default all cores are used, if the work repays starting them.
            Inside `joblib.parallel_config`, that backend is used.

    Returns:
        A `Probe`, with the model's capacity, the gap that this suggests, and the gap that cross-validation finds.

    Raises:
        InputError: If the input is unusable, or if any fit fails. The model's own error is then the cause.
        Question: If a column of `X` names individuals that repeat, and `groups` does not say what to do with it.

    Examples:
        >>> import rademacher
        >>> from sklearn.datasets import load_breast_cancer
        >>> from sklearn.tree import DecisionTreeClassifier as Tree
        >>> X, y = load_breast_cancer(return_X_y=True)
        >>> rademacher.probe(Tree(), X, y, n_draws=4).memorises  # a full tree fits any labels
        True
    """
    import_extra("sklearn", "sklearn")
    from rademacher.models.probing import Probing, StoppingRule, Subject
    from rademacher.models.workers import Workers

    rule = StoppingRule.checked(n_draws, precision, time_budget)
    subject = Subject.checked(estimator, X, y, task, groups, seed_from(rng))
    with Workers(n_jobs) as workers, Progress("Refits", 1) as progress:
        return Probing(subject, cv, rule, progress.advance).run(workers)

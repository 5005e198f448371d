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
    """Refit a model on coin flips in place of `y`, and double the gap between its training error and chance.

    The result is a diagnostic, not a bound. Ctrl-C returns the draws made so far.

    Args:
        estimator: A scikit-learn estimator, pipeline or search, which is copied and never changed. Or a
            function `f(X_train, y_train, X_test)` that returns predictions, or `f(X, y)` that returns a
            model, a predicting function or predictions for `X`. If it has a parameter `seed`, it gets one.
        X: Whatever the model takes: an array, a sparse matrix, a data frame or a list.
        y: One class or number a row.
        task: What `y` is, where neither the estimator nor `y` shows it.
        cv: For the cross-validated gap: a number of folds, a share to hold out, a splitter, or None to skip.
        groups: A column of X, or one label a row; a group stays within one fold. By default a column such as
            patient_id gives them; False says there are none.
        n_draws: Make exactly this many draws, or with `precision` at most this many.
        precision: Stop at this standard error. With neither option it is 0.01, within 10 to 200 draws.
        time_budget: Start no fit after this many seconds, except the real one and two draws.
        rng: The seed of the coin flips, the folds and every `random_state` left unset.
        n_jobs: Worker processes; by default all cores, if the work repays starting them. Inside
            `joblib.parallel_config`, that backend is used.

    Raises:
        InputError: If the input is unusable, or if any fit fails.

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

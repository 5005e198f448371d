"""`rademacher probe`."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import click

from rademacher.cli.answering import Answer, Request, answering
from rademacher.cli.help import GroupedCommand
from rademacher.cli.model_names import (
    MODELS,
    ModelChoice,
    parse_values,
    set_option,
    split_setting,
    task_option,
)
from rademacher.cli.options import draw_options, feature_options, row_options
from rademacher.errors import InputError, import_extra
from rademacher.wording import inert


@click.command(cls=GroupedCommand, common="--target --task")
@click.argument("file")
@click.option("--target", "--label", required=True, metavar="COLUMN", help="The column to predict.")
@click.option(
    "--model", required=True, type=ModelChoice(), metavar="NAME", help=f"One of: {', '.join(MODELS)}."
)
@set_option
@click.option("--vary", metavar="NAME=A,B,C", help="Draw a curve over a setting of the model.")
@click.option("--sizes", metavar="A,B,C|auto", help="Draw a curve over numbers, or shares, of the rows.")
@task_option
@click.option("--id", "identifier", metavar="COLUMN", help="Column that names the examples.")
@click.option(
    "--cv", type=int, metavar="K", help="Folds for the cross-validated gap; 0 for none.  [default: 5]"
)
@click.option("--precision", type=float, metavar="E", help="Stop at this standard error.  [default: 0.01]")
@click.option("--time-budget", type=float, metavar="SECONDS", help="Start no fit after this long.")
@click.option("--scheduler", metavar="ADDRESS", help="Run the fits on the Dask cluster at this address.")
@feature_options
@row_options()
@draw_options
@answering
def probe(request: Request) -> Answer:
    """Refit a model on coin flips, to see how much it can overfit. Ctrl-C prints what there is so far.

    \b
    rademacher probe data.csv --target y --model tree --set max_depth=3
    rademacher probe data.csv --target y --model knn --vary n_neighbors=1,5,25
    rademacher probe data.csv --target y --model logistic --sizes auto
    """
    import_extra("sklearn", "sklearn")
    from rademacher.questions.probe import probe
    from rademacher.questions.probe_curve import probe_curve

    curve, kind = _curve_options(request.take("vary"), request.take("sizes")), MODELS[request.take("model")]
    X, y, groups, notes = _read(request, kind.scaled)
    estimator, ask = kind.build(request, y), probe_curve if curve else probe
    if request.options.get("cv") == 0:
        request.options["cv"] = None
    with _cluster(request.take("scheduler")), warnings_as_notes():
        answer = ask(estimator, X, y, groups=groups, **curve, **request.options)
    return Answer(replace(answer, notes=(*answer.notes, *notes)))


def _curve_options(vary: str | None, sizes: str | None) -> dict[str, Any]:
    if vary is not None and sizes is not None:
        raise InputError("A curve varies one thing: give --vary or --sizes.")
    if vary is not None:
        name, values = split_setting(vary, "--vary")
        return {"parameter": name, "values": parse_values(values)}
    return {} if sizes is None else {"sizes": None if sizes == "auto" else parse_values(sizes)}


def _read(request: Request, scaled: bool) -> tuple[Any, Any, Any, list[str]]:
    """X, y, the groups and notes."""
    import numpy as np

    from rademacher.data.column import column_at
    from rademacher.data.labels import as_labels
    from rademacher.models.encoding import prepared
    from rademacher.tables.examples import Examples, not_features

    examples = Examples(request.frame(), request.take("where"))
    labels = as_labels(examples.column(request.take("target"), "--target"), examples.frame.height)
    examples.relate(labels.codes, request.take("groups"), False, held_out=False, asks=False)
    excluded = [*request.take("exclude", ()), *request.taken("identifier").values()]
    positions, left_out = examples.attributes(request.take("features"), excluded, for_model=True)
    X, notes = prepared([column_at(examples.frame, k) for k in positions], scaled=scaled)
    groups = examples.units.groups
    if groups and not groups.is_declared:
        notes.append(
            f"Rows that share a value of {groups.name!r} stay in one fold, unless you pass --independent."
        )
    y = np.array(labels.classes)[labels.codes]
    return X, y, groups and groups.numbered(), [*examples.caveats, *notes, *not_features(left_out)]


@contextmanager
def _cluster(address: str | None) -> Iterator[None]:
    if address is None:
        yield
        return
    distributed, joblib = import_extra("distributed", "dask"), import_extra("joblib", "dask")
    try:
        client = distributed.Client(address)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address}. {error}") from error
    with client, joblib.parallel_config(backend="dask"):
        yield


@contextmanager
def warnings_as_notes() -> Iterator[None]:
    with warnings.catch_warnings(record=True) as caught:
        yield
    for message in dict.fromkeys(str(item.message).strip().partition("\n")[0] for item in caught):
        click.echo(f"Some fits warned: {inert(message)}", err=True)

"""`rademacher probe`."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from rademacher.cli import INTERRUPTED
from rademacher.cli.model_names import MODELS, ModelChoice, parse_value, parse_values, split_setting
from rademacher.cli.options import draw_options, given
from rademacher.cli.output import Output, output_options
from rademacher.cli.reading import pop_reading, reading_options
from rademacher.errors import InputError, import_extra
from rademacher.reports.text import inert, listed


@click.command()
@click.argument("file")
@click.option("--target", "--label", required=True, metavar="COLUMN", help="The column to predict.")
@click.option(
    "--model", required=True, type=ModelChoice(), metavar="NAME", help=f"One of: {', '.join(MODELS)}."
)
@click.option(
    "--set", "--param", "settings", multiple=True, metavar="NAME=VALUE", help="A setting of the model."
)
@click.option("--vary", metavar="NAME=A,B,C", help="Draw a curve over a setting of the model.")
@click.option("--sizes", metavar="A,B,C|auto", help="Draw a curve over numbers, or shares, of the rows.")
@click.option(
    "--task", type=click.Choice(["classification", "regression"]), help="[default: from the target]"
)
@click.option(
    "--features", "--feature", multiple=True, metavar="NAMES", help="Columns to use: a,b,c or 'age*'."
)
@click.option("--exclude", multiple=True, metavar="NAMES", help="Columns to leave out.")
@click.option("--id", "identifier", metavar="COLUMN", help="Column that names the examples.")
@click.option("--group", "--groups", metavar="COLUMN", help="Column whose rows stay in one fold.")
@click.option(
    "--cv", type=int, metavar="K", help="Folds for the cross-validated gap; 0 for none.  [default: 5]"
)
@click.option("--precision", type=float, metavar="E", help="Stop at this standard error.  [default: 0.01]")
@click.option("--time-budget", type=float, metavar="SECONDS", help="Start no fit after this long.")
@click.option("--scheduler", metavar="ADDRESS", help="Run the fits on the Dask cluster at this address.")
@draw_options
@reading_options
@output_options
def probe(
    file: str,
    model: str,
    settings: tuple[str, ...],
    vary: str | None,
    sizes: str | None,
    task: str | None,
    scheduler: str | None,
    as_json: bool,
    html: Path | None,
    csv: Path | None,
    **options: Any,
) -> None:
    """Refit a model on coin flips, to see how much it can overfit. Ctrl-C prints what there is so far.

    \b
    rademacher probe data.csv --target y --model tree --set max_depth=3
    rademacher probe data.csv --target y --model knn --vary n_neighbors=1,5,25
    rademacher probe data.csv --target y --model logistic --sizes auto
    """
    from rademacher.questions.probe import probe
    from rademacher.questions.probe_curve import probe_curve
    from rademacher.questions.refits.targets import as_target

    output = Output(as_json, html, csv, inputs=(file,))
    chosen = {name: parse_value(value) for name, value in (split_setting(text, "--set") for text in settings)}
    curve = _curve_options(vary, sizes)
    kind = MODELS[model]
    X, y, groups, notes = _read(file, options, kind.scaled)
    estimator = kind.build(task or kind.only_task or as_target(y, len(X), None).task, chosen)
    options = given(options) | {"groups": groups} | ({"cv": None} if options["cv"] == 0 else {})
    with _cluster(scheduler), _warnings_as_notes():
        answer = (
            probe_curve(estimator, X, y, **curve, **options) if curve else probe(estimator, X, y, **options)
        )
    output.show(replace(answer, notes=(*answer.notes, *notes)))
    if answer.interrupted:
        click.get_current_context().exit(INTERRUPTED)


def _curve_options(vary: str | None, sizes: str | None) -> dict[str, Any]:
    if vary is not None and sizes is not None:
        raise InputError("A curve varies one thing: give --vary or --sizes.")
    if vary is not None:
        name, values = split_setting(vary, "--vary")
        return {"parameter": name, "values": parse_values(values)}
    return {} if sizes is None else {"sizes": None if sizes == "auto" else parse_values(sizes)}


def _read(file: str, options: dict[str, Any], scaled: bool) -> tuple[Any, Any, Any, list[str]]:
    """X, y, the groups and notes. The options that this uses are taken out of `options`."""
    from rademacher.inputs.outcomes import refuse_respellings
    from rademacher.inputs.tabular.names import positions_of
    from rademacher.questions.refits.encoding import encoded
    from rademacher.readers.frames import read_frame, split_features

    targets = given({"--target": options.pop("target"), "--group": options.pop("group")})
    identifier, features, exclude = (options.pop(name) for name in ("identifier", "features", "exclude"))
    frame = read_frame(file, **pop_reading(options))
    frame = frame.drop(frame.columns[k] for k in positions_of(exclude, frame.columns, "--exclude", "column"))
    table, (y, *groups), ignored = split_features(
        frame, targets, id_column=identifier, features=features or None
    )
    refuse_respellings(y.unique(maintain_order=True).to_list(), repr(y.name))
    X, notes = encoded(table, scaled=scaled)
    if ignored:
        notes.append(f"Not features: {listed([f'{name} ({why})' for name, why in ignored.items()])}.")
    return X, y, groups[0] if groups else None, notes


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
def _warnings_as_notes() -> Iterator[None]:
    with warnings.catch_warnings(record=True) as caught:
        yield
    for message in dict.fromkeys(str(item.message).strip().partition("\n")[0] for item in caught):
        click.echo(f"Some fits warned: {inert(message)}", err=True)

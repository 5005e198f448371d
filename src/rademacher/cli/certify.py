"""`rademacher certify`."""

import unicodedata
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from rademacher.cli.class_names import classifier_choice, named_class
from rademacher.cli.options import confidence_option, draw_options, given
from rademacher.cli.output import Output, output_options
from rademacher.cli.reading import pop_reading, reading_options
from rademacher.errors import InputError
from rademacher.reports.text import listed


@click.command()
@click.argument("file")
@click.option("--target", required=True, metavar="COLUMN", help="The column of labels.")
@click.option(
    "--class",
    "class_names",
    type=classifier_choice,
    multiple=True,
    default=["stumps"],
    help="The class to search. Repeat it to pick among several by the bound.  [default: stumps]",
)
@click.option("--depth", type=int, metavar="D", help="Of trees: 1 or 2.  [default: 2]")
@click.option(
    "--feature", "features", multiple=True, metavar="COLUMN", help="A column to use.  [default: all]"
)
@click.option("--id", "identifier", metavar="COLUMN", help="Column that names the examples.")
@confidence_option
@reading_options
@draw_options
@output_options
def certify(
    file: str,
    target: str,
    class_names: tuple[str, ...],
    depth: int | None,
    features: tuple[str, ...],
    identifier: str | None,
    as_json: bool,
    html: Path | None,
    csv: Path | None,
    **options: Any,
) -> None:
    """Fit a readable rule to all the rows, and prove a bound on its true error.

    \b
    rademacher certify data.csv --target y --class stumps
    rademacher certify data.csv --target y --class stumps --class trees
    """
    from rademacher.questions.certify import certify
    from rademacher.readers.frames import read_frame, split_features

    if depth is not None and "trees" not in class_names:
        raise click.UsageError("--depth needs --class trees.")
    output = Output(as_json, html, csv, inputs=(file,))
    kinds = [
        named_class(name, depth=depth if name == "trees" else None) for name in dict.fromkeys(class_names)
    ]
    frame = read_frame(file, **pop_reading(options))
    X, (y,), ignored = split_features(
        frame, {"--target": target}, id_column=identifier, features=features or None
    )
    _refuse_respellings(y.unique(maintain_order=True).to_list(), target)
    answer = certify(kinds, X, y, **given(options))
    left_out = [f"{name} ({why})" for name, why in ignored.items()]
    output.show(replace(answer, notes=(f"Not features: {listed(left_out)}.",)) if left_out else answer)


def _refuse_respellings(labels: list[Any], target: str) -> None:
    """In a typed file, 'Yes' beside 'yes' is more likely a slip than a label. Single letters may differ by case."""
    seen: dict[str, str] = {}
    for label in labels:
        if isinstance(label, str) and len(label) > 1:
            first = seen.setdefault(unicodedata.normalize("NFKC", label).casefold().rstrip("."), label)
            if first != label:
                raise InputError(
                    f"Column {target!r} has the labels {first!a} and {label!a}, which look like one label. "
                    "Spell them alike, or rename one if they differ."
                )

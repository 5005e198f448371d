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
from rademacher.cli.related_rows import group_options, pop_groups
from rademacher.errors import InputError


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
@click.option("--exclude", multiple=True, metavar="NAMES", help="Columns not to use.")
@group_options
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
    exclude: tuple[str, ...],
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
    from rademacher.cli.feature_columns import feature_columns
    from rademacher.questions.certify import certify
    from rademacher.readers.frames import pick_column, read_frame

    if depth is not None and "trees" not in class_names:
        raise click.UsageError("--depth needs --class trees.")
    output = Output(as_json, html, csv, inputs=(file,))
    kinds = [
        named_class(name, depth=depth if name == "trees" else None) for name in dict.fromkeys(class_names)
    ]
    frame = read_frame(file, **pop_reading(options))
    used, notes = feature_columns(frame, [target], exclude, features=features)
    y = pick_column(frame, target, "--target")
    _refuse_respellings(y.unique(maintain_order=True).to_list(), target)
    groups = pop_groups(frame, options)
    answer = certify(kinds, frame.drop(y.name), y, features=used, groups=groups, **given(options))
    output.show(replace(answer, notes=(*notes, *answer.notes)))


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

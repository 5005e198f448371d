"""Options that several commands share, named as the Python calls name them."""

from collections.abc import Callable
from typing import Any

import click

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]


def combined(*options: Decorator) -> Decorator:
    def decorate(command: Callable[..., Any]) -> Callable[..., Any]:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def given(options: dict[str, Any]) -> dict[str, Any]:
    """The options that the user set, so that defaults live in the Python call alone."""
    return {name: value for name, value in options.items() if value is not None}


confidence_option = click.option(
    "--confidence", type=float, metavar="C", help="How often a bound must hold.  [default: 0.95]"
)

draw_options = combined(
    click.option("--draws", "--n-draws", "n_draws", type=int, metavar="B", help="Number of random draws."),
    click.option("--seed", "rng", type=int, metavar="S", help="Seed of the draws.  [default: 0]"),
    click.option("--jobs", "--n-jobs", "n_jobs", type=int, metavar="K", help="Cores to use.  [default: all]"),
)

"""`rademacher race`."""

import os
import sys
import warnings
from contextlib import redirect_stdout
from functools import reduce
from importlib import import_module
from typing import Any

import click

from rademacher.cli.answering import FILE_OPTIONS, SCORE_OPTIONS, Answer, Request, answering
from rademacher.cli.help import GroupedCommand
from rademacher.cli.options import confidence_option, range_option, score_options
from rademacher.errors import InputError

_LIVE = ("evaluate", "journal", "retries", "timeout", "on_error", "batch", "known", "version", "retry_failed")


@click.command(
    cls=GroupedCommand, common="--target", short_help="Find the best candidate with few evaluations."
)
@click.argument("files", nargs=-1, required=True)
@click.option("--evaluate", metavar="MODULE:FUNCTION", help="Scores a candidate on an example.")
@click.option(
    "--replay", is_flag=True, default=None, help="FILES are finished scores: show what a race saves."
)
@click.option(
    "--epsilon", type=float, metavar="E", help="Accept a winner within E of the best.  [default: 0]"
)
@click.option(
    "--target",
    type=click.Choice(["table", "population"]),
    help="The best on these examples, or on new data.  [default: table]",
)
@click.option("--budget", type=int, metavar="N", help="The most evaluations, the journal's included.")
@click.option("--parallel", type=int, metavar="K", help="The most calls in flight.  [default: 1]")
@click.option("--journal", metavar="FILE", help="Keep every score here, and resume from it.")
@click.option("--batch", type=int, metavar="K", help="Give the function lists of up to K examples.")
@click.option("--known", metavar="FILE", help="Earlier scores to reuse: a table, or a race's journal.")
@click.option("--version", metavar="NAME", help="Reuse only scores that were made under this name.")
@click.option(
    "--retries", type=int, metavar="K", help="Repeats of a call that fails.  [default: for a minute]"
)
@click.option("--retry-failed", is_flag=True, default=None, help="Call the journal's failures again.")
@click.option("--timeout", type=float, metavar="SECONDS", help="A call that takes longer has failed.")
@click.option(
    "--on-error",
    type=click.Choice(["stop", "worst"]),
    help="After the last retry: stop, or count the worst score.  [default: stop]",
)
@click.option("--lower-is-better/--higher-is-better", default=None, help="Direction.  [default: higher]")
@range_option("The possible scores.  [default: 0 1]")
@click.option("--seed", "rng", type=int, metavar="S", help="Seed of the draws.  [default: from the examples]")
@click.option("--metric", metavar="NAME", help="Evaluation logs: the metric.")
@confidence_option
@score_options
@answering
def race(request: Request) -> Answer:
    """Find the best candidate with few evaluations, and a proof that holds whenever the race stops.

    \b
    rademacher race CANDIDATES EXAMPLES --evaluate MODULE:FUNCTION
    rademacher race --replay TABLE

    CANDIDATES and EXAMPLES are text with one a line, JSON, JSON Lines, a table or a folder of texts.
    The options that pick columns and rows are for --replay.
    """
    import rademacher
    from rademacher.machine.journal import read_journal
    from rademacher.readers.items import read_items

    if request.take("replay"):
        request.refuse(_LIVE, "does not go with --replay, which evaluates nothing")
        return Answer(rademacher.replay_race(request.scores(), **request.options))
    if len(request.files) != 2 or "evaluate" not in request.options:
        raise click.UsageError("Give CANDIDATES EXAMPLES --evaluate MODULE:FUNCTION, or --replay TABLE.")
    request.refuse([name for name in SCORE_OPTIONS if name != "groups"], "is for --replay")
    _protect(request.options.get("journal"), request.options.get("known"), request.files)
    if (known := request.options.get("known")) and not read_journal(known, 0):
        scale: dict[str, Any] = {key: request.options.get(key) for key in ("lower_is_better", "score_range")}
        request.options["known"] = rademacher.read_scores(known, missing="keep", **scale)
    reading = request.taken(*FILE_OPTIONS)
    candidates, examples = (read_items(file, **reading) for file in request.files)
    if isinstance(examples, dict) and not os.path.isdir(request.files[1]):
        raise InputError(f"{request.files[1]} holds a JSON object. The examples must be a list.")
    examples = list(examples.values()) if isinstance(examples, dict) else examples
    with redirect_stdout(sys.stderr), warnings.catch_warnings():  # what the user's code prints is no result
        warnings.filterwarnings("ignore", "The race stopped early")
        evaluate = _imported(request.take("evaluate"))
        try:
            result = rademacher.race(_by_name(candidates), examples, evaluate, **request.options)
        except SystemExit as error:
            raise InputError(
                f"The function of --evaluate called exit({error}). It must return a score."
            ) from None
    return Answer(result, failure=result.failure)


race.params = [each for each in race.params if each.name not in ("y", "positive")]  # --target is the race's


def _protect(journal: str | None, known: str | None, inputs: tuple[str, ...]) -> None:
    """These two are hidden from the usual check of outputs, the journal because it may not exist yet."""
    given = click.get_current_context().params
    for path in filter(None, (journal, known)):
        if os.path.realpath(path) in [
            os.path.realpath(given[name]) for name in ("html", "csv") if given[name]
        ]:
            raise InputError(f"{path} holds the race's scores. Give the report its own file.")
    if journal and os.path.dirname(os.path.realpath(journal)) in map(os.path.realpath, inputs):
        raise InputError(f"On resuming, {journal} would be read as an input. Keep it outside that folder.")


def _by_name(candidates: Any) -> Any:
    """Records are named by a field `name` or `id` that tells them apart."""
    if isinstance(candidates, list) and all(isinstance(each, dict) for each in candidates):
        for key in ("name", "id"):
            if len(found := {str(each[key]): each for each in candidates if key in each}) == len(candidates):
                return found
    return candidates


def _imported(name: str) -> Any:
    module, _, function = name.rpartition(":")
    if not (module and function):
        raise InputError(f"--evaluate takes MODULE:FUNCTION, such as my_eval:score; got {name!r}.")
    folder, module = os.path.split(module.removesuffix(".py"))
    sys.path.insert(0, os.path.abspath(folder))
    try:
        return reduce(getattr, function.split("."), import_module(module))
    except (Exception, SystemExit) as error:
        raise InputError(
            f"Cannot load {name}: {type(error).__name__}: {error}. "
            "Name a function in a module that is installed or in this folder."
        ) from None

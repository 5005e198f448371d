"""What every command does around its question: take the options, read the files, show the result, judge the gates."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import wraps
from typing import TYPE_CHECKING, Any

import click

from rademacher.cli.options import combined, file_options
from rademacher.cli.output import Output, output_options
from rademacher.errors import InputError
from rademacher.wording import inert

if TYPE_CHECKING:
    from rademacher.data.frame import Frame
    from rademacher.results.base import Result
    from rademacher.tables.sources import OpenTable

GATE_FAILED, BAD_INPUT, FAULT, INTERRUPTED, CLOSED_PIPE = 1, 2, 70, 130, 141
WORDS = "rademacher.words"  # the key under which click's context holds what the user typed
FILE_OPTIONS = ("sheet", "delimiter", "decimal", "encoding", "header_row")
SCORE_OPTIONS = (
    *("id_column", "candidates", "include", "exclude", "y", "positive", "where", "groups"),
    *("candidate_column", "score_column", "missing", "category", "fold", "transpose", "date_order"),
    *("metric", "filter", "scorer", "task", "instances"),
)


@dataclass(frozen=True)
class Gate:
    passed: bool
    sentence: str


@dataclass(frozen=True)
class Answer:
    result: "Result"
    gates: Sequence[Gate] = ()
    failure: str | None = None  # why the result is only partial
    has_passed: bool = True  # for a result that is itself a verdict


class Request:
    """The files, and the options that the user set, so that defaults live in the Python calls alone."""

    def __init__(self, options: dict[str, Any]) -> None:
        self.options = {name: value for name, value in options.items() if value is not None and value != ()}
        self.files: tuple[str, ...] = (
            *self.take("files", ()),
            *self.take("pilot", ()),
            *self.taken("file").values(),
        )
        if self.take("independent"):
            if "groups" in self.options:
                raise click.UsageError(
                    "--group says that rows are related, and --independent that they are not."
                )
            self.options["groups"] = False

    def take(self, name: str, default: Any = None) -> Any:
        return self.options.pop(name, default)

    def taken(self, *names: str) -> dict[str, Any]:
        return {name: self.options.pop(name) for name in names if name in self.options}

    def refuse(self, names: Sequence[str], why: str) -> None:
        """An option that would do nothing is a misunderstanding."""
        for parameter in click.get_current_context().command.params:
            if parameter.name in names and parameter.name in self.options:
                raise click.UsageError(f"{parameter.opts[0]} {why}.")

    def frame(self) -> "Frame":
        from rademacher.readers.frames import read_frame

        return read_frame(self.files[0], **self.taken(*FILE_OPTIONS))

    def scores(self, **meaning: Any) -> "OpenTable":
        from rademacher.readers.scores import open_scores

        return open_scores(self.files, **self.reading(**meaning))

    def reading(self, **meaning: Any) -> dict[str, Any]:
        """The options of `read_scores`."""
        reading = self.taken(*FILE_OPTIONS, *SCORE_OPTIONS, "score_range", "lower_is_better") | meaning
        if len(targets := reading.pop("y", (None,))) > 1:
            raise click.UsageError("--target names one column of labels.")
        if isinstance(groups := reading.get("groups"), tuple) and len(groups) == 1:
            reading["groups"] = groups[0]
        return reading | {"y": targets[0]}


def answering(ask: Callable[[Request], Answer]) -> Callable[..., None]:
    """Make a command of a function from a `Request` to an `Answer`. It gains the options for files and output."""

    @combined(file_options, output_options)
    @wraps(ask)
    def command(**options: Any) -> None:
        from rademacher.cli.asking import Asking, Question

        context = click.get_current_context()
        asking = Asking(context.command, context.meta.get(WORDS, ()))
        asking.refuse_repeats()
        try:
            answer_once(**options)
            return
        except Question as question:
            can_ask = (
                sys.stdin.isatty()
                and sys.stderr.isatty()
                and any(each.options for each in question.blanks[0].readings)
            )
            if not (words := asking.answered(question) if can_ask else None):
                click.echo(asking.screen(question), err=True)
                context.exit(BAD_INPUT)
        click.echo(inert(asking.line(words)) + "\n", err=True)
        context.meta[WORDS] = list(words)
        with context.command.make_context(context.info_name, words, context.parent) as again:
            context.command.invoke(again)

    def answer_once(
        as_json: bool, markdown: bool, details: bool, html: Any, csv: Any, **options: Any
    ) -> None:
        request = Request(options)
        is_gated = not request.options.keys().isdisjoint(
            ("rules", "require_score", "require_gain", "fail_if_worse")
        )
        output = Output(
            as_json,
            html,
            csv,
            inputs=(*request.files, *filter(None, map(options.get, ("instances", "unlabelled", "journal")))),
            markdown=markdown,
            details=details,
        )
        try:
            answer = ask(request)
        except InputError as error:
            if markdown and is_gated:
                output.show_refusal("The gate could not be judged", str(error))
            raise
        lines = [
            inert(f"Gate {'passed' if gate.passed else 'failed'}: {gate.sentence}.") for gate in answer.gates
        ]
        output.show(answer.result, lines)
        for line in lines:
            click.echo(line, err=True)
        if getattr(answer.result, "interrupted", False):
            click.get_current_context().exit(INTERRUPTED)
        if answer.failure:
            raise click.ClickException(answer.failure)
        if not (answer.has_passed and all(gate.passed for gate in answer.gates)):
            click.get_current_context().exit(GATE_FAILED)

    return command

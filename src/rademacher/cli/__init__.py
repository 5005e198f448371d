"""The `rademacher` command. Its modules import numerical libraries only inside a running command."""

import atexit
import gc
import os
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import Any

import click

from rademacher import __version__
from rademacher.cli.answering import BAD_INPUT, CLOSED_PIPE, FAULT, INTERRUPTED, WORDS
from rademacher.errors import InputError, MissingExtraError
from rademacher.machine import compiling
from rademacher.wording import inert

COMMANDS = ("compare", "gate", "complexity", "certify", "plan", "probe", "audit", "threshold", "race")


class _Commands(click.Group):
    """Loads the command `name` from the module `name`, and turns errors into exit codes."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return getattr(import_module(f"{__name__}.{cmd_name}"), cmd_name) if cmd_name in COMMANDS else None

    def make_context(self, *arguments: Any, **options: Any) -> click.Context:
        with _exit_codes():
            return super().make_context(*arguments, **options)

    def invoke(self, ctx: click.Context) -> Any:
        with _exit_codes():
            return super().invoke(ctx)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, command, words = super().resolve_command(ctx, args)
        ctx.meta[WORDS] = list(words)
        return name, command, words


@contextmanager
def _exit_codes() -> Iterator[None]:
    """Python and click exit with 1 on any error, and here that means a failed gate."""
    try:
        yield
        return
    except (click.UsageError, click.exceptions.Exit, SystemExit):
        raise
    except (InputError, MissingExtraError, click.ClickException) as error:
        code, message = BAD_INPUT, "Error: " + "\n".join(map(inert, str(error).split("\n")))
    except (KeyboardInterrupt, click.Abort):
        code, message = INTERRUPTED, "Interrupted."
    except MemoryError:
        code = BAD_INPUT
        message = "Error: There is not enough memory for this input. Use fewer rows, or CSV or Parquet."
    except OSError as error:
        is_pipe = isinstance(error, BrokenPipeError)
        code, message = (CLOSED_PIPE, "") if is_pipe else (BAD_INPUT, f"Error: {inert(str(error))}.")
        with suppress(OSError):  # what is still buffered would fail again at exit
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except BaseException:  # a panic in a Rust library is no Exception
        code = FAULT
        message = f"{traceback.format_exc()}This is a fault in rademacher, or in a library that it uses."
    with suppress(OSError):
        click.echo(message, err=True, nl=bool(message))
    raise click.exceptions.Exit(code)


@click.group(
    cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100}
)
@click.version_option(__version__, prog_name="rademacher")
def main() -> None:
    """I picked the best of many on this data. How much of its score is luck?

    Exit codes: 0 done, 1 a requested gate failed, 2 bad input or a question.
    """
    compiling.single_job = True
    # Most objects belong to loaded modules. Searching those for garbage would take a fifth of a small job.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)

"""The `rademacher` command. Its modules import numerical libraries only inside a running command."""

import os
import sys
from importlib import import_module
from typing import Any

import click

from rademacher import __version__
from rademacher.errors import InputError, MissingExtraError
from rademacher.machine import compiling
from rademacher.reports.text import inert

COMMANDS = ("compare", "complexity", "certify", "plan", "probe", "audit", "threshold")
BAD_INPUT = 2
INTERRUPTED = 130
CLOSED_PIPE = 141


class _Commands(click.Group):
    """Loads the command `name` from the module `name`, and turns errors into exit codes."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return getattr(import_module(f"{__name__}.{cmd_name}"), cmd_name) if cmd_name in COMMANDS else None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (InputError, MissingExtraError) as error:
            click.echo("Error: " + "\n".join(map(inert, str(error).split("\n"))), err=True)
            ctx.exit(BAD_INPUT)
        except KeyboardInterrupt:
            click.echo("Interrupted.", err=True)
            ctx.exit(INTERRUPTED)
        except BrokenPipeError:  # click would exit with 1, which means a failed gate here
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            ctx.exit(CLOSED_PIPE)


@click.group(
    cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100}
)
@click.version_option(__version__, prog_name="rademacher")
def main() -> None:
    """I picked the best of many on this data. How much of its score is luck?

    Exit codes: 0 done, 1 a requested gate failed, 2 bad input.
    """
    compiling.single_job = True

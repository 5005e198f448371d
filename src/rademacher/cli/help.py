"""Help that lists a command's options by purpose."""

from typing import Any

import click

_PURPOSES = {
    "Failing in CI": "--require-score --require-gain --fail-if-worse",
    "What the columns mean": "--id --candidates --include --exclude --candidate-column --score-column --target "
    "--positive --transpose --n --human --attempts",
    "How scores are judged": "--metric --lower-is-better --range --unbounded --pass-at --average --sample-weight "
    "--prices --periods-per-year",
    "Which rows count, and how they are related": "--where --missing --group --independent --category --fold "
    "--runs --time-series",
    "Confidence and computing": "--confidence --tried --looks --draws --seed --jobs",
    "Reading evaluation logs": "--task --filter --scorer --instances",
    "Reading files": "--sheet --delimiter --decimal --encoding --header-row --date-order",
    "Output": "--details --pairs --json --markdown --html --csv --help",
}


class GroupedCommand(click.Command):
    """The flags in `common` come first, with those that only this command has."""

    def __init__(self, *arguments: Any, common: str = "", **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._common = common.split()

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        records = {
            next(flag for flag in option.opts if flag.startswith("--")): record
            for option in self.get_params(ctx)
            if isinstance(option, click.Option) and (record := option.get_help_record(ctx))
        }
        shared = " ".join(_PURPOSES.values()).split()
        common = " ".join(flag for flag in records if flag in self._common or flag not in shared)
        for title, flags in {"Common options": common, **_PURPOSES}.items():
            if section := [records.pop(flag) for flag in flags.split() if flag in records]:
                with formatter.section(title):
                    formatter.write_dl(section)

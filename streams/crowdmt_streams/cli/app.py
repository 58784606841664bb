"""The `crowdmt` command, and the options that say where its data is."""

from collections.abc import Collection
from contextlib import suppress
from itertools import permutations
from pathlib import Path
from typing import Any

import click

from crowdmt import __version__
from crowdmt_streams.cli.output import ProgressBars, say
from crowdmt_streams.runtime.base import Runtime
from crowdmt_streams.runtime.database import StorageError
from crowdmt_streams.runtime.project import Project
from crowdmt_streams.service import projects

DEFAULT_DATA = "crowdmt-data"
OPENED, RUNTIME = "crowdmt.opened", "crowdmt.runtime"
PLACES = {
    "data": ("DIR", f"The data directory.  [default: ./{DEFAULT_DATA}]"),
    "project": ("NAME", "The project, where there are several."),
    "broker": ("HOST:PORT", "Run on this Kafka cluster, with --data as a local cache."),
}
SECTIONS = {
    "Start": "demo init serve status config",
    "Choose what to translate": "add select pool simulate",
    "Collect": "invite member submit gold mt-outputs tasks work pay export",
    "Oversee": "workers worker block unblock overrule doubtful answers choose approve reject",
    "Translate": "learn translate edit glossary history undo alternatives complete matches",
    "Trace a mistake": "explain phrases alignment align",
    "Measure": "score tune hold held quality campaign",
    "Operate": "key webhook agent backup restore verify",
}


def _place_options() -> list[click.Parameter]:
    """They are taken before the command's name or after it."""

    def remember(context: click.Context, option: click.Parameter, value: str | None) -> None:
        name = str(option.name)
        typed = context.get_parameter_source(name) is click.core.ParameterSource.COMMANDLINE
        if value and (typed or name not in context.meta):
            context.meta[name] = value

    return [
        click.Option(
            [f"--{name}"],
            metavar=metavar,
            help=explanation,
            envvar=f"CROWDMT_{name.upper()}",
            show_envvar=True,
            expose_value=False,
            callback=remember,
        )
        for name, (metavar, explanation) in PLACES.items()
    ]


class Command(click.Command):
    def __init__(
        self, *arguments: Any, fills_in_place: Collection[str] = (), **options: Any
    ) -> None:
        """`fills_in_place` has the endings of files that it can write over without loss."""
        super().__init__(*arguments, **options)
        self._fills_in_place = fills_in_place
        self.params += _place_options()

    def invoke(self, ctx: click.Context) -> Any:
        self._refuse_overwriting(ctx)
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (KeyboardInterrupt, StorageError, OSError):
            if opened := ctx.meta.get(OPENED):
                _mention_saved_imports(*opened)
            raise

    def _refuse_overwriting(self, context: click.Context) -> None:
        files = [
            (path, option.type.writable)
            for option in self.params
            if isinstance(option.type, click.Path)
            for value in [context.params.get(str(option.name))]
            for path in (value if isinstance(value, tuple) else [value])
            if isinstance(path, Path) and not path.is_char_device()
            if path.suffix.lower() not in self._fills_in_place
        ]
        for (first, is_written), (second, _) in permutations(files, 2):
            if is_written and first.resolve() == second.resolve():
                raise click.UsageError(
                    f"{first} is given twice, and would be overwritten.", context
                )


def _mention_saved_imports(project: Project, since: int) -> None:
    with suppress(StorageError):
        for saved in project.journal.commits():
            if saved > since:
                say(f"Import {saved} was saved already; `crowdmt undo {saved}` takes it back.")


class Group(click.Group):
    command_class = Command
    group_class = type

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        if ctx.parent:
            super().format_commands(ctx, formatter)
            return
        listed = [name for names in SECTIONS.values() for name in names.split()]
        others = " ".join(name for name in sorted(self.commands) if name not in listed)
        for title, names in (SECTIONS | {"More": others} if others else SECTIONS).items():
            with formatter.section(title):
                formatter.write_dl(
                    [(n, self.commands[n].get_short_help_str(200)) for n in names.split()]
                )


@click.group(
    cls=Group,
    params=_place_options(),
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, prog_name="crowdmt")
def cli() -> None:
    """Build machine translation with a crowd, learning from each answer and edit at once.

    Try `crowdmt demo`, or start with `crowdmt init es en`.
    """


def place(name: str) -> str | None:
    """What was given for --data, --project or --broker."""
    value: str | None = click.get_current_context().meta.get(name)
    return value


def open_runtime() -> Runtime:
    """The runtime that the options name; it closes when the command ends."""
    context = click.get_current_context()
    if RUNTIME not in context.meta:
        opened = projects.open_runtime(Path(place("data") or DEFAULT_DATA), place("broker"))
        context.meta[RUNTIME] = context.with_resource(opened)
    runtime: Runtime = context.meta[RUNTIME]
    return runtime


def open_project(*, refresh: bool = True) -> Project:
    """The chosen project, showing progress. Only a command that reads nothing skips `refresh`."""
    project = projects.find(open_runtime(), place("project"))
    project.progress = ProgressBars()
    if refresh:
        project.refresh()
    click.get_current_context().meta[OPENED] = (project, project.journal.end())
    return project

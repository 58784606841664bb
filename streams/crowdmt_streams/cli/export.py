"""The command that takes the corpus out."""

from pathlib import Path

import click

from crowdmt.mt.origin import Origin
from crowdmt_streams.cli.app import cli, open_project
from crowdmt_streams.cli.files import OUTPUT_FILE
from crowdmt_streams.cli.output import say


@cli.command()
@click.argument("out", type=OUTPUT_FILE)
@click.argument("target_out", type=OUTPUT_FILE, required=False)
@click.option(
    "--origin",
    "origins",
    multiple=True,
    type=click.Choice([origin.name.lower() for origin in Origin]),
    help="Only pairs of this origin. It can be given several times.",
)
@click.option(
    "--min-confidence",
    type=click.FloatRange(0, 1),
    default=0.0,
    help="Leave out the crowd's picks that are less certain than this.",
)
@click.option(
    "--held-out", type=click.Choice(["dev", "test"]), help="The pairs bought for this set instead."
)
@click.option(
    "--answers",
    is_flag=True,
    help="Every answer instead, with its worker, time, weight and status.",
)
def export(
    out: Path,
    target_out: Path | None,
    origins: tuple[str, ...],
    min_confidence: float,
    held_out: str | None,
    answers: bool,
) -> None:
    """Write the current best pairs.

    The format is the one that OUT's ending says; with TARGET_OUT, two line-aligned text files.
    """
    from crowdmt_streams.service.export import write, write_answers

    if answers and (origins or min_confidence or held_out):
        raise click.UsageError("--answers gives every answer, and takes no filter.")
    if held_out and origins:
        raise click.UsageError("--held-out takes no --origin.")
    project = open_project()
    if answers:
        say(f"Wrote {write_answers(project, out, target_out):,} answers to {out}.")
        return
    chosen = [Origin[name.upper()] for name in origins]
    count = write(project, out, target_out, chosen, min_confidence, held_out)
    say(f"Wrote {count:,} pairs to {out}.")

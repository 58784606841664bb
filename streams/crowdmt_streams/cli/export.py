"""The command that takes the corpus out."""

from pathlib import Path

import click
import msgspec

from crowdmt.formats.files import write_pairs
from crowdmt.mt.origin import Origin
from crowdmt_streams.cli.app import cli, open_project
from crowdmt_streams.cli.files import OUTPUT_FILE
from crowdmt_streams.cli.output import say
from crowdmt_streams.service import review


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
    from crowdmt_streams.service.export import Pair, filtered_pairs, held_out_pairs

    if answers and (origins or min_confidence or held_out):
        raise click.UsageError("--answers gives every answer, and takes no filter.")
    if held_out and origins:
        raise click.UsageError("--held-out takes no --origin.")
    project = open_project()
    languages = (project.created.source_language, project.created.target_language)
    if answers:
        every = map(msgspec.to_builtins, review.every_answer(project))
        count = write_pairs(out, target_out, every, review.Answer.__struct_fields__, languages)
        say(f"Wrote {count:,} answers to {out}.")
        return
    pairs = (
        held_out_pairs(project, held_out, min_confidence)
        if held_out
        else filtered_pairs(project, [Origin[name.upper()] for name in origins], min_confidence)
    )
    rows = (pair._asdict() | {"origin": pair.origin.name.lower()} for pair in pairs)
    count = write_pairs(out, target_out, rows, Pair._fields, languages)
    say(f"Wrote {count:,} pairs to {out}.")

"""The command that takes the corpus out."""

from pathlib import Path

import click

from crowdmt.formats.files import write_pairs
from crowdmt_streams.cli.app import cli, open_project
from crowdmt_streams.cli.files import OUTPUT_FILE
from crowdmt_streams.cli.output import say


@cli.command()
@click.argument("out", type=OUTPUT_FILE)
@click.argument("target_out", type=OUTPUT_FILE, required=False)
def export(out: Path, target_out: Path | None) -> None:
    """Write the current best pairs.

    The format is the one that OUT's ending says; with TARGET_OUT, two line-aligned text files.
    """
    from crowdmt_streams.service.export import Pair, best_pairs

    rows = (
        pair._asdict() | {"origin": pair.origin.name.lower()} for pair in best_pairs(open_project())
    )
    say(f"Wrote {write_pairs(out, target_out, rows, Pair._fields):,} pairs to {out}.")

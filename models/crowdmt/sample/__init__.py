"""The demo's sample: Spanish and English as spoken at a rural health clinic.

The text is model-written. It shows the system at work, and is neither a benchmark nor medical
advice.
"""

from pathlib import Path
from typing import NamedTuple

from crowdmt.formats.options import ReadOptions
from crowdmt.formats.table import Field, read_table


class Sample(NamedTuple):
    """Lists of (Spanish, English). No sentence is in two of them."""

    seed: list[tuple[str, str]]
    """To start from."""
    pool: list[tuple[str, str]]
    """To select from; the English is what simulated workers work from."""
    test: list[tuple[str, str]]
    """Held out, for scoring."""


def load() -> Sample:
    parts: dict[str, list[tuple[str, str]]] = {part: [] for part in Sample._fields}
    fields = [Field("part"), Field("source"), Field("target")]
    for row in read_table(Path(__file__).with_name("clinic.tsv"), fields, ReadOptions()):
        parts[row["part"]].append((row["source"], row["target"]))
    return Sample(**parts)

"""What a reader is told about a file, and what it tells back."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass
class ReadOptions:
    encoding: str = "utf-8"
    source_language: str | None = None
    target_language: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    """From a field to its column: a name in the header, or a number counted from 1."""
    skipped: Counter[str] = field(default_factory=Counter)
    """How many rows were left out for each reason; filled while reading."""

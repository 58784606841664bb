"""What a reader is told about a file, and what it tells back."""

import codecs
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

from crowdmt.errors import InputError

_LINES_KEPT = 5


@dataclass
class Doubt:
    """Pairs that were taken, although they look wrong in one way."""

    count: int = 0
    lines: list[int] = field(default_factory=list)
    """Where the first few are."""

    def add(self, line: int, count: int = 1) -> None:
        self.count += count
        if len(self.lines) < _LINES_KEPT:
            self.lines.append(line)


@dataclass
class ReadOptions:
    encoding: str = "utf-8"
    source_language: str | None = None
    target_language: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    """From a field to its column: a name in the header, or a number counted from 1.

    In TMX, XLIFF and TBX a column is a language code; in PO it is `msgid` or `msgstr`.
    """
    split: bool | None = None
    """Whether plain text is cut into sentences. None: only if it looks like running text."""
    skipped: Counter[str] = field(default_factory=Counter)
    """How many rows were left out for each reason; filled while reading, as are the next two."""
    doubts: dict[str, Doubt] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    """What the reader decided on the user's behalf."""

    @property
    def chosen_encoding(self) -> str | None:
        """An encoding that overrides the one which a file declares."""
        return None if self.encoding.lower() in ("utf-8", "utf8", "utf-8-sig") else self.encoding

    def summary(self) -> dict[str, object]:
        """All that was told back, as JSON values."""
        doubts = {reason: vars(doubt) for reason, doubt in self.doubts.items()}
        return {"skipped": dict(self.skipped), "doubts": doubts, "notes": self.notes}

    def remarks(self) -> list[str]:
        """The notes and doubts, as sentences."""
        return self.notes + [
            f"Check {doubt.count:,} {'pair' if doubt.count == 1 else 'pairs'} ({reason}): "
            f"see line {', '.join(map(str, doubt.lines))}."
            for reason, doubt in self.doubts.items()
        ]


def known_encoding(name: str) -> str:
    try:
        codecs.lookup(name)
    except LookupError:
        raise InputError(f"{name!r} is not an encoding; try cp1252 or utf-16") from None
    return name


def skipped_clause(skipped: Counter[str]) -> str:
    """To end a sentence about an import."""
    return "".join(f"; skipped {count:,} ({reason})" for reason, count in skipped.items())

"""The ids that users see: `12` for an event or an import, and `12.3` for a row of an event."""

import re

from crowdmt.errors import InputError
from crowdmt_streams.events.base import RowId

_ID = re.compile(r"([1-9][0-9]{0,14})(?:\.([0-9]{1,9}))?")


def parse_id(text: str | int) -> tuple[int, int | None]:
    if not (match := _ID.fullmatch(str(text).strip())):
        raise InputError(f"{text!r:.60} is not an id; ids look like 12 or 12.3")
    return int(match[1]), int(match[2]) if match[2] else None


def format_id(row_id: RowId) -> str:
    return "{}.{}".format(*row_id)

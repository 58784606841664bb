"""Limits of size, well above what users bring. Input past them is refused."""

MAX_TEXT_CHARACTERS = 50_000
"""One segment: a sentence, a translation or any other cell that is read."""

MAX_ID_CHARACTERS = 200
"""The id of a sentence or a worker."""

MAX_ROW_CHARACTERS = 2_000_000
"""One row of a table, with the columns that are not read and any quoting or escapes."""

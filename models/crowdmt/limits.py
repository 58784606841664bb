"""Limits of size, well above what users bring. Input past them is refused."""

MAX_TEXT_CHARACTERS = 50_000
"""One segment: a sentence, a translation or any other cell that is read."""

MAX_ID_CHARACTERS = 200
"""The id of a sentence or a worker."""

MAX_ROW_CHARACTERS = 2_000_000
"""One row of a table, with the columns that are not read and any quoting or escapes."""

MAX_DOCUMENT_BYTES = 50_000_000
"""A document to translate, which is held whole; and what XML may hold between two units."""

MAX_XML_TAGS = 1_000_000
"""The tags that are held at once: those of a document, or those between two units."""

MAX_SHEET_BYTES = 1_000_000_000
"""One sheet of a workbook, unpacked. Sheets are streamed."""

MAX_WORKBOOK_BYTES = 200_000_000
"""The rest of a workbook, unpacked, whose text is held whole."""

MAX_PACKING_RATIO = 200
"""How many times its own size a workbook may unpack to."""

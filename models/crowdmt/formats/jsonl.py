"""JSON Lines: an object to a line, whose keys play the part of a header."""

import json
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import TextIO

from crowdmt.errors import InputError
from crowdmt.formats.header import Columns, Positions
from crowdmt.formats.lines import NOT_TEXT

# JSON allows these unescaped, but some readers end a line at them.
_FALSE_LINE_ENDS = {ord(character): f"\\u{ord(character):04x}" for character in "\x85\u2028\u2029"}
# Numbers keep their spelling, so that the id 1.10 stays apart from 1.1.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None)


def read(lines: Iterable[str], columns: Columns) -> Iterator[tuple[int, dict[str, str]]]:
    """Each object's line and fields. Only the first object must have every required key."""
    number = 0
    started = False

    @lru_cache(maxsize=256)
    def locate(keys: tuple[str, ...]) -> Positions:
        return columns.locate(keys, number, partial=started)

    for number, line in enumerate(lines, 1):
        if line.isspace():
            continue
        where = f"{columns.name}, line {number}"
        record = _parse(line, where)
        values = list(record.values())
        positions = locate(tuple(record))
        started = True
        yield number, {key: _text(values[i], key, where) for key, i in positions.items()}


def write(stream: TextIO, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    for row in rows:
        line = json.dumps(dict(zip(columns, row, strict=True)), ensure_ascii=False, default=str)
        stream.write(line.translate(_FALSE_LINE_ENDS) + "\n")


def _parse(line: str, where: str) -> dict[str, object]:
    try:
        record = _DECODER.decode(line)
    except json.JSONDecodeError as error:
        raise InputError(
            f"{where}: not valid JSON ({error.msg}: character {error.pos + 1}). "
            "Each line must hold one whole object."
        ) from None
    except RecursionError:
        raise InputError(f"{where}: the JSON is nested too deeply.") from None
    if not isinstance(record, dict):
        raise InputError(f'{where}: each line must hold an object, such as {{"source": "Hola"}}.')
    # Hugging Face data sets nest a pair as {"translation": {"es": ..., "en": ...}}.
    if isinstance(record.get("translation"), dict):
        nested = record.pop("translation")
        record.update(nested)
    return record


def _text(value: object, key: str, where: str) -> str:
    if value is None:
        return ""
    if not isinstance(value, str):
        raise InputError(f"{where}: {key} must be a string or a number.")
    if NOT_TEXT.search(value):
        raise InputError(f"{where}: {key} holds a NUL or a lone surrogate, which is not text.")
    return value.strip()

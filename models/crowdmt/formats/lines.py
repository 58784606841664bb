r"""Plain text, a segment to a line. Only `\n` and `\r\n` end a line."""

import codecs
import io
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest
from typing import BinaryIO

from crowdmt.errors import InputError
from crowdmt.formats.endings import FilePath, Format, format_of
from crowdmt.formats.storage import reading, replacing
from crowdmt.limits import MAX_TEXT_CHARACTERS

BYTE_ORDER_MARK = "\ufeff"
NOT_TEXT = re.compile("[\0\ud800-\udfff]")
_LINE_BREAKS = re.compile(r"[\r\n]+")
_MADE_OF_LINES = (Format.TEXT, Format.CSV, Format.TSV, Format.JSON_LINES)

# Bytes are decoded a block at a time. Marking the bad ones lets the error name their line.
_MARK_UNDECODABLE = "crowdmt.mark"
codecs.register_error(_MARK_UNDECODABLE, lambda error: ("\udcff", error.end))


def read_lines(
    source: FilePath | BinaryIO, encoding: str = "utf-8", name: str | None = None
) -> Iterator[str]:
    """Every line without its ending, blank ones too, each as soon as it has arrived."""
    for line in read_ended_lines(source, encoding, name, MAX_TEXT_CHARACTERS):
        yield line.rstrip("\r\n")


def read_ended_lines(
    source: FilePath | BinaryIO, encoding: str, name: str | None, limit: int
) -> Iterator[str]:
    """Every line with its ending. A stream is left open."""
    if isinstance(source, str | os.PathLike):
        if (kind := format_of(source)) not in _MADE_OF_LINES:
            raise InputError(f"{source}: {kind.value} is not supported here. Give plain text.")
        with reading(source) as stream:
            yield from _decode(stream, encoding, name or str(source), limit)
    else:
        yield from _decode(source, encoding, name or "the input", limit)


def read_aligned(paths: Sequence[FilePath], encoding: str = "utf-8") -> Iterator[tuple[str, ...]]:
    """The files' lines side by side. Unequal files raise when the shortest ends."""
    readers = [read_lines(path, encoding) for path in paths]
    for complete, lines in enumerate(zip_longest(*readers)):
        if None in lines:
            counts = [
                complete + (line is not None) + sum(1 for _ in rest)
                for line, rest in zip(lines, readers, strict=True)
            ]
            sizes = ", ".join(f"{path} has {n}" for path, n in zip(paths, counts, strict=True))
            raise InputError(f"The files must have the same number of lines, but {sizes}.")
        yield lines


def write_aligned(paths: Sequence[FilePath], rows: Iterable[Sequence[str]]) -> int:
    """Write each row's texts as one line of each file, and return how many rows there were."""
    count = 0
    with replacing(*paths) as streams:
        for row in rows:
            for stream, text in zip(streams, row, strict=True):
                stream.write(one_line(text) + "\n")
            count += 1
    return count


def one_line(text: str) -> str:
    return _LINE_BREAKS.sub(" ", text)


def _decode(stream: BinaryIO, encoding: str, name: str, limit: int) -> Iterator[str]:
    try:
        text = io.TextIOWrapper(stream, encoding, _MARK_UNDECODABLE, newline="\n")
    except LookupError:
        raise InputError(
            f"{name}: --encoding {encoding} is not a known text encoding. "
            "Common ones are utf-8, utf-16 and cp1252."
        ) from None
    most = limit + len(BYTE_ORDER_MARK + "\r\n")
    number = 0
    try:
        while line := text.readline(most):
            number += 1
            cut_short = len(line) == most and not line.endswith("\n")
            if NOT_TEXT.search(line):
                raise InputError(f"{name}, line {number}: {_why_not_text(line, encoding)}")
            if number == 1:
                line = line.removeprefix(BYTE_ORDER_MARK)
                if not line:
                    return
                if not line.endswith("\n") and "\r" in line.rstrip("\r"):
                    raise InputError(
                        f"{name}, line 1: lines end in a lone carriage return (\\r), as on old "
                        "Macs. Save the file with Unix (LF) or Windows (CRLF) line ends."
                    )
            if cut_short or (len(line) > limit and len(line.rstrip("\r\n")) > limit):
                raise InputError(
                    f"{name}, line {number}: longer than the limit of {limit:,} characters."
                )
            yield line
    except UnicodeError as error:
        raise InputError(
            f"{name}, line {number + 1}: not {encoding} text ({error}). Check --encoding."
        ) from None
    finally:
        if not stream.closed:
            text.detach()


def _why_not_text(line: str, encoding: str) -> str:
    if "\0" in line:
        return (
            f"holds a NUL character, so the file is binary or not {encoding.upper()} text. "
            "If it was saved as UTF-16 (Unicode text), give --encoding utf-16."
        )
    return (
        f"not {encoding.upper()} text. Save the file as UTF-8, or name its encoding with "
        "--encoding (cp1252 is usual for Western European text from Windows)."
    )

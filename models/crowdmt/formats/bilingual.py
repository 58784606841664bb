"""What TMX, XLIFF, PO and TBX share: units that are learned, or skipped and counted."""

from collections.abc import Iterable, Iterator
from importlib import import_module

from crowdmt.errors import InputError
from crowdmt.formats.endings import FilePath, Format, ending_of, format_of
from crowdmt.formats.options import ReadOptions, skipped_clause
from crowdmt.formats.rows import PairRow, SentenceRow, Unit
from crowdmt.formats.sides import Sides
from crowdmt.formats.storage import reading, replacing
from crowdmt.limits import MAX_ID_CHARACTERS, MAX_TEXT_CHARACTERS

# Imported when needed, since each brings a large library.
_MODULES = {Format.TMX: "tmx", Format.XLIFF: "xliff", Format.PO: "po", Format.TBX: "tbx"}
_WRITERS = {
    **dict.fromkeys((".tmx", ".po", ".tbx"), "write"),
    **dict.fromkeys((".xlf", ".xliff"), "write_1"),
    **dict.fromkeys((".xlf2", ".xliff2"), "write_2"),
}


def is_bilingual(path: FilePath) -> bool:
    return format_of(path) in _MODULES


def read_pairs(path: FilePath, options: ReadOptions) -> Iterator[tuple[int, PairRow]]:
    """Each finished pair, with its line."""
    before = options.skipped.copy()
    taken = False
    for unit in _units(path, options, sources_only=False):
        if unit.status:
            options.skipped[unit.status] += 1
        elif unit.source and unit.target:
            taken = True
            yield unit.line, PairRow(unit.source, unit.target, unit.sentence_id)
        else:
            original = unit.target if unit.reverse else unit.source
            options.skipped["empty target" if original else "empty source"] += 1
    if not taken:
        raise InputError(
            f"{path}: has no finished targets to learn{skipped_clause(options.skipped - before)}."
        )


def read_sentences(path: FilePath, options: ReadOptions) -> Iterator[SentenceRow]:
    """The text in the source language, translated or not."""
    for unit in _units(path, options, sources_only=True):
        if unit.reverse and unit.status:
            options.skipped[unit.status] += 1
        elif unit.source:
            yield SentenceRow(unit.source, unit.sentence_id)
        else:
            options.skipped["empty source"] += 1


def write(path: FilePath, pairs: Iterable[PairRow], languages: tuple[str, str] | None) -> int:
    if (ending := ending_of(path)) not in _WRITERS:
        raise InputError(f"{path}: {ending} files cannot be made anew. Use .tmx, .xlf or .po.")
    if languages is None:
        raise InputError(f"{path}: this format needs the codes of both languages.")
    count = 0

    def counted() -> Iterator[PairRow]:
        nonlocal count
        for pair in pairs:
            count += 1
            yield pair

    module = import_module(f"crowdmt.formats.{_MODULES[format_of(path)]}")
    with replacing(path) as (stream,):
        getattr(module, _WRITERS[ending])(stream, counted(), *languages)
    return count


def _units(path: FilePath, options: ReadOptions, sources_only: bool) -> Iterator[Unit]:
    module = import_module(f"crowdmt.formats.{_MODULES[format_of(path)]}")
    sides = Sides(str(path), options, sources_only)
    with reading(path) as stream:
        for unit in module.read(stream, str(path), options, sides):
            if len(unit.source) > MAX_TEXT_CHARACTERS or len(unit.target) > MAX_TEXT_CHARACTERS:
                raise _too_long(path, unit, "a segment", MAX_TEXT_CHARACTERS)
            if unit.sentence_id and len(unit.sentence_id) > MAX_ID_CHARACTERS:
                raise _too_long(path, unit, "an id", MAX_ID_CHARACTERS)
            yield unit
    sides.check()


def _too_long(path: FilePath, unit: Unit, what: str, limit: int) -> InputError:
    return InputError(
        f"{path}, line {unit.line}: {what} is longer than the limit of {limit:,} characters."
    )

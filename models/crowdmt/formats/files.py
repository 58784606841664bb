"""Sentences, pairs, answers and terms, from and to whichever format a file's name says.

Readers stream, so an error can come after rows have been yielded: apply nothing until the end.
"""

import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from crowdmt.errors import InputError
from crowdmt.formats import bilingual, doubts, mturk
from crowdmt.formats.endings import FilePath, Format, format_of, format_to_write
from crowdmt.formats.header import MissingColumnError
from crowdmt.formats.lines import read_aligned, read_lines, write_aligned
from crowdmt.formats.options import ReadOptions
from crowdmt.formats.rows import AnswerRow, PairRow, SentenceRow, TermRow
from crowdmt.formats.table import Field, TableRow, read_table, write_table
from crowdmt.limits import MAX_ID_CHARACTERS

__all__ = [
    "AnswerRow",
    "PairRow",
    "SentenceRow",
    "TermRow",
    "read_answers",
    "read_pairs",
    "read_sentences",
    "read_terms",
    "write_pairs",
    "write_terms",
]

# A column named just "id" is left alone: it mostly numbers the rows of one file.
_SENTENCE_ID = Field("sentence_id", required=False, limit=MAX_ID_CHARACTERS, is_id=True)
_WORKER = Field(
    "worker",
    ("worker id", "worker name"),
    fallbacks=("translator", "volunteer", "annotator", "user"),
    limit=MAX_ID_CHARACTERS,
    is_id=True,
)


def read_sentences(path: FilePath, options: ReadOptions) -> Iterator[SentenceRow]:
    """A list's lines and a table's cells as they are; running text and HTML by sentence."""
    kind = format_of(path)
    if kind is Format.TEXT:
        from crowdmt.formats import running

        lines = read_lines(path, options.encoding)
        yield from map(SentenceRow, running.segments(lines, Path(path).name, options))
    elif kind is Format.HTML:
        from crowdmt.formats.documents import read_document

        yield from (SentenceRow(each.plain) for each in read_document(path, options).segments)
    elif bilingual.is_bilingual(path):
        yield from bilingual.read_sentences(path, options)
    else:
        sources = _SourcesById()
        for row in read_table(path, [_source(options), _SENTENCE_ID], options, in_order=True):
            sentence = SentenceRow(row["source"], row["sentence_id"] or None)
            sources.check(sentence.sentence_id, sentence.text, row)
            yield sentence


def read_pairs(
    path: FilePath, target_path: FilePath | None, options: ReadOptions
) -> Iterator[PairRow]:
    """Pairs from one bilingual file or table, or from two line-aligned text files."""
    if target_path is not None:
        pairs = _aligned_pairs(path, target_path, options)
    elif bilingual.is_bilingual(path):
        pairs = bilingual.read_pairs(path, options)
    else:
        pairs = _table_pairs(path, options)
    yield from doubts.watched(pairs, options)


def read_terms(path: FilePath, options: ReadOptions) -> Iterator[TermRow]:
    """A glossary from TBX, a table or any other file of pairs.

    A term whose target is the same as its source is not to be translated.
    """
    pairs: Iterable[tuple[str, str]]
    if bilingual.is_bilingual(path):
        pairs = (pair[:2] for _, pair in bilingual.read_pairs(path, options))
    else:
        source, target = _source(options), _target("target", options)
        fields = [
            replace(source, synonyms=(*source.synonyms, "source term"), fallbacks=("term",)),
            replace(target, synonyms=(*target.synonyms, "target term")),
        ]
        rows = read_table(path, fields, options, in_order=True)
        pairs = ((row["source"], row["target"]) for row in rows)
    for term, translation in pairs:
        yield TermRow(term, None if translation == term else translation)


def read_answers(path: FilePath, options: ReadOptions) -> Iterator[AnswerRow]:
    """Answers from a table with one to a row, or from Mechanical Turk's batch results."""
    fields = [_source(options), _WORKER, _target("translation", options), _SENTENCE_ID]
    sources = _SourcesById()
    for row in read_table(path, fields, options, layout=partial(mturk.locate, options=options)):
        answers: Iterable[AnswerRow]
        if mturk.is_assignment(row):
            answers = mturk.answers(row, options)
        else:
            sentence_id = row["sentence_id"] or None
            answers = [AnswerRow(row["source"], row["worker"], row["translation"], sentence_id)]
        for answer in answers:
            sources.check(answer.sentence_id, answer.source, row)
            yield answer


def write_pairs(
    path: FilePath,
    target_path: FilePath | None,
    rows: Iterable[Mapping[str, object]],
    columns: Sequence[str],
    languages: tuple[str, str] | None = None,
) -> int:
    """Write a table of `columns`, or else just `source` and `translation` (or `target`).

    TMX, XLIFF and PO need `languages`, and also keep `sentence_id`. Files are replaced only when
    complete. Returns the number of rows.
    """
    kind = format_to_write(path)
    target = "translation" if "translation" in columns else "target"
    pairs = (
        PairRow(str(row["source"]), str(row[target]), str(row.get("sentence_id") or "") or None)
        for row in rows
    )
    if target_path is not None:
        _require_text(path, target_path)
        return write_aligned([path, target_path], (pair[:2] for pair in pairs))
    if bilingual.is_bilingual(path):
        return bilingual.write(path, pairs, languages)
    if kind is Format.TEXT:
        raise InputError(
            f"{path}: plain text holds one language. Name a second file for the translations, "
            "or end the name in .csv, .tsv, .xlsx, .jsonl, .tmx, .xlf or .po."
        )
    return write_table(path, columns, rows)


def write_terms(
    path: FilePath, terms: Iterable[tuple[str, str | None]], languages: tuple[str, str]
) -> int:
    """Write a glossary as `read_terms` reads it, and return the number of terms."""
    rows = ({"source": source, "target": target or source} for source, target in terms)
    if bilingual.is_bilingual(path):
        return write_pairs(path, None, rows, ["source", "target"], languages)
    return write_table(path, ["source", "target"], rows)


def _aligned_pairs(
    path: FilePath, target_path: FilePath, options: ReadOptions
) -> Iterator[tuple[int, PairRow]]:
    _require_text(path, target_path)
    for line, (source, target) in enumerate(read_aligned([path, target_path], options.encoding), 1):
        if not source.strip():
            options.skipped["empty source"] += 1
        elif not target.strip():
            options.skipped["empty target"] += 1
        else:
            yield line, PairRow(source, target)


def _table_pairs(path: FilePath, options: ReadOptions) -> Iterator[tuple[int, PairRow]]:
    fields = [_source(options), _target("target", options), _SENTENCE_ID]
    try:
        for row in read_table(path, fields, options, in_order=True):
            yield row.line, PairRow(row["source"], row["target"], row["sentence_id"] or None)
    except MissingColumnError as error:
        if format_of(path) is not Format.TEXT:
            raise
        raise InputError(
            f"{path}: plain text needs a second file with the translations, line for line. "
            f"It is not a table of pairs either ({error})"
        ) from None


def _source(options: ReadOptions) -> Field:
    return Field(
        "source",
        ("source text", "source sentence", "src"),
        fallbacks=("original", "sentence", "text", "segment"),
        language=options.source_language,
    )


def _target(name: str, options: ReadOptions) -> Field:
    return Field(
        name,
        ("target", "translation", "target text", "target sentence", "tgt", "trg"),
        fallbacks=("translated text", "answer", "reference"),
        language=options.target_language,
    )


def _require_text(*paths: FilePath) -> None:
    for path in paths:
        if (kind := format_of(path)) is not Format.TEXT:
            raise InputError(
                f"{path}: this is {kind.value}, so give it alone. "
                "Two line-aligned files must be plain text."
            )


class _SourcesById:
    """Refuses one id for two different sentences, keeping only a hash of each."""

    def __init__(self) -> None:
        self._first: dict[str, tuple[int, int]] = {}

    def check(self, sentence_id: str | None, source: str, row: TableRow) -> None:
        if sentence_id is None:
            return
        digest = hash(" ".join(unicodedata.normalize("NFC", source).split()))
        first_digest, first_line = self._first.setdefault(sentence_id, (digest, row.line))
        if first_digest != digest:
            raise InputError(
                f'{row.where}: sentence_id "{sentence_id}" has a different source on line '
                f"{first_line}. Give each sentence its own id."
            )

"""Glossaries as tables. A term whose target is the same as its source is not to be translated."""

from collections.abc import Iterable, Iterator

from crowdmt.errors import InputError
from crowdmt.formats.endings import FilePath
from crowdmt.formats.options import ReadOptions
from crowdmt.formats.table import Field, read_table, write_table
from crowdmt.mt.glossary import Term, check_term


def read_terms(path: FilePath, options: ReadOptions) -> Iterator[Term]:
    """A row without a target is unfinished, so it is skipped and counted."""
    fields = [
        Field("source", ("source term",), fallbacks=("term",), language=options.source_language),
        Field("target", ("target term", "translation"), language=options.target_language),
    ]
    for row in read_table(path, fields, options, in_order=True):
        try:
            term = check_term(row["source"], row["target"])
        except InputError as error:
            raise InputError(f"{row.where}: {error}.") from None
        yield Term(term.source) if term.target == term.source else term


def write_terms(path: FilePath, terms: Iterable[Term]) -> int:
    rows = ({"source": source, "target": target or source} for source, target in terms)
    return write_table(path, ["source", "target"], rows)

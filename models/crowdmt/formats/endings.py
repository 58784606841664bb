"""The format that a file's name stands for."""

import os
from enum import Enum
from pathlib import Path

from crowdmt.errors import InputError

FilePath = str | os.PathLike[str]


class Format(Enum):
    TEXT = "plain text"
    CSV = "CSV"
    TSV = "TSV"
    JSON_LINES = "JSON Lines"


_FORMATS = {
    ".csv": Format.CSV,
    ".tsv": Format.TSV,
    ".tab": Format.TSV,
    ".jsonl": Format.JSON_LINES,
    ".ndjson": Format.JSON_LINES,
}

# Taken as plain text, these would have their markup learned as words.
_UNSUPPORTED = {
    ending: kind
    for kind, endings in {
        "TMX files": ".tmx",
        "XLIFF files": ".xlf .xliff .sdlxliff .mqxliff",
        "PO files": ".po .pot",
        "TBX files": ".tbx",
        "spreadsheet workbooks": ".xlsx .xlsm .xls .ods .numbers",
        "word processor documents": ".docx .doc .odt .rtf",
        "PDF files": ".pdf",
        "XML and HTML files": ".xml .html .htm",
        "JSON documents": ".json",
        "archives other than one gzipped file": ".zip .tar .tgz .bz2 .xz .7z .zst",
    }.items()
    for ending in endings.split()
}


def is_gzipped(path: FilePath) -> bool:
    return Path(path).suffix.lower() == ".gz"


def format_of(path: FilePath) -> Format:
    """An ending that names no format, as in `train.es`, means plain text."""
    ending = Path(Path(path).name.lower().removesuffix(".gz")).suffix
    if ending in _UNSUPPORTED:
        raise InputError(
            f"{path}: {_UNSUPPORTED[ending]} are not supported. "
            "Use plain text, CSV (.csv), TSV (.tsv) or JSON Lines (.jsonl)."
        )
    return _FORMATS.get(ending, Format.TEXT)

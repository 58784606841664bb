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
    WORKBOOK = "xlsx"
    TMX = "TMX"
    XLIFF = "XLIFF"
    PO = "PO"
    TBX = "TBX"
    HTML = "HTML"


_FORMATS = {
    ending: kind
    for kind, endings in {
        Format.CSV: ".csv",
        Format.TSV: ".tsv .tab",
        Format.JSON_LINES: ".jsonl .ndjson",
        Format.WORKBOOK: ".xlsx .xlsm",
        Format.TMX: ".tmx",
        Format.XLIFF: ".xlf .xliff .xlf2 .xliff2 .sdlxliff .mqxliff .mxliff",
        Format.PO: ".po .pot",
        Format.TBX: ".tbx",
        Format.HTML: ".html .htm .xhtml",
    }.items()
    for ending in endings.split()
}

# Taken as plain text, these would have their markup learned as words.
_UNSUPPORTED = {
    ending: advice
    for advice, endings in {
        "Save it as .xlsx or CSV": ".xls .xlsb .ods .numbers",
        "Save it as plain text or HTML": ".docx .doc .odt .rtf .pdf .pptx",
        "If it is TMX, XLIFF or TBX, end its name in .tmx, .xlf or .tbx": ".xml",
        "Export it as TMX, XLIFF or TBX": ".sdltm .sdltb .sdlppx .sdlrpx .mqxlz",
        "Use the .po file that it was made from": ".mo",
        "Use JSON Lines (.jsonl), with an object to a line": ".json",
        "Unpack it first; only .gz is read packed": ".zip .tar .tgz .bz2 .xz .7z .zst",
    }.items()
    for ending in endings.split()
}


def is_gzipped(path: FilePath) -> bool:
    return Path(path).suffix.lower() == ".gz"


def ending_of(path: FilePath) -> str:
    return Path(Path(path).name.lower().removesuffix(".gz")).suffix


def format_of(path: FilePath) -> Format:
    """An ending that names no format, as in `train.es`, means plain text."""
    if (ending := ending_of(path)) in _UNSUPPORTED:
        raise InputError(f"{path}: {ending} files are not supported. {_UNSUPPORTED[ending]}.")
    return _FORMATS.get(ending, Format.TEXT)


def format_to_write(path: FilePath) -> Format:
    if (ending := ending_of(path)) in _UNSUPPORTED:
        raise InputError(f"{path}: {ending} files cannot be written. Use .csv, .xlsx or .jsonl.")
    return format_of(path)

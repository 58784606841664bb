"""Gettext PO. Babel parses an entry at a time, so files stream and their layout can be kept."""

import codecs
import gettext
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import BinaryIO, NamedTuple, TextIO

from babel.messages.catalog import Catalog, Message
from babel.messages.pofile import PoFileError, PoFileParser, escape

from crowdmt.errors import InputError
from crowdmt.formats import accelerators
from crowdmt.formats.doubts import LanguageGuess
from crowdmt.formats.languages import base_language, closest
from crowdmt.formats.lines import one_line, read_ended_lines
from crowdmt.formats.options import ReadOptions
from crowdmt.formats.rows import MACHINE_OUTPUT, PairRow, Unit
from crowdmt.formats.sides import Sides
from crowdmt.limits import MAX_ROW_CHARACTERS

MACHINE_COMMENT = "Machine translation by crowdmt"
MOST_FORMS = 10

_SENTENCE_ID = "crowdmt sentence_id: "
_HEAD_BYTES = 1 << 16
_HEAD_ENTRIES = 200
_CHARSET = re.compile(rb'"Content-Type:[^"\n]*charset=([\w.:-]+)')
# Babel would take a line that is cut short, less its last letter.
_STATEMENT = re.compile(r'(?:(msgctxt|msgid|msgid_plural|msgstr(?:\[\d\])?) +)?"(?:[^"\\]|\\.)*+"')
_ORDER = re.compile(r"(msgctxt )?msgid (msgstr |msgid_plural (msgstr\[\d\] )+)")


class Entry(NamedTuple):
    line: int
    lines: list[str]
    """As written, from the comments before it to the blank lines after."""
    message: Message | None
    """None for an obsolete entry, or for comments alone."""

    @property
    def sources(self) -> list[str]:
        return _listed(self.message.id) if self.message else []

    @property
    def targets(self) -> list[str]:
        forms = sum(line.lstrip().startswith("msgstr") for line in self.lines)
        return _listed(self.message.string or "")[:forms] if self.message else []

    @property
    def has_accelerator(self) -> bool:
        """An export, whose contexts are numbers, holds sentences and no menus."""
        context = self.message and self.message.context
        return not (context or "").isdecimal() and any(
            accelerators.split(source)[1] for source in self.sources
        )

    def plain(self, text: str) -> str:
        """One of its sources or targets, without the mark of a shortcut key."""
        return accelerators.split(text)[0] if "&" in text and self.has_accelerator else text

    @property
    def is_header(self) -> bool:
        return self.message is not None and self.sources == [""] and not self.message.context

    @property
    def status(self) -> str | None:
        if not self.message or not self.message.fuzzy:
            return None
        return MACHINE_OUTPUT if MACHINE_COMMENT in self.message.user_comments else "fuzzy"


class Header:
    def __init__(self, entries: Iterable[Entry]) -> None:
        text = next((entry.targets[0] for entry in entries if entry.is_header), "")
        lines = (line.partition(":") for line in text.split("\n") if line)
        self.fields = {name.strip(): value.strip() for name, _, value in lines}
        self.language = self.fields.get("Language", "").partition("@")[0]
        self.source_language = self.fields.get("X-Source-Language", "").removeprefix("C")
        rule = re.search(
            r"nplurals *= *(\d);.*plural *=([^;]+)", self.fields.get("Plural-Forms", "")
        )
        try:
            self.forms = int(rule[1]) if rule else 0
            # The form for one thing is not always the first: in Arabic it is the second.
            self.singular = gettext.c2py(rule[2].strip())(1) if rule else 0
        except (ValueError, ArithmeticError, SyntaxError):
            self.singular = 0

    def source_of(self, form: int, forms: int) -> int:
        """Which of a plural entry's two sources a form translates."""
        return int(forms == 1 or form != self.singular)


class _Collector(Catalog):
    """Keeps the last message as it was parsed, where a catalog would merge and rewrite it."""

    last: Message | None = None

    @property
    def num_plurals(self) -> int:
        return MOST_FORMS

    def __setitem__(self, id: object, message: Message) -> None:
        self.last = message


def entries(stream: BinaryIO, name: str, options: ReadOptions) -> Iterator[Entry]:
    encoding = options.chosen_encoding or _declared_encoding(stream)
    collector = _Collector()
    block: list[str] = []
    keywords: list[str] = []
    start, size, obsolete = 1, 0, False
    for number, line in enumerate(read_ended_lines(stream, encoding, name, MAX_ROW_CHARACTERS), 1):
        text = line.strip()
        if struck_out := text.startswith("#~") and not text.startswith("#~|"):
            text = text[2:].lstrip()
        ended = keywords and keywords[-1].startswith("msgstr")
        if ended and text.startswith(("#", "msgctxt", "msgid")):
            yield _parsed(start, block, keywords, obsolete, collector, name)
            start, size, block, keywords = number, 0, [], []
        if text and not text.startswith("#"):
            statement = _STATEMENT.fullmatch(text)
            if not statement or not (keywords or statement[1]):
                raise InputError(f"{name}, line {number}: not valid PO: {_fault(text)}.")
            keywords += filter(None, [statement[1]])
            obsolete = struck_out
        block.append(line)
        if (size := size + len(line)) > MAX_ROW_CHARACTERS:
            raise InputError(
                f"{name}, line {start}: the entry is longer than the limit of "
                f"{MAX_ROW_CHARACTERS:,} characters."
            )
    if block:
        yield _parsed(start, block, keywords, obsolete, collector, name)


def read(stream: BinaryIO, name: str, options: ReadOptions, sides: Sides) -> Iterator[Unit]:
    rest = entries(stream, name, options)
    head = list(islice(rest, _HEAD_ENTRIES))
    header = Header(head)
    source, target = _direction(name, header, head, options, sides)
    for entry in chain(head, rest):
        if not entry.message:
            if any(line.startswith("#~") for line in entry.lines):
                options.skipped["obsolete"] += 1
        elif source is not None and not entry.is_header:
            comments = (c for c in entry.message.auto_comments if c.startswith(_SENTENCE_ID))
            known_as = next(comments, "").removeprefix(_SENTENCE_ID) or None
            for written in _pairs(entry, header):
                pair = [entry.plain(text).strip() for text in written]
                texts = pair[source], "" if target is None else pair[target]
                yield Unit(entry.line, *texts, entry.status, known_as, reverse=source == 1)


def write(stream: TextIO, pairs: Iterable[PairRow], source: str, target: str) -> None:
    header = (
        f"Language: {target.replace('-', '_')}\nX-Source-Language: {source.replace('-', '_')}\n"
        "MIME-Version: 1.0\nContent-Type: text/plain; charset=UTF-8\n"
        "Content-Transfer-Encoding: 8bit\n"
    )
    stream.write('msgid ""\n' + statement("msgstr", header))
    for number, pair in enumerate(pairs, 1):
        stream.write(
            f"\n#. {_SENTENCE_ID}{one_line(pair.sentence_id)}\n" if pair.sentence_id else "\n"
        )
        # Gettext refuses a msgid twice, unless each has its own context.
        stream.write(statement("msgctxt", str(number)))
        stream.write(statement("msgid", pair.source.strip()))
        stream.write(statement("msgstr", pair.target.strip()))


def statement(keyword: str, text: str) -> str:
    # Gettext keeps U+0004 for joining a context to its msgid.
    lines = re.findall(r"[^\n]*\n|[^\n]+", text.replace("\x04", " "))
    return f"{keyword} " + "\n".join(map(escape, lines if len(lines) == 1 else ["", *lines])) + "\n"


def _declared_encoding(stream: BinaryIO) -> str:
    declared = _CHARSET.search(stream.read(_HEAD_BYTES))
    stream.seek(0)
    try:
        name = codecs.lookup(declared[1].decode()).name if declared else "utf-8"
    except LookupError:  # a template says CHARSET
        return "utf-8"
    return "utf-8" if name == "ascii" else name


def _fault(text: str) -> str:
    if _STATEMENT.fullmatch(text):
        return "a quoted line has no msgid or msgstr before it"
    return f"{text[:40]!r} is not a comment, or a keyword and one string in double quotes"


def _parsed(
    line: int, block: list[str], keywords: list[str], obsolete: bool, into: _Collector, name: str
) -> Entry:
    if obsolete or not keywords:
        return Entry(line, block, None)
    into.last = None
    if _ORDER.fullmatch(" ".join(keywords) + " "):
        try:
            # Babel reads these two as an entry's end and as a merge conflict.
            lines = (text for text in block if not text.lstrip().startswith(("#~", "#-")))
            PoFileParser(into, abort_invalid=True).parse(lines)
        except (PoFileError, TypeError):
            into.last = None
    if into.last is None or into.last.lineno is None or "msgid" not in keywords:
        raise InputError(
            f"{name}, line {line}: not valid PO: an entry needs a msgid and then its msgstr, "
            f"but this one has {', '.join(keywords[:12])}."
        )
    return Entry(line + into.last.lineno - 1, block, into.last)


def _listed(texts: str | Iterable[str]) -> list[str]:
    return [texts] if isinstance(texts, str) else list(texts)


def _pairs(entry: Entry, header: Header) -> list[tuple[str, str]]:
    sources, targets = entry.sources, entry.targets
    if len(sources) == 1 or len(targets) == 1:
        return [(source, targets[0]) for source in sources]
    forms = enumerate(targets)
    return list(dict.fromkeys((sources[header.source_of(n, len(targets))], t) for n, t in forms))


def _direction(
    name: str, header: Header, head: list[Entry], options: ReadOptions, sides: Sides
) -> tuple[int | None, int | None]:
    """Which of msgid (0) and msgstr (1) is the source, and which the target."""
    if sides.source in ("msgid", "msgstr") or sides.target in ("msgid", "msgstr"):
        return (1, 0) if sides.source == "msgstr" or sides.target == "msgid" else (0, 1)
    if not sides.source or not sides.target:
        return 0, 1
    pairs = [(e.sources[0], e.targets[0]) for e in head if e.message and not e.is_header]
    swapped = LanguageGuess(sides.source, sides.target).are_swapped(
        [p for p in pairs if all(p)] or pairs
    )
    if not header.language and not header.source_language:
        if swapped:
            options.notes.append(
                f"{name} names no language; its msgid was taken as {sides.target} and its msgstr "
                f"as {sides.source}. To choose, give --column source=msgid or source=msgstr."
            )
        return (1, 0) if swapped else (0, 1)
    original = header.source_language
    if not original and closest((header.language,), sides.source, sides.target) is not None:
        # By gettext's convention a msgid is English.
        original = sides.target if base_language(sides.target) == "en" or swapped else "en"
    return sides.of((original, header.language))

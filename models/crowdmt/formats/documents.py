"""Documents as segments to translate, and put together again with all else kept.

>>> translate_html(["<p>Pulse <b>aquí</b>.</p>"], lambda texts: [t.upper() for t in texts])
['<p>PULSE <b>AQUÍ</b>.</p>']
"""

import io
from collections.abc import Callable, Collection, Sequence
from itertools import islice
from typing import NamedTuple

from crowdmt.errors import InputError
from crowdmt.formats import hard_spaces
from crowdmt.formats.endings import FilePath, Format, format_of
from crowdmt.formats.inline import Fill, Form, Passage, Slot
from crowdmt.formats.lines import read_ended_lines
from crowdmt.formats.options import ReadOptions
from crowdmt.formats.storage import reading
from crowdmt.formats.tags import has_tags, transferred, without_tags
from crowdmt.formats.webpage import WebPage
from crowdmt.limits import MAX_DOCUMENT_BYTES

Translate = Callable[[list[str]], list[str]]


class Segment(NamedTuple):
    source: str
    """With inline markup as numbered tags: `Press <1>Save</1> now<2/>`."""
    plain: str
    """The source without tags: what to translate, look up and learn."""
    tags: tuple[str, ...]
    line: int
    existing: str = ""
    """The translation that the file has already, without tags."""
    status: str | None = None
    """Why that one is not to be trusted, such as "machine output"."""

    def without_tags(self, translation: str) -> str:
        return without_tags(translation, self.tags)


class Document:
    """The same bytes, name and options always give the same segments."""

    def __init__(self, form: Form) -> None:
        self._form = form
        self.segments = [
            Segment(*tagged, slot.line, slot.existing, slot.status)
            for slot in form.slots
            for tagged in slot.passage.segments
        ]

    def render(self, translations: Sequence[str | None], edited: Collection[int] = ()) -> bytes:
        """The file with a translation for each segment; None leaves a segment as it was.

        Tags that are missing or out of order are put right. Where the format can say so,
        translations are marked as machine output unless their index is in `edited`.
        """
        if len(translations) != len(self.segments):
            raise InputError(
                f"the document has {len(self.segments):,} segments, "
                f"but there are {len(translations):,} translations"
            )
        by_hand = set(edited)
        numbered = enumerate(translations)
        fills: list[Fill | None] = []
        for slot in self._form.slots:
            own = dict(islice(numbered, len(slot.passage.segments)))
            given = {index for index, text in own.items() if text is not None}
            pieces = slot.passage.filled(list(own.values())) if given else None
            fills.append(None if pieces is None else Fill(pieces, machine=not given <= by_hand))
        return self._form.write(fills)

    def translated(self, translate: Translate) -> bytes:
        """The file with machine output wherever it had no translation."""
        new = iter(suggest([s for s in self.segments if not s.existing], translate))
        return self.render([None if s.existing else next(new) for s in self.segments])


def is_document(path: FilePath) -> bool:
    """Whether the file has markup to keep, so that it cannot be translated line by line."""
    return format_of(path) in (Format.HTML, Format.XLIFF, Format.PO)


def read_document(path: FilePath, options: ReadOptions) -> Document:
    with reading(path) as stream:
        return open_document(stream.read(MAX_DOCUMENT_BYTES + 1), str(path), options)


def open_document(data: bytes, name: str, options: ReadOptions) -> Document:
    """Plain text, HTML, XLIFF or PO, as the ending of `name` says."""
    if len(data) > MAX_DOCUMENT_BYTES:
        raise InputError(f"{name}: larger than the limit of {MAX_DOCUMENT_BYTES:,} bytes.")
    kind = format_of(name)
    if kind is Format.XLIFF:
        from crowdmt.formats.xliff_form import XliffForm

        return Document(XliffForm(data, name, options))
    if kind is Format.PO:
        from crowdmt.formats.po_form import PoForm

        return Document(PoForm(data, name, options))
    if kind not in (Format.TEXT, Format.HTML):
        raise InputError(f"{name}: only plain text, HTML, XLIFF and PO can be translated.")
    lines = list(read_ended_lines(io.BytesIO(data), options.encoding, name, MAX_DOCUMENT_BYTES))
    if kind is Format.TEXT:
        return Document(_TextForm(lines))
    # A page names its encoding, in a tag or by a byte order mark, so it keeps it.
    encoding = "utf-8-sig" if data.startswith(b"\xef\xbb\xbf") else options.encoding
    return Document(WebPage("".join(lines), name, options.target_language, encoding))


def suggest(segments: Sequence[Segment], translate: Translate) -> list[str]:
    """A translation of each segment, with its tags, from one call of `translate`.

    The wording comes from the plain text, which matches what was learned and lets phrases
    cross the markup. A second translation, with the tags in it, only shows where they go,
    and a third does so for no-break spaces.
    """
    marks = [hard_spaces.marked(segment.source, segment.tags) for segment in segments]
    wanted = [text for segment in segments for text in (segment.plain, segment.source)]
    texts = list(dict.fromkeys(wanted + [marked.text for marked in marks if marked.spaces]))
    results = dict(zip(texts, translate(texts) if texts else [], strict=True))
    suggestions = []
    for (source, plain, tags, *_), marked in zip(segments, marks, strict=True):
        text = results[plain]
        if marked.spaces:
            text = hard_spaces.between_words(text, marked, results[marked.text])
        if tags:
            model = results[source] if has_tags(results[source], tags) else source
            text = hard_spaces.beside_tags(transferred(model, text, tags), source, tags)
        suggestions.append(text)
    return suggestions


def translate_html(pages: Sequence[str], translate: Translate) -> list[str]:
    """Pages or fragments, from one call of `translate`."""
    documents = [Document(WebPage(page, "the HTML")) for page in pages]
    new = iter(suggest([s for document in documents for s in document.segments], translate))
    return [each.render(list(islice(new, len(each.segments)))).decode() for each in documents]


class _TextForm:
    def __init__(self, lines: list[str]) -> None:
        self._lines = lines
        self.slots = [
            Slot(Passage([line], by_sentence=True), number) for number, line in enumerate(lines, 1)
        ]

    def write(self, fills: Sequence[Fill | None]) -> bytes:
        return "".join(
            "".join(map(str, fill.pieces)) if fill else line
            for line, fill in zip(self._lines, fills, strict=True)
        ).encode()

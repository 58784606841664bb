"""HTML, whole or a fragment. Only text changes: the markup is kept as it was typed."""

import html
import re
from collections.abc import Iterator, Sequence
from html.parser import HTMLParser
from itertools import accumulate
from typing import NamedTuple

from crowdmt.errors import InputError
from crowdmt.formats.inline import Code, Fill, Passage, Piece, Role, Slot
from crowdmt.limits import MAX_XML_TAGS

_INLINE = re.compile(
    "a|abbr|acronym|b|bd[io]|big|cite|data|del|dfn|em|font|i|ins|mark|nobr|q|ruby|s|small|span"
    "|strike|strong|sub|sup|time|u|g|x|mrk"
)
_VOID = re.compile("area|base|br|col|embed|hr|img|input|link|meta|param|source|track|wbr")
_INLINE_OBJECT = re.compile("img|input|code|kbd|samp|tt|var|math|svg|rt|rp")
_UNTRANSLATED = re.compile("script|style|pre|textarea|code|kbd|samp|tt|var|math|svg|rt|rp")
# Their end tags may be left out, and then the next of their kind ends them.
_ENDED_BY_SIBLING = re.compile("p|li|dt|dd|td|th|tr|option|rt|rp")
_TEXT_ATTRIBUTES = ("alt", "title", "placeholder", "aria-label")
_ATTRIBUTE = re.compile(r"""(?<=[\s"'])([^\s"'=<>/]++)\s*+=\s*+("[^"]*+"|'[^']*+'|[^\s>]++)""")
_SPACES = re.compile(r"[ \t\r\n\f]+")


class _Token(NamedTuple):
    kind: str
    """start, end, empty (a tag that closes itself), text or other."""
    name: str
    attributes: dict[str, str | None]
    line: int
    column: int


class _Scanner(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.tokens: list[_Token] = []

    def note(
        self, kind: str, name: str = "", attributes: Sequence[tuple[str, str | None]] = ()
    ) -> None:
        if kind != "text" or not self.tokens or self.tokens[-1].kind != "text":
            self.tokens.append(_Token(kind, name, dict(attributes), *self.getpos()))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.note("empty" if _VOID.fullmatch(tag) else "start", tag, attrs)

    def handle_startendtag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.note("empty", tag, attrs)

    def handle_endtag(self, tag: str) -> None:
        self.note("end", tag)

    def handle_data(self, data: str) -> None:
        self.note("text")

    def handle_comment(self, data: str) -> None:
        self.note("other")

    def handle_decl(self, decl: str) -> None:
        self.note("other")

    def handle_pi(self, data: str) -> None:
        self.note("other")

    def unknown_decl(self, data: str) -> None:
        self.note("other")


class _Hole(NamedTuple):
    """Where a slot goes, and what stays there if it is not filled."""

    slot: int
    original: "list[_Part]"
    is_attribute: bool = False


_Part = str | _Hole


class WebPage:
    def __init__(
        self, text: str, name: str, language: str | None = None, encoding: str = "utf-8"
    ) -> None:
        self.slots: list[Slot] = []
        self._language, self._encoding = language, encoding
        self._parts: list[_Part] = []
        self._pieces: list[Piece] = []
        self._original: list[_Part] = []
        self._line = 1
        for token, raw in _hiding_untranslated(_scan(text, name)):
            self._take(token, raw)
        self._end_passage()

    def write(self, fills: Sequence[Fill | None]) -> bytes:
        return self._join(self._parts, fills).encode(self._encoding, "xmlcharrefreplace")

    def _take(self, token: _Token, raw: str) -> None:
        if not self._pieces:
            self._line = token.line
        if token.kind == "text":
            text = html.unescape(raw)
            self._pieces.append(_SPACES.sub(" ", text) if text.strip() else text)
            self._original.append(raw)
        elif (role := _role(token)) is None:
            self._end_passage()
            self._parts += self._tag(token, raw)
        else:
            parts = self._tag(token, raw)
            self._pieces.append(Code(role, parts, token.name))
            self._original += parts

    def _end_passage(self) -> None:
        has_text = any(isinstance(piece, str) and piece.strip() for piece in self._pieces)
        if has_text and (passage := Passage(self._pieces, by_sentence=True)).segments:
            self._parts.append(_Hole(len(self.slots), self._original))
            self.slots.append(Slot(passage, self._line))
        else:
            self._parts += self._original
        self._pieces, self._original = [], []

    def _tag(self, token: _Token, raw: str) -> list[_Part]:
        """A tag, with a hole for each attribute that readers see."""
        if token.kind == "hidden" or not token.attributes:
            return [raw]
        parts: list[_Part] = []
        start = 0
        for match in _ATTRIBUTE.finditer(raw):
            name = match[1].lower()
            part: _Part = match[2]
            if token.name == "html" and name in ("lang", "xml:lang") and self._language:
                part = f'"{html.escape(self._language)}"'
            elif _shows_text(token, name):
                passage = Passage([_SPACES.sub(" ", token.attributes.get(name) or "")])
                part = _Hole(len(self.slots), [match[2]], is_attribute=True)
                self.slots.append(Slot(passage, token.line))
            parts += [raw[start : match.start(2)], part]
            start = match.end()
        return [*parts, raw[start:]]

    def _join(self, parts: Sequence[_Part], fills: Sequence[Fill | None]) -> str:
        return "".join(part if isinstance(part, str) else self._fill(part, fills) for part in parts)

    def _fill(self, hole: _Hole, fills: Sequence[Fill | None]) -> str:
        if (fill := fills[hole.slot]) is None:
            return self._join(hole.original, fills)
        text = "".join(
            html.escape(piece, quote=hole.is_attribute).replace("\xa0", "&nbsp;")
            if isinstance(piece, str)
            else self._join(piece.native, fills)
            for piece in fill.pieces
        )
        return f'"{text}"' if hole.is_attribute else text


def _scan(text: str, name: str) -> Iterator[tuple[_Token, str]]:
    if text.count("<") > MAX_XML_TAGS:
        raise InputError(f"{name}: has more than the limit of {MAX_XML_TAGS:,} tags.")
    scanner = _Scanner()
    try:
        # The space flushes the last text. Closing the parser would also retry an unfinished tag
        # at every later "<", in quadratic time; browsers show none of it, so it is kept as it is.
        scanner.feed(text + " ")
    except (AssertionError, ValueError):
        raise InputError(f"{name}, line {scanner.getpos()[0]}: this is not valid HTML.") from None
    scanner.note("unfinished")
    starts = [0, 0, *accumulate(len(line) + 1 for line in text.split("\n"))]
    offsets = [0, *(starts[token.line] + token.column for token in scanner.tokens[1:]), len(text)]
    for token, start, end in zip(scanner.tokens, offsets, offsets[1:], strict=False):
        yield token, text[start:end]


def _hiding_untranslated(tokens: Iterator[tuple[_Token, str]]) -> Iterator[tuple[_Token, str]]:
    """Each element that is not to be translated becomes one token."""
    hidden: _Token | None = None
    raws: list[str] = []
    opened: list[str] = []
    for token, raw in tokens:
        if hidden and _ends_unclosed(token, opened):
            yield hidden, "".join(raws)
            hidden = None
        if not hidden and token.kind in ("start", "empty") and _is_untranslated(token):
            hidden, raws, opened = token._replace(kind="hidden"), [], []
        if not hidden:
            yield token, raw
            continue
        raws.append(raw)
        if token.kind == "start":
            opened.append(token.name)
        elif token.kind == "end" and token.name in opened[-100:]:
            while opened.pop() != token.name:
                pass
        if not opened:
            yield hidden, "".join(raws)
            hidden = None
    if hidden:
        yield hidden, "".join(raws)


def _ends_unclosed(token: _Token, opened: list[str]) -> bool:
    if not _ENDED_BY_SIBLING.fullmatch(opened[0]) and not _INLINE.fullmatch(opened[0]):
        return False
    if token.kind == "end":
        return token.name not in opened[-100:]
    return token.kind == "start" and opened == [token.name] and not _INLINE.fullmatch(token.name)


def _is_untranslated(token: _Token) -> bool:
    if token.name == "html":  # there it only asks browsers not to offer their own translation
        return False
    return (
        _UNTRANSLATED.fullmatch(token.name) is not None
        or (token.attributes.get("translate") or "").lower() == "no"
        or "notranslate" in (token.attributes.get("class") or "").split()
    )


def _role(token: _Token) -> Role | None:
    """None for whatever ends a passage."""
    if token.kind == "other" or token.name == "wbr":
        return Role.MARK
    if _INLINE.fullmatch(token.name):
        return {"start": Role.OPEN, "end": Role.CLOSE}.get(token.kind, Role.OBJECT)
    return Role.OBJECT if _INLINE_OBJECT.fullmatch(token.name) else None


def _shows_text(token: _Token, attribute: str) -> bool:
    if token.name == "meta":
        return attribute == "content" and token.attributes.get("name") == "description"
    if token.name == "input" and attribute == "value":
        return token.attributes.get("type") in ("submit", "button", "reset")
    return attribute in _TEXT_ATTRIBUTES and token.name not in ("link", "style")

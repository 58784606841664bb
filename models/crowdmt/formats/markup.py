"""XML for TMX, XLIFF and TBX: streamed, in bounded memory, reaching no other file."""

import re
from collections.abc import Iterator, Sequence
from typing import BinaryIO
from xml.sax.saxutils import escape

from lxml import etree

from crowdmt.errors import InputError
from crowdmt.formats.inline import Code, Piece, Role, plain_text
from crowdmt.formats.options import ReadOptions
from crowdmt.limits import MAX_DOCUMENT_BYTES, MAX_XML_TAGS

Element = etree._Element

XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
XML_SPACE = "{http://www.w3.org/XML/1998/namespace}space"
DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'

_BLOCK_BYTES = 1 << 16
_NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_REFERENCES = {"\r": "&#13;"}
_ATTRIBUTE_REFERENCES = {'"': "&quot;", "\r": "&#13;", "\n": "&#10;", "\t": "&#9;"}
# What these hold is the original format's own code. Any other inline element holds text.
_CODES = {
    **dict.fromkeys(("bpt", "bx", "sc"), Role.OPEN),
    **dict.fromkeys(("ept", "ex", "ec"), Role.CLOSE),
    **dict.fromkeys(("ph", "x", "cp"), Role.OBJECT),
    **dict.fromkeys(("it", "ut", "sm", "em", ""), Role.MARK),
}
_HIDDEN_MARKERS = {"protected": Role.OBJECT, "x-sdl-deleted": Role.MARK}


def local_name(element: Element) -> str:
    """Empty for a comment or a processing instruction."""
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def line_of(element: Element) -> int:
    return element.sourceline or 1


def read_elements(
    stream: BinaryIO, name: str, options: ReadOptions, roots: Sequence[str], tags: Sequence[str]
) -> Iterator[Element]:
    """Each complete element among `tags`. Its ancestors stay; what came before it does not."""
    for elements in _parse(stream, name, options, roots, tags):
        yield from elements
        for element in [elements[-1], *elements[-1].iterancestors()]:
            if (parent := element.getparent()) is not None:
                elements.clear()
                del parent[: parent.index(element)]


def read_tree(stream: BinaryIO, name: str, options: ReadOptions, root: str) -> Element:
    *_, elements = _parse(stream, name, options, [root], [root])
    return elements[-1]


def _parse(
    stream: BinaryIO, name: str, options: ReadOptions, roots: Sequence[str], tags: Sequence[str]
) -> Iterator[list[Element]]:
    size = marks = 0
    checked = False
    try:
        parser = etree.XMLPullParser(
            tag=["{*}" + tag for tag in tags],
            encoding=options.chosen_encoding,
            resolve_entities=False,
            load_dtd=False,
            no_network=True,
            strip_cdata=False,
            huge_tree=True,  # CAT tools embed whole documents; the limits below stand in
        )
        block = b"-"
        while block:
            block = stream.read(_BLOCK_BYTES)
            size, marks = size + len(block), marks + block.count(b"<")
            if size > MAX_DOCUMENT_BYTES or marks > MAX_XML_TAGS:
                raise InputError(
                    f"{name}: more than the limit of {MAX_DOCUMENT_BYTES:,} bytes or "
                    f"{MAX_XML_TAGS:,} tags before the end of a <{tags[0]}>."
                )
            parser.feed(block)
            _refuse_unknown_entities(parser, name)
            if not block:
                _check_root(parser.close(), name, roots)
            if elements := [element for _, element in parser.read_events()]:
                if not checked:
                    _check_root(elements[0].getroottree().getroot(), name, roots)
                size, marks, checked = 0, 0, True
                yield elements
    except LookupError:
        raise InputError(f"{name}: XML cannot be read as --encoding {options.encoding}.") from None
    except etree.XMLSyntaxError as error:
        cause = re.sub(r",? line \d+, column \d+$", "", error.msg).strip()
        hint = " Name its true encoding with --encoding." if "encod" in cause.lower() else ""
        raise InputError(
            f"{name}, line {error.lineno or 1}: not well-formed XML ({cause}).{hint}"
        ) from None


def _refuse_unknown_entities(parser: etree.XMLParser, name: str) -> None:
    """The parser passes over them, since a DTD that it did not load may define them."""
    for error in parser.feed_error_log:
        if error.type_name.endswith("_UNDECLARED_ENTITY"):
            raise InputError(
                f"{name}, line {error.line}: not well-formed XML ({error.message}). "
                "Write the character itself."
            )


def _check_root(root: Element, name: str, roots: Sequence[str]) -> None:
    if local_name(root) not in roots:
        raise InputError(
            f"{name}: starts with <{local_name(root)}> where its name promises <{roots[0]}>. "
            "Give it the ending of its format."
        )
    declarations = root.getroottree().docinfo.internalDTD
    if declarations is not None and declarations.entities():
        raise InputError(f"{name}: declares XML entities, which are refused as unsafe.")


def pieces_of(element: Element) -> list[Piece]:
    """An element's content. A code's `native` is its element, and whether that holds text."""
    pieces: list[Piece] = [element.text or ""]
    stack = [(element, iter(element))]
    while stack:
        parent, children = stack[-1]
        if (child := next(children, None)) is None:
            stack.pop()
            if stack:
                pieces += [Code(Role.CLOSE, (parent, True), parent), parent.tail or ""]
        elif role := _role(child):
            pair = child.get("rid") or child.get("startRef") or child.get("i") or child.get("id")
            pieces += [Code(role, (child, False), (parent, pair)), child.tail or ""]
        else:
            pieces += [Code(Role.OPEN, (child, True), child), child.text or ""]
            stack.append((child, iter(child)))
    return pieces


def _role(element: Element) -> Role | None:
    if (name := local_name(element)) != "mrk":
        return _CODES.get(name)
    hidden = element.get("translate") == "no"
    return Role.OBJECT if hidden else _HIDDEN_MARKERS.get(element.get("mtype", ""))


def text_of(element: Element) -> str:
    """An element's words, without the original format's codes."""
    if not len(element):
        return (element.text or "").strip()
    pieces: list[Piece] = []
    for piece in pieces_of(element):
        # Text that must not be translated is still text.
        inner = piece.native[0] if isinstance(piece, Code) and piece.role is Role.OBJECT else None
        is_text = inner is not None and local_name(inner) == "mrk"
        pieces.append("".join(inner.itertext()) if inner is not None and is_text else piece)
    return plain_text(pieces)


def legal(text: str) -> str:
    """XML 1.0 has no way to write most control characters, so they become spaces."""
    return _NOT_XML.sub(" ", text)


def content(value: object) -> str:
    return escape(legal(str(value)), _REFERENCES)


def attribute(value: object) -> str:
    return f'"{escape(legal(str(value)), _ATTRIBUTE_REFERENCES)}"'

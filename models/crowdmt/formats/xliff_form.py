"""Filling the targets of an XLIFF file."""

import io
from collections.abc import Iterator, Sequence
from copy import deepcopy

from lxml import etree

from crowdmt.formats import markup, xliff
from crowdmt.formats.inline import Fill, Passage, Piece, Role, Slot
from crowdmt.formats.markup import XML_LANG, XML_SPACE, Element
from crowdmt.formats.options import ReadOptions
from crowdmt.formats.sides import require_direction
from crowdmt.formats.xliff import MEMOQ_STATUS, Place

_MACHINE_SUBSTATE = "crowdmt:mt"


class XliffForm:
    def __init__(self, data: bytes, name: str, options: ReadOptions) -> None:
        self._root = markup.read_tree(io.BytesIO(data), name, options, "xliff")
        self._language = options.target_language
        self.slots = []
        for place in _open_places(self._root):
            require_direction(name, *xliff.languages(place), options)
            pieces = markup.pieces_of(place.source)
            if not place.keeps_spaces:
                pieces = [xliff.LINE_WRAP.sub(" ", p) if isinstance(p, str) else p for p in pieces]
            existing = place.text(place.target)
            # Many tools start a target as a copy of its source.
            if existing == place.text(place.source) and _is_not_started(place):
                existing = ""
            status = place.status if existing else None
            self.slots.append(Slot(Passage(pieces), markup.line_of(place.source), existing, status))

    def write(self, fills: Sequence[Fill | None]) -> bytes:
        tree = deepcopy(self._root.getroottree())
        filled = [
            (place, fill)
            for place, fill in zip(list(_open_places(tree.getroot())), fills, strict=True)
            if fill
        ]
        # XLIFF 1.2 has one state for all of a unit's segments, so machine output has the last word.
        for place, fill in sorted(filled, key=lambda pair: pair[1].machine):
            _put(_target(place, self._language), fill.pieces)
            _mark(place, fill.machine)
            self._declare_language(place)
        return markup.DECLARATION.encode() + etree.tostring(tree, encoding="utf-8") + b"\n"

    def _declare_language(self, place: Place) -> None:
        is_first_version = place.holder is place.unit
        tag, name = ("{*}file", "target-language") if is_first_version else ("{*}xliff", "trgLang")
        for owner in place.unit.iterancestors(tag):
            if self._language and not owner.get(name):
                owner.set(name, self._language)


def _open_places(root: Element) -> Iterator[Place]:
    for unit in root.iter(*("{*}" + tag for tag in xliff.UNITS)):
        if xliff.inherited(unit, "translate") != "no" and not unit.get("{MQXliff}locked"):
            for place in xliff.places(unit):
                if place.definition is None or place.definition.get("locked") != "true":
                    yield place


def _is_not_started(place: Place) -> bool:
    if place.definition is not None:
        return not place.definition.get("conf")
    target = place.holder.find("{*}target")
    state = place.holder.get("state") or ("" if target is None else target.get("state"))
    return state in (*xliff.NOT_STARTED, "initial")


def _target(place: Place, language: str | None) -> Element:
    """The element that takes the segment's translation, made if need be."""
    if place.target is not None:
        return place.target
    segmented = place.holder.find("{*}seg-source")
    is_marker = markup.local_name(place.source) == "mrk"
    model = segmented if segmented is not None and is_marker else place.source
    if (target := place.holder.find("{*}target")) is None:
        namespace = etree.QName(place.holder).namespace
        target = place.holder.makeelement(etree.QName(namespace, "target"))
        if space := model.get(XML_SPACE):
            target.set(XML_SPACE, space)
        if language and model.get(XML_LANG):
            target.set(XML_LANG, xliff.languages(place)[1] or language)
        before = model if segmented is None else segmented
        before.addnext(target)
        target.tail = before.tail
    if not is_marker:
        return target
    if not xliff.markers(target):
        _put(target, markup.pieces_of(model))
        for marker in xliff.markers(target).values():
            _put(marker, [])
    found = xliff.markers(target).get(place.source.get("mid", ""))
    return (
        etree.SubElement(target, place.source.tag, place.source.attrib) if found is None else found
    )


def _put(element: Element, pieces: Sequence[Piece]) -> None:
    element.text = None
    del element[:]
    for piece in pieces:
        if isinstance(piece, str):
            last = next(element.iterchildren(reversed=True), None)
            if last is None:
                element.text = (element.text or "") + markup.legal(piece)
            else:
                last.tail = (last.tail or "") + markup.legal(piece)
            continue
        native, holds_text = piece.native
        if not holds_text:
            element.append(code := deepcopy(native))
            code.tail = None
        elif piece.role is Role.OPEN:
            element = etree.SubElement(element, native.tag, native.attrib)
        elif (parent := element.getparent()) is not None:
            element = parent


def _mark(place: Place, machine: bool) -> None:
    target = place.holder.find("{*}target")
    marks: dict[str, str | None]
    if place.definition is not None:
        owner = place.definition
        marks = {
            "conf": "Draft" if machine else "Translated",
            "origin": "mt" if machine else "interactive",
            "origin-system": "crowdmt" if machine else None,
            "percent": None,
        }
    elif place.holder is place.unit and target is not None:
        owner = target
        marks = {
            "state": "needs-review-translation" if machine else "translated",
            "state-qualifier": "mt-suggestion" if machine else None,
        }
        place.unit.attrib.pop("approved", None)
        if place.unit.get(MEMOQ_STATUS):
            place.unit.set(MEMOQ_STATUS, "MachineTranslated" if machine else "ManuallyConfirmed")
    else:
        owner = place.holder
        marks = {
            "state": "initial" if machine else "translated",
            "subState": _MACHINE_SUBSTATE if machine else None,
        }
    for name, value in marks.items():
        if value is None:
            owner.attrib.pop(name, None)
        else:
            owner.set(name, value)

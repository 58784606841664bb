"""XLIFF 1.x and 2.x, with the states that Trados and memoQ add."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import BinaryIO, NamedTuple, TextIO

from crowdmt.formats import markup
from crowdmt.formats.markup import XML_LANG, XML_SPACE, Element, attribute, content, local_name
from crowdmt.formats.options import ReadOptions
from crowdmt.formats.rows import MACHINE_OUTPUT, UNFINISHED, PairRow, Unit
from crowdmt.formats.sides import Sides

UNITS = ("trans-unit", "unit")
MEMOQ_STATUS = "{MQXliff}status"
NOT_STARTED = ("new", "needs-translation")
LINE_WRAP = re.compile(r"(?<![ \t])[ \t]*+\n\s*")

_OWN_FILE = "crowdmt"
_MACHINE = re.compile(r"(?i)(?<![a-z])n?mt(?![a-z])|machine")
_SIGNED_OFF = re.compile("final|signed-off|reviewed|Approved.*|Proofread|Reviewer.Confirmed")
_UNFINISHED = re.compile(
    "new|needs-.*|initial|Draft|Unspecified|Rejected.*|NotStarted|PreTranslated|.*Edited"
    "|AssembledFromFragments|fuzzy-match|rejected-.*"
)


class Place(NamedTuple):
    """A segment's elements."""

    unit: Element
    source: Element
    target: Element | None
    holder: Element
    """The parent of <source> and <target>: the unit in XLIFF 1, a <segment> in XLIFF 2."""
    definition: Element | None = None
    """Trados's record of the segment."""

    def text(self, element: Element | None) -> str:
        text = "" if element is None else markup.text_of(element)
        return LINE_WRAP.sub(" ", text) if "\n" in text and not self.keeps_spaces else text

    @property
    def keeps_spaces(self) -> bool:
        return inherited(self.source, XML_SPACE) == "preserve"

    @property
    def status(self) -> str | None:
        """A reviewer's sign-off clears the mark of machine output; a mere "translated" does not."""
        target = self.holder.find("{*}target")
        marks = {**self.holder.attrib, **({} if target is None else target.attrib)}
        states = [marks.get("state", ""), marks.get(MEMOQ_STATUS, "")]
        origins = [marks.get("state-qualifier", ""), marks.get("subState", ""), *states]
        if self.definition is not None:
            states = [self.definition.get("conf", "Unspecified")]
            origins = [self.definition.get("origin", "")]
        if any(map(_SIGNED_OFF.fullmatch, states)):
            return None
        approved = marks.get("approved")
        if approved != "yes" and any(map(_MACHINE.search, origins)):
            return MACHINE_OUTPUT
        if not any(states) and approved != "yes":
            return UNFINISHED if approved == "no" or _UNFINISHED.fullmatch(origins[0]) else None
        return UNFINISHED if any(map(_UNFINISHED.fullmatch, states)) else None


def inherited(element: Element, name: str) -> str:
    for each in chain([element], element.iterancestors()):
        if value := each.get(name):
            return value
    return ""


def places(unit: Element) -> Iterator[Place]:
    """A unit's segments. Suggestions and matches are not among them."""
    holders = [unit] if local_name(unit) == "trans-unit" else unit.findall("{*}segment")
    for holder in holders:
        source, target = holder.find("{*}source"), holder.find("{*}target")
        if source is None:
            continue
        sources, targets = markers(holder.find("{*}seg-source")), markers(target)
        if not sources or (target is not None and not targets and markup.text_of(target)):
            yield Place(unit, source, target, holder)
            continue
        definitions = {each.get("id"): each for each in holder.iterfind("{*}seg-defs/{*}seg")}
        for key, marker in sources.items():
            definition = definitions.get(key.replace("_x0020_", " "))
            yield Place(unit, marker, targets.get(key), holder, definition)


def markers(element: Element | None) -> dict[str, Element]:
    """The segments that XLIFF 1.2 marks within a source or target."""
    found = () if element is None else element.iter("{*}mrk")
    return {each.get("mid", ""): each for each in found if each.get("mtype") == "seg"}


def languages(place: Place) -> tuple[str, str]:
    """The declared codes of the source and the target; empty where there is none."""
    is_first_version = place.holder is place.unit
    names = ("source-language", "target-language") if is_first_version else ("srcLang", "trgLang")
    source, target = (
        inherited(place.unit, name) or ("" if own is None else own.get(XML_LANG, ""))
        for name, own in zip(names, (place.source, place.target), strict=True)
    )
    return source, target


def read(stream: BinaryIO, name: str, options: ReadOptions, sides: Sides) -> Iterator[Unit]:
    for element in markup.read_elements(stream, name, options, ["xliff"], UNITS):
        for place in places(element):
            source, target = sides.of(languages(place))
            texts = place.text(place.source), place.text(place.target)
            if source is None:
                options.skipped["other languages"] += 1
            elif inherited(element, "translate") == "no":
                options.skipped["not to be translated"] += 1
            else:
                status = place.status if texts[1] else None
                # Other tools' names for units are unique only within one file.
                is_own = inherited(element, "original") == _OWN_FILE
                known_as = (element.get("resname") or element.get("name")) if is_own else None
                if target is None and source == 0:
                    status = "other languages"
                unit = Unit(markup.line_of(element), *texts, status, known_as)
                if source and target is None:
                    unit = unit._replace(source="")
                yield unit.turned() if source else unit


def write_1(stream: TextIO, pairs: Iterable[PairRow], source: str, target: str) -> None:
    stream.write(
        f'{markup.DECLARATION}<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2">\n'
        f'<file original="{_OWN_FILE}" datatype="plaintext" source-language={attribute(source)} '
        f"target-language={attribute(target)}><body>\n"
    )
    for number, pair in enumerate(pairs, 1):
        known_as = f" resname={attribute(pair.sentence_id)}" if pair.sentence_id else ""
        stream.write(
            f'<trans-unit id="{number}"{known_as} xml:space="preserve">\n'
            f"  <source>{content(pair.source)}</source>\n"
            f'  <target state="translated">{content(pair.target)}</target>\n</trans-unit>\n'
        )
    stream.write("</body></file>\n</xliff>\n")


def write_2(stream: TextIO, pairs: Iterable[PairRow], source: str, target: str) -> None:
    stream.write(
        f'{markup.DECLARATION}<xliff version="2.0" xmlns="urn:oasis:names:tc:xliff:document:2.0" '
        f"srcLang={attribute(source)} trgLang={attribute(target)}>\n"
        f'<file id="f1" original="{_OWN_FILE}" xml:space="preserve">\n'
    )
    for number, pair in enumerate(pairs, 1):
        known_as = f" name={attribute(pair.sentence_id)}" if pair.sentence_id else ""
        stream.write(
            f'<unit id="u{number}"{known_as}><segment state="translated">\n'
            f"  <source>{content(pair.source)}</source>\n"
            f"  <target>{content(pair.target)}</target>\n</segment></unit>\n"
        )
    stream.write("</file>\n</xliff>\n")

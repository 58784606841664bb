"""Translation Memory eXchange, versions 1.1 to 1.4."""

from collections.abc import Iterable, Iterator
from typing import BinaryIO, TextIO

from crowdmt import __version__
from crowdmt.formats import markup
from crowdmt.formats.markup import XML_LANG, Element, attribute, content
from crowdmt.formats.options import ReadOptions
from crowdmt.formats.rows import MACHINE_OUTPUT, UNFINISHED, PairRow, Unit
from crowdmt.formats.sides import Sides

# A `tuid` mostly numbers the units of one file, so sentence ids have a property of their own.
_SENTENCE_ID = "x-crowdmt-sentence-id"
_MACHINE_AUTHORS = ("MT!", "MT")
_MACHINE_ORIGINS = ("mt", "nmt", "machinetranslation", "machine translation", "machine")
_UNFINISHED_LEVELS = ("draft", "rejectedtranslation", "rejectedsignoff")


def read(stream: BinaryIO, name: str, options: ReadOptions, sides: Sides) -> Iterator[Unit]:
    for unit in markup.read_elements(stream, name, options, ["tmx"], ["tu"]):
        variants = list(unit.iterchildren("{*}tuv"))
        source, target = sides.of(
            tuple([variant.get(XML_LANG) or variant.get("lang", "") for variant in variants])
        )
        if source is None:
            options.skipped["other languages"] += 1
            continue
        used = [variants[source]] if target is None else [variants[source], variants[target]]
        properties = {
            each.get("type", "").lower(): each.text or ""
            for each in unit.iter("{*}prop")
            if (owner := each.getparent()) is unit or owner in used
        }
        yield Unit(
            markup.line_of(unit),
            _text(used[0]),
            "" if target is None else _text(used[1]),
            "other languages" if target is None else _status([unit, *used], properties),
            properties.get(_SENTENCE_ID),
        )


def write(stream: TextIO, pairs: Iterable[PairRow], source: str, target: str) -> None:
    source, target = attribute(source), attribute(target)
    stream.write(
        f'{markup.DECLARATION}<tmx version="1.4">\n<header creationtool="crowdmt" '
        f'creationtoolversion="{__version__}" segtype="sentence" o-tmf="crowdmt" adminlang="en" '
        f'srclang={source} datatype="plaintext"/>\n<body>\n'
    )
    for pair in pairs:
        known_as = f'<prop type="{_SENTENCE_ID}">{content(pair.sentence_id)}</prop>'
        stream.write(
            f"<tu>{known_as if pair.sentence_id else ''}\n"
            f"  <tuv xml:lang={source}><seg>{content(pair.source)}</seg></tuv>\n"
            f"  <tuv xml:lang={target}><seg>{content(pair.target)}</seg></tuv>\n</tu>\n"
        )
    stream.write("</body>\n</tmx>\n")


def _text(variant: Element) -> str:
    for segment in variant.iterchildren("{*}seg"):
        return markup.text_of(segment)
    return ""


def _status(elements: list[Element], properties: dict[str, str]) -> str | None:
    """TMX has no field for either; these are the marks that CAT tools leave."""
    level = properties.get("x-confirmationlevel", "").strip().lower()
    if level.startswith("approved"):
        return None
    if (properties.get("x-origin") or "").strip().lower() in _MACHINE_ORIGINS:
        return MACHINE_OUTPUT
    for element in elements:
        if (element.get("changeid") or element.get("creationid")) in _MACHINE_AUTHORS:
            return MACHINE_OUTPUT
    return UNFINISHED if level in _UNFINISHED_LEVELS else None

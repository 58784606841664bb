"""TermBase eXchange: versions 2 and 3 are read, and 2, which more tools open, is written."""

from collections.abc import Iterable, Iterator
from typing import BinaryIO, TextIO

from crowdmt.formats import markup
from crowdmt.formats.markup import XML_LANG, Element, attribute, content
from crowdmt.formats.options import ReadOptions
from crowdmt.formats.rows import PairRow, Unit
from crowdmt.formats.sides import Sides

_BANNED = ("deprecated", "superseded", "notrecommended", "obsolete", "forbidden")
_STATUS_NAMES = ("administrativeStatus", "normativeAuthorization", "usageStatus")


def read(stream: BinaryIO, name: str, options: ReadOptions, sides: Sides) -> Iterator[Unit]:
    """Every source term of a concept, with its preferred target term."""
    concepts = ["termEntry", "conceptEntry"]
    for concept in markup.read_elements(stream, name, options, ["martif", "tbx"], concepts):
        sections = list(concept.iter("{*}langSet", "{*}langSec"))
        source, target = sides.of(tuple(section.get(XML_LANG, "") for section in sections))
        if source is None or target is None:
            options.skipped["other languages"] += 1
            continue
        targets = list(sections[target].iter("{*}term"))
        allowed = [term for term in targets if not _standing(term).startswith(_BANNED)]
        allowed.sort(key=lambda term: not _standing(term).startswith("preferred"))
        best = markup.text_of(allowed[0]) if allowed else ""
        status = "deprecated" if targets and not allowed else None
        for term in sections[source].iter("{*}term"):
            yield Unit(markup.line_of(term), markup.text_of(term), best, status)


def write(stream: TextIO, pairs: Iterable[PairRow], source: str, target: str) -> None:
    stream.write(
        f'{markup.DECLARATION}<martif type="TBX" xml:lang={attribute(source)}>\n<martifHeader>'
        "<fileDesc><sourceDesc><p>crowdmt</p></sourceDesc></fileDesc></martifHeader>\n"
        "<text><body>\n"
    )
    for number, pair in enumerate(pairs, 1):
        stream.write(f'<termEntry id="c{number}">\n')
        for language, term in ((source, pair.source), (target, pair.target)):
            stream.write(
                f"  <langSet xml:lang={attribute(language)}>"
                f"<tig><term>{content(term)}</term></tig></langSet>\n"
            )
        stream.write("</termEntry>\n")
    stream.write("</body></text>\n</martif>\n")


def _standing(term: Element) -> str:
    for note in term.itersiblings("*"):
        for each in note.iter("*"):
            if (each.get("type") or markup.local_name(each)) in _STATUS_NAMES:
                return (each.text or "").strip().lower()
    return ""

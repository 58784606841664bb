"""Mechanical Turk batch results: a row for each assignment, with several sentences in it.

The sentences are in numbered families of columns, such as `Input.seg1`, `Input.seg2` and
`Answer.translation1`, `Answer.translation2`, in any order.
"""

import re
from collections.abc import Iterator, Mapping, Sequence

from crowdmt.errors import InputError
from crowdmt.formats.header import Positions
from crowdmt.formats.languages import fold, names_language
from crowdmt.formats.options import ReadOptions
from crowdmt.formats.rows import AnswerRow
from crowdmt.formats.table import TableRow
from crowdmt.limits import MAX_ID_CHARACTERS, MAX_TEXT_CHARACTERS

_WORKER, _STATUS, _TIME = "WorkerId", "AssignmentStatus", "WorkTimeInSeconds"
_MEMBER = re.compile(r"((?:input|answer)\..*\D|(?:input|answer)\.)(\d{0,6})", re.IGNORECASE)
_USUAL_NAMES = {
    "source": {"seg", "segment", "source", "sourcetext", "sentence", "sent", "src", "text"},
    "translation": {"translation", "translatedtext", "trans", "target", "targettext", "tgt"},
    "sentence_id": {"segid", "segmentid", "sentenceid", "sentid"},
}

Family = dict[int, int]
"""From a column's number within the row (-1 if it has none) to its position."""


def locate(header: Sequence[str], options: ReadOptions) -> Positions | None:
    """The columns of a batch file, or None if `header` is not one's."""
    labels = {fold(label): position for position, label in enumerate(header)}
    families: dict[str, Family] = {}
    for position, label in enumerate(header):
        if member := _MEMBER.fullmatch(label):
            families.setdefault(member[1], {})[int(member[2] or -1)] = position
    if fold(_WORKER) not in labels or not families:
        return None
    positions = {
        name: labels[fold(name)] for name in (_WORKER, _STATUS, _TIME) if fold(name) in labels
    }
    translations = _family("translation", "Answer.", families, options)
    if not translations:
        raise InputError(
            "this Mechanical Turk batch has no translations; it may hold ratings. Its answers "
            f"are {_listed('Answer.', families)}. If one of them is the translation, choose it "
            "with --column translation=NAME."
        )
    sources = _family("source", "Input.", families, options)
    if not sources or not translations.keys() <= sources.keys():
        raise InputError(
            "this Mechanical Turk batch has no source column for each translation. Its inputs "
            f"are {_listed('Input.', families)}. Choose with --column source=NAME."
        )
    ids = _family("sentence_id", "Input.", families, options)
    for slot, number in enumerate(sorted(sources), 1):
        for field, family in {
            "source": sources,
            "translation": translations,
            "sentence_id": ids,
        }.items():
            if number in family:
                positions[f"{field} {slot}"] = family[number]
    return positions


def is_assignment(row: TableRow) -> bool:
    return _WORKER in row.values


def answers(row: TableRow, options: ReadOptions) -> Iterator[AnswerRow]:
    """An assignment's answers, with its work time shared equally among them."""
    count = sum(key.startswith("source ") for key in row.values)
    # The last task of a batch may leave slots unused.
    slots = [n for n in range(1, count + 1) if row[f"source {n}"] or row[f"translation {n}"]]
    worker = row.text(_WORKER, MAX_ID_CHARACTERS)
    answered = []
    for slot in slots:
        if row[_STATUS].casefold() == "rejected":
            options.skipped["rejected assignment"] += 1
        elif not worker:
            options.skipped["empty worker"] += 1
        elif not row[f"source {slot}"]:
            options.skipped["empty source"] += 1
        # The platform writes {} for a text box that was left empty.
        elif row[f"translation {slot}"] in ("", "{}"):
            options.skipped["empty translation"] += 1
        else:
            answered.append(slot)
    for slot in answered:
        seconds = row.number(_TIME) / len(answered) if row[_TIME] else None
        yield AnswerRow(
            row.text(f"source {slot}", MAX_TEXT_CHARACTERS),
            worker,
            row.text(f"translation {slot}", MAX_TEXT_CHARACTERS),
            row.text(f"sentence_id {slot}", MAX_ID_CHARACTERS) or None,
            seconds if seconds is None or seconds >= 0 else None,
        )


def _family(
    field: str, prefix: str, families: Mapping[str, Family], options: ReadOptions
) -> Family:
    own = {stem: stem[len(prefix) :] for stem in _stems(prefix, families)}
    language = {"source": options.source_language, "translation": options.target_language}.get(
        field
    )
    choice = options.columns.get(field)
    if field == "translation":
        choice = choice or options.columns.get("target")
    if choice:
        wanted = fold(choice.rstrip("0123456789"))
        found = [stem for stem, name in own.items() if wanted in (fold(stem), fold(name))]
        if not found:
            raise InputError(f'no column "{choice}" for {field} among {_listed(prefix, families)}.')
    else:
        found = [
            stem
            for stem, name in own.items()
            if fold(name) in _USUAL_NAMES[field]
            or (language and names_language(name.rstrip("_-"), language))
        ]
    # Beside Input.seg1 and Input.seg2, a lone Input.src is a setting of the whole task.
    found = [stem for stem in found if len(families[stem]) > 1] or found
    if len(found) > 1:
        raise InputError(
            f"{field} could be any of {', '.join(found)}. Choose with --column {field}=NAME."
        )
    return families[found[0]] if found else {}


def _stems(prefix: str, families: Mapping[str, Family]) -> list[str]:
    return [stem for stem in families if stem.lower().startswith(prefix.lower())]


def _listed(prefix: str, families: Mapping[str, Family]) -> str:
    return ", ".join(_stems(prefix, families)) or "missing"

"""Tables of ratings, of experts' scores, and of a qualification test."""

from collections.abc import Iterator

from crowdmt.errors import InputError
from crowdmt.evaluation.protocols import MAX_SCORE, MAX_SECONDS, Kind
from crowdmt.evaluation.results import Rating
from crowdmt.formats.endings import FilePath
from crowdmt.formats.options import ReadOptions
from crowdmt.formats.table import Field, TableRow, read_table
from crowdmt.limits import MAX_ID_CHARACTERS

SEGMENT = Field(
    "segment_id",
    ("segment", "seg_id", "sentence_id"),
    fallbacks=("sentence", "item", "id"),
    limit=MAX_ID_CHARACTERS,
    is_id=True,
)
SYSTEM = Field("system", ("system_id", "sys_id"), fallbacks=("model",), limit=MAX_ID_CHARACTERS)
RATER = Field(
    "rater",
    ("rater_id",),
    fallbacks=("annotator", "annotator_id", "worker", "worker_id", "judge"),
    limit=MAX_ID_CHARACTERS,
    is_id=True,
)
SCORE = Field("score", fallbacks=("rating",))
KIND = Field("kind", required=False)
SECONDS = Field("seconds", required=False)


def read_ratings(path: FilePath, options: ReadOptions) -> Iterator[Rating]:
    for row in read_table(path, [SEGMENT, SYSTEM, RATER, SCORE, KIND, SECONDS], options):
        seconds = _number(row, "seconds", 0, MAX_SECONDS) if row["seconds"] else None
        yield Rating(
            row["segment_id"], row["system"], row["rater"], _score(row), _kind(row), seconds
        )


def read_expert_scores(path: FilePath, options: ReadOptions) -> Iterator[tuple[str, str, float]]:
    """Each row's segment, system and score."""
    for row in read_table(path, [SEGMENT, SYSTEM, SCORE], options):
        yield row["segment_id"], row["system"], _score(row)


def read_qualification(path: FilePath, options: ReadOptions) -> list[tuple[str, str, float]]:
    """Each row's source, translation, and score by a professional."""
    fields = [
        Field("source", language=options.source_language),
        Field("translation", ("target",), language=options.target_language),
        SCORE,
    ]
    rows = read_table(path, fields, options)
    return [(row["source"], row["translation"], _score(row)) for row in rows]


def _score(row: TableRow) -> float:
    return _number(row, "score", -MAX_SCORE, MAX_SCORE)


def _number(row: TableRow, field: str, lowest: float, highest: float) -> float:
    if not lowest <= (value := row.number(field)) <= highest:
        raise InputError(f"{row.where}: {field} must be from {lowest:g} to {highest:g}.")
    return value


def _kind(row: TableRow) -> Kind:
    try:
        return Kind(row["kind"].lower() or Kind.PLAIN)
    except ValueError:
        raise InputError(
            f'{row.where}: kind must be one of {", ".join(Kind)}, not "{row["kind"][:40]}".'
        ) from None

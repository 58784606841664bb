"""The names of the ways to turn a sentence's answers into one translation."""

from crowdmt.errors import InputError

AGREEMENT = "agreement"
VOTE = "vote"
MAJORITY = "majority"
RANDOM = "random"
ALL = "all"

DESCRIPTIONS = {
    AGREEMENT: "the answer closest to the others, weighted by reliability and fluency",
    VOTE: "the most exact matches, ties by rel(w), as published",
    MAJORITY: "the most exact matches, ties to the first answer, as published",
    RANDOM: "any one answer: the published baseline",
    ALL: "picks as agreement does, but the translator learns every answer by its weight",
}
METHODS = tuple(DESCRIPTIONS)
DEFAULT_METHOD = AGREEMENT
PUBLISHED = (VOTE, MAJORITY, RANDOM)


def check_method(method: str) -> None:
    if method not in DESCRIPTIONS:
        raise InputError(f"There is no method {method!r}. Choose from: {', '.join(METHODS)}.")

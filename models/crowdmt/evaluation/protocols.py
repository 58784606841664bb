"""What raters can be asked, and the ways in which their ratings can be combined."""

from enum import StrEnum
from typing import NamedTuple

METHODS = ("model", "z", "mean")
DEFAULT_METHOD = "model"

MAX_SYSTEMS = 200
"""In one campaign. Every pair of them is compared."""
MAX_SCORE = 1e12
MAX_SECONDS = 1e6


class Kind(StrEnum):
    """Only plain ratings count towards scores. The others are controls on the rater."""

    PLAIN = "plain"
    REPEAT = "repeat"
    DEGRADED = "degraded"
    REFERENCE = "reference"


class Protocol(NamedTuple):
    question: str
    instructions: str
    lowest: int
    highest: int | None
    """None for a ranking, whose last place is the number of translations shown."""
    labels: tuple[tuple[int, str], ...] = ()
    """Scores with their meanings, best first."""
    marks_spans: bool = False

    @property
    def is_ranking(self) -> bool:
        return self.highest is None

    def allows(self, score: float) -> bool:
        # Ranks leave half a place at each end for a control.
        lowest, highest = (self.lowest, self.highest) if self.highest else (0.5, MAX_SYSTEMS + 0.5)
        return lowest <= score <= highest


# Adequacy and fluency follow Goto, Lin and Ishida, "Crowdsourcing for Evaluating Machine
# Translation Quality" (2014); ESA follows Kocmi, Zouhar et al., "Error Span Annotation" (2024).
PROTOCOLS = {
    "adequacy": Protocol(
        "How much of the sentence's meaning is in each translation?",
        "Judge the meaning alone. Clumsy wording costs nothing if the meaning is all there.",
        1,
        5,
        ((5, "All"), (4, "Most"), (3, "Much"), (2, "Little"), (1, "None")),
    ),
    "fluency": Protocol(
        "How good is the language of each translation?",
        "Judge the grammar and wording alone. A wrong meaning costs nothing if it reads well.",
        1,
        5,
        (
            (5, "Flawless"),
            (4, "Good"),
            (3, "Non-native"),
            (2, "Disfluent"),
            (1, "Incomprehensible"),
        ),
    ),
    "good-bad": Protocol(
        "Is each translation good or bad?",
        "A translation is good if you could use it as it is.",
        0,
        1,
        ((1, "Good"), (0, "Bad")),
    ),
    "ranking": Protocol(
        "Put the translations in order.",
        "Give 1 to the best, 2 to the next, and so on. Equally good ones may share a place.",
        1,
        None,
    ),
    "esa": Protocol(
        "Mark the errors in each translation, then score it from 0 to 100.",
        "An error is major if it changes or hides the meaning, and minor otherwise. "
        "If something is left out, mark the end of the translation.",
        0,
        100,
        ((100, "Perfect"), (66, "Most meaning kept"), (33, "Some meaning kept"), (0, "Nonsense")),
        marks_spans=True,
    ),
}
DEFAULT_PROTOCOL = "adequacy"

PASS_MARK = 0.4
"""The correlation with a professional's scores that qualifies a rater (Goto et al., 2014)."""

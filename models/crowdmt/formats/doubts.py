"""Noticing pairs that look swapped or misaligned, as they stream by. None is left out for it."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from operator import sub

from crowdmt.formats.languages import base_language
from crowdmt.formats.options import Doubt, ReadOptions
from crowdmt.formats.rows import PairRow

SWAPPED = "the languages look swapped"
SHIFTED = "the translations look shifted by a line or more"
UNEQUAL = "one side is far longer than the other"
COPIED = "the translation is a copy of the source"

# One of a project's languages is nearly always a widespread one. These words are frequent in
# theirs, and seldom words of another.
_COMMON_WORDS = {
    "en": "the and of that you with this was are have what they she it's for from not his your",
    "es": "el los las una que del por con está pero muy qué para es y su la en de",
    "fr": "le les des est une et que pas vous dans pour qui je du avec il la de",
    "pt": "não uma que os você com para em do da é ele ela um muito de",
    "de": "der die das und ist nicht ich sie ein eine mit zu den von auf für",
    "it": "il che non di è per una sono della gli con questo la",
    "id": "yang dan tidak ini itu dengan untuk dari saya akan adalah",
    "sw": "kwa katika kuwa hiyo lakini ambayo sana hii cha kutoka",
}
_LATIN = re.compile("[A-Za-z]")
_OTHER_SCRIPT = re.compile("[\u0370-\u1dff\u2d30-\u2d7f\u3040-\ud7ff]")
_SAMPLED_CHARACTERS = 20_000
_SAMPLED_ROWS = 200

_WINDOW = 40
_FEWEST_FOR_SHIFT = 12
_FEWEST_FOR_RATIO = 3
_SHIFTS = (1, -1, 2, -2, 3, -3)
# Added to lengths, so that short texts may differ by more.
_SLACK_CHARACTERS = 10
_UNEQUAL_RATIO = 3
_SHORTEST_COPY_WORDS = 5


class LanguageGuess:
    """Tells two languages apart by script or by common words, where either does it."""

    def __init__(self, source: str, target: str) -> None:
        source_is_latin, target_is_latin = _is_latin(source), _is_latin(target)
        self._by_script = {source_is_latin, target_is_latin} == {True, False}
        self._latin_side = 1 if target_is_latin else 0
        ours, theirs = (
            set(_COMMON_WORDS.get(base_language(code), "").split()) for code in (source, target)
        )
        self._source_words, self._target_words = ours - theirs, theirs - ours

    def is_swapped(self, source: str, target: str) -> bool:
        if self._by_script:
            other, latin = (source, target) if self._latin_side else (target, source)
            if _OTHER_SCRIPT.search(other):
                return False
            if _OTHER_SCRIPT.search(latin):
                return _LATIN.search(other) is not None
        source_lean = self._lean(source)
        if source_lean < 0:
            return False
        return source_lean - (target_lean := self._lean(target)) >= 3 and target_lean <= 0

    def are_swapped(self, pairs: Sequence[tuple[str, str]]) -> bool:
        """Many pairs together tell more than each alone, above all if they are short."""
        if self._by_script:
            return 2 * sum(self.is_swapped(*pair) for pair in pairs) > len(pairs)
        return sum(self._lean(source) - self._lean(target) for source, target in pairs) >= 3

    def _lean(self, text: str) -> int:
        """Above zero for the target language, below for the source."""
        words = text[:_SAMPLED_CHARACTERS].lower().split()
        return len(self._target_words.intersection(words)) - len(
            self._source_words.intersection(words)
        )


def watched(pairs: Iterable[tuple[int, PairRow]], options: ReadOptions) -> Iterator[PairRow]:
    """The pairs, given with their lines. What looks wrong goes into `options.doubts`."""
    source, target = options.source_language, options.target_language
    guess = LanguageGuess(source, target) if source and target else None
    lengths = _Lengths(options)
    for line, pair in pairs:
        if pair.source == pair.target:
            if len(pair.source.split()) >= _SHORTEST_COPY_WORDS:
                _doubt(options, COPIED).add(line)
        elif guess and guess.is_swapped(pair.source, pair.target):
            _doubt(options, SWAPPED).add(line)
        lengths.add(line, pair)
        yield pair
    lengths.judge()


def watched_files(
    rows: Iterator[tuple[str, ...]], options: ReadOptions
) -> Iterator[tuple[str, ...]]:
    """Rows of a source and its references. It notes if the first two files look swapped."""
    head = list(islice(rows, _SAMPLED_ROWS))
    source, target = options.source_language, options.target_language
    if (
        source
        and target
        and LanguageGuess(source, target).are_swapped([(r[0], r[1]) for r in head])
    ):
        options.notes.append(f"The files look swapped: give the {source} one first, then {target}.")
    yield from chain(head, rows)


class _Lengths:
    """A text and its translation have lengths in a steady ratio (Gale and Church, 1993)."""

    def __init__(self, options: ReadOptions) -> None:
        self._options = options
        self._lines: list[int] = []
        self._sources: list[float] = []
        self._targets: list[float] = []
        self._was_shifted = False

    def add(self, line: int, pair: PairRow) -> None:
        self._lines.append(line)
        self._sources.append(math.log(len(pair.source) + _SLACK_CHARACTERS))
        self._targets.append(math.log(len(pair.target) + _SLACK_CHARACTERS))
        if len(self._lines) == _WINDOW:
            self.judge()

    def judge(self) -> None:
        lines, ratios = self._lines, list(map(sub, self._sources, self._targets))
        is_shifted = len(lines) >= _FEWEST_FOR_SHIFT and self._fits_better_shifted(ratios)
        if is_shifted and self._was_shifted:
            _doubt(self._options, SHIFTED).count += len(lines)
        elif is_shifted:
            _doubt(self._options, SHIFTED).add(lines[0], len(lines))
        elif len(lines) >= _FEWEST_FOR_RATIO:
            usual, most = sorted(ratios)[len(ratios) // 2], math.log(_UNEQUAL_RATIO)
            for line, ratio in zip(lines, ratios, strict=True):
                if abs(ratio - usual) > most:
                    _doubt(self._options, UNEQUAL).add(line)
        self._lines, self._sources, self._targets, self._was_shifted = [], [], [], is_shifted

    def _fits_better_shifted(self, ratios: list[float]) -> bool:
        sources, targets = self._sources, self._targets
        misfit, by_chance = _variance(ratios), _variance(sources) + _variance(targets)
        if misfit <= by_chance / 2:
            return False
        # Fewer pairs can fit a shift better by luck.
        clearly = 2 if len(ratios) == _WINDOW else 3
        return any(
            _variance(list(map(sub, sources[max(shift, 0) :], targets[max(-shift, 0) :])))
            < min(misfit, by_chance) / clearly
            for shift in _SHIFTS
        )


def _variance(values: Sequence[float]) -> float:
    mean = sum(values) / len(values)
    return math.dist(values, [mean] * len(values)) ** 2 / len(values)


def _doubt(options: ReadOptions, reason: str) -> Doubt:
    return options.doubts.setdefault(reason, Doubt())


def _is_latin(code: str) -> bool | None:
    """None if the language's usual script is not known."""
    from babel.core import get_global

    likely = get_global("likely_subtags").get(base_language(code), "")
    script = re.search(r"[-_]([A-Za-z]{4})(?![A-Za-z])", f"{code} {likely}")
    return script[1].lower() == "latn" if script else None

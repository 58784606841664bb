"""Running text as sentences, and overlong sentences as pieces, in one pass over the tokens."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import regex

from crowdmt.text.tokens import Tokens, is_unspaced, join, tokenise

MAX_TOKENS = 100

_TERMINALS = r"\p{Sentence_Terminal}…\u037e\u0f0d"
_TERMINAL = regex.compile(rf"[{_TERMINALS}]+")
_NOWHERE_TO_CUT = regex.compile(rf"[\p{{L}}¿¡][^{_TERMINALS}\n]*+[{_TERMINALS}]++")
_CLOSER = regex.compile(r"""[\p{Pe}\p{Pf}\p{Pi}"']|</.*>""")
_CLAUSE_END = regex.compile(r"[\p{Terminal_Punctuation}–—]")
# Initials, dotted forms (U.S), titles without a vowel (Mrs, Dr) and some common ones with one.
_ABBREVIATION = regex.compile(
    r"\p{Lu}|\p{L}{1,2}(?:\.\p{L}{1,2})+|[B-DF-HJ-NP-TV-Z][b-df-hj-np-tv-xz]{1,3}"
    r"|Sra|Srta|Dra|Profa?|Uds?|Mme|Mlle|Gen|Gov|Sen|Rev|Capt|EE|vs|cf"
)
_BEFORE_A_NUMBER = regex.compile(r"\p{L}{1,3}")


class Sentences(NamedTuple):
    """Text as written: `gaps[i]` comes before `sentences[i]`, and one more gap ends the text."""

    sentences: list[str]
    gaps: list[str]


def ends_sentence(token: str) -> bool:
    """Whether a token is a full stop, question mark or the like, in any script."""
    return _TERMINAL.fullmatch(token) is not None


def is_abbreviation(token: str) -> bool:
    """Whether a full stop after this token, as written, probably does not end a sentence."""
    return _ABBREVIATION.fullmatch(token) is not None


def split_sentences(text: str, max_tokens: int | None = MAX_TOKENS) -> Sentences:
    """Cut at line ends and sentence ends, and within any sentence longer than `max_tokens`.

    >>> split_sentences("Dr. Wu left.  ¿Por qué?")
    Sentences(sentences=['Dr. Wu left.', '¿Por qué?'], gaps=['', '  ', ''])
    """
    if len(text) <= (max_tokens or len(text)) and _NOWHERE_TO_CUT.fullmatch(text):
        return Sentences([text], ["", ""])
    tokens, gaps = written = tokenise(text)
    cuts = [0]
    for end in _sentence_ends(written):
        while max_tokens is not None and end - cuts[-1] > max_tokens:
            cuts.append(_best_cut(written, cuts[-1], max_tokens))
        cuts.append(end)
    sentences = [
        join(Tokens(tokens[start:end], ["", *gaps[start + 1 : end], ""]))
        for start, end in pairwise(cuts)
    ]
    return Sentences(sentences, [gaps[cut] for cut in cuts])


def join_translations(source: Sentences, translations: Sequence[str]) -> str:
    """The translations in the source's layout, spaced as their own script is."""
    gaps = list(source.gaps)
    for index, (before, after) in enumerate(pairwise(translations), 1):
        if before and after and gaps[index] in ("", " "):
            gaps[index] = "" if is_unspaced(before[-1]) else " "
    return join(Tokens(list(translations), gaps))


def _sentence_ends(written: Tokens) -> Iterator[int]:
    tokens, gaps = written
    stop = None  # the terminal that only closing quotes and brackets have followed
    for index, token in enumerate(tokens):
        trails = (not gaps[index] and _CLOSER.fullmatch(token) is not None) or token == "»"
        is_terminal = not token.isalnum() and ends_sentence(token)
        if index and "\n" in gaps[index]:
            yield index
            stop = None
        elif stop is not None and not trails and not is_terminal:
            if _starts_sentence(written, stop, index):
                yield index
            stop = None
        if is_terminal:
            stop = index
    if tokens:
        yield len(tokens)


def _starts_sentence(written: Tokens, stop: int, index: int) -> bool:
    tokens, gaps = written
    if is_unspaced(tokens[stop]):
        # In Japanese a closing quote is usually followed by the rest of its sentence.
        return index == stop + 1 or bool(gaps[index])
    if not gaps[index] or tokens[index][0].islower():
        return False
    if tokens[stop] != "." or stop == 0 or gaps[stop]:
        return True
    before = tokens[stop - 1]
    numbers_a_list_item = before.isdigit() and (stop == 1 or "\n" in gaps[stop - 1])
    labels_a_number = tokens[index][0].isdigit() and _BEFORE_A_NUMBER.fullmatch(before)
    return not (numbers_a_list_item or labels_a_number or is_abbreviation(before))


def _best_cut(written: Tokens, start: int, max_tokens: int) -> int:
    """The last clause end in the second half of the piece; failing that, the last space."""

    def merit(cut: int) -> tuple[bool, bool, int]:
        ends_clause = _CLAUSE_END.fullmatch(written.tokens[cut - 1]) is not None
        return ends_clause, bool(written.gaps[cut]), cut

    return max(range(start + max_tokens // 2 + 1, start + max_tokens + 1), key=merit)

"""Telling running text from a list of segments, and cutting it into sentences."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice, pairwise

from crowdmt.formats.options import ReadOptions
from crowdmt.limits import MAX_TEXT_CHARACTERS
from crowdmt.text.sentences import ends_sentence, split_sentences
from crowdmt.text.tokens import is_unspaced

_HEAD_LINES = 300
# In a list, a line may hold an exchange or an exclamation too, but seldom more.
_PARAGRAPH_SENTENCES = 3
_PARAGRAPH_CHARACTERS = 150
_WRAP_WIDTHS = range(40, 133)


def segments(lines: Iterator[str], name: str, options: ReadOptions) -> Iterator[str]:
    """Each line exactly as it is, or each sentence if the first lines look like running text."""
    head = [] if options.split is False else list(islice(lines, _HEAD_LINES))
    width = _wrap_width(head)
    lines = chain(head, lines)
    if not (options.split or width or _has_paragraphs(head)):
        for line in lines:
            if line.strip():
                yield line
            else:
                options.skipped["empty line"] += 1
        return
    if options.split is None:
        options.notes.append(
            f"{name} was cut into sentences, as running text. To keep each line whole, "
            "give --no-split."
        )
    for paragraph in _unwrapped(lines, width) if width else lines:
        yield from _sentences(paragraph)


def _sentences(text: str) -> list[str]:
    return split_sentences(text, max_tokens=None).sentences


def _has_paragraphs(head: Sequence[str]) -> bool:
    """Whether most of the text is in lines of several sentences."""
    several = {line: n for line in head if (n := len(_sentences(line[:2000]))) > 1}
    return 3 * sum(map(len, several)) > 2 * sum(map(len, set(head))) and any(
        count >= _PARAGRAPH_SENTENCES or len(line) >= _PARAGRAPH_CHARACTERS
        for line, count in several.items()
    )


def _wrap_width(head: Sequence[str]) -> int:
    """The width at which sentences run on from line to line, as in e-mail; 0 if they do not."""
    lines = [line.rstrip() for line in head]
    lengths = sorted(len(line) for line in lines if line)
    width = lengths[len(lengths) * 9 // 10] if lengths else 0
    if width not in _WRAP_WIDTHS:
        return 0
    run_on = sum(
        _is_full(line, following, width)
        and not any(map(ends_sentence, line[-2:]))
        and not following.lstrip()[0].isupper()
        for line, following in pairwise(lines)
    )
    inner_ends = sum(len(_sentences(line)) > 1 for line in lines) if run_on > 1 else 0
    return width if 3 * run_on > len(lengths) and 8 * inner_ends > len(lengths) else 0


def _is_full(line: str, following: str, width: int) -> bool:
    """Whether the next line's first word would hardly have fitted on this one."""
    words = following.split(maxsplit=1)
    return bool(line and words) and len(line) + 1 + len(words[0]) > 0.85 * width


def _unwrapped(lines: Iterator[str], width: int) -> Iterator[str]:
    paragraph = ""
    for line, following in pairwise(chain(lines, [""])):
        paragraph += line.strip()
        if _is_full(line.rstrip(), following, width) and len(paragraph) < MAX_TEXT_CHARACTERS:
            paragraph += "" if is_unspaced(paragraph[-1]) else " "
        else:
            yield paragraph
            paragraph = ""

"""Text with inline markup, whatever the format: its plain words, and its segments.

A segment shows markup as numbered tags: `Press <1>Save</1> now<2/>`.
"""

import re
from collections import Counter, deque
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from itertools import count, groupby
from typing import Any, NamedTuple, Protocol

from crowdmt.formats.tags import TAG, is_closer, is_opener, repaired, split_at
from crowdmt.text.sentences import split_sentences
from crowdmt.text.tokens import is_unspaced

_DEEPEST_CUT = 8


class Role(Enum):
    OPEN = auto()
    CLOSE = auto()
    OBJECT = auto()  # a picture, a variable or a break, which keeps words apart
    MARK = auto()  # formatting whose other end is elsewhere


@dataclass(eq=False, slots=True)
class Code:
    role: Role
    native: Any
    """What the format needs in order to write it again."""
    key: Hashable = None
    """The same for the two ends of a pair."""


Piece = str | Code


def plain_text(pieces: Iterable[Piece]) -> str:
    """The words alone, with neither two run together nor a space doubled where a code was."""
    parts: list[str] = []
    after_code = after_object = False
    for piece in pieces:
        if isinstance(piece, Code):
            after_code, after_object = True, after_object or piece.role is Role.OBJECT
            continue
        last = parts[-1][-1] if parts else " "
        text = piece.lstrip(" ") if after_code and last.isspace() else piece
        if not text:
            continue
        if after_object and last == " " and parts and text[0] in ".,":
            parts[-1] = parts[-1][:-1]
        elif after_object and _would_run_together(last, text.lstrip("'\"(¿¡")[:1]):
            parts.append(" ")
        parts.append(text)
        after_code = after_object = False
    return "".join(parts).strip()


def _would_run_together(last: str, first: str) -> bool:
    ends_word = last.isalnum() or last in ".,:;!?)·•"
    return ends_word and first.isalnum() and not is_unspaced(last) and not is_unspaced(first)


class Tagged(NamedTuple):
    text: str
    plain: str
    tags: tuple[str, ...]


class _Gap(str):
    """What lies between two sentences."""


class Passage:
    """A run of text and codes, as segments to translate and a frame to put them back in.

    Markup and spaces around a segment belong to the frame, so nobody has to place them.
    """

    def __init__(self, pieces: Sequence[Piece], by_sentence: bool = False) -> None:
        self.segments: list[Tagged] = []
        self._frame: list[str | int] = []
        self._codes = _numbered(pieces)
        tag_of = {code: tag for tag, code in self._codes.items()}
        text = "".join(piece if isinstance(piece, str) else tag_of[piece] for piece in pieces)
        self._cut(text, _DEEPEST_CUT if by_sentence else 0)

    def filled(self, translations: Sequence[str | None]) -> list[Piece]:
        """The passage with every code once, well nested. None leaves a segment as it was."""
        pieces: list[Piece] = []
        last = ""
        for part in self._frame:
            if isinstance(part, int):
                source, text = self.segments[part], translations[part]
                last = text[-1:] if text else ""
                text = source.text if text is None else repaired(text, source.text, source.tags)
                own = set(source.tags)
                pieces += [self._codes[i] if i in own else i for i in split_at(text, own)]
            elif isinstance(part, _Gap) and last and part in ("", " "):
                pieces.append("" if is_unspaced(last) else " ")
            else:
                pieces += self._pieces(part)
        return pieces

    def _pieces(self, text: str) -> list[Piece]:
        return [self._codes.get(item, item) for item in split_at(text, self._codes)]

    def _cut(self, text: str, levels: int, is_sentence: bool = False) -> None:
        before, core, after = self._peeled(text)
        self._frame.append(before)
        parts = self._parts(core) if levels else [core]
        if len(parts) > 1:
            for part in parts:
                if isinstance(part, _Gap):
                    self._frame.append(part)
                else:
                    self._cut(part, levels - 1, is_sentence=True)
        else:
            plain = plain_text(self._pieces(core))
            if any(map(str.isalpha, plain)) if levels or is_sentence else plain:
                tags = tuple(tag for tag in TAG.findall(core) if tag in self._codes)
                self._frame.append(len(self.segments))
                self.segments.append(Tagged(core, plain, tags))
            else:
                self._frame.append(core)
        self._frame.append(after)

    def _peeled(self, text: str) -> tuple[str, str, str]:
        items = deque(split_at(text, self._codes))
        before: list[str] = []
        after: deque[str] = deque()

        def is_loose(item: str) -> bool:
            return item.isspace() or (item in self._codes and item.endswith("/>"))

        def are_pair(first: str, second: str) -> bool:
            return first in self._codes and second == "</" + first[1:]

        while items:
            if is_loose(items[0]):
                before.append(items.popleft())
            elif is_loose(items[-1]):
                after.appendleft(items.pop())
            elif are_pair(items[0], items[-1]):
                before.append(items.popleft())
                after.appendleft(items.pop())
            elif len(items) > 1 and are_pair(items[0], items[1]):
                before += [items.popleft(), items.popleft()]
            elif len(items) > 1 and are_pair(items[-2], items[-1]):
                after.extendleft([items.pop(), items.pop()])
            else:
                break
        rest = "".join(items)
        start, end = len(rest) - len(rest.lstrip()), len(rest.rstrip())
        return "".join(before) + rest[:start], rest[start:end], rest[end:] + "".join(after)

    def _parts(self, text: str) -> list[str]:
        """Sentences, never cut inside a pair; or, as in a menu, elements with no words between."""
        runs = [
            (inside, [item for item, _ in run])
            for inside, run in groupby(self._insides(text), key=lambda pair: pair[1])
        ]
        between = "".join(item for inside, items in runs if not inside for item in items)
        spaced = all(items[0] not in self._codes for inside, items in runs if not inside)
        if len(runs) > 1 and spaced and not any(map(str.isalpha, between)):
            return ["".join(items) for _, items in runs]
        sentences, gaps = split_sentences(text, max_tokens=None)
        parts: list[str] = []
        pending: list[str] = []
        depth = 0
        for gap, sentence in zip(gaps, sentences, strict=False):
            if pending and not depth:
                parts += ["".join(pending), _Gap(gap)]
                pending = [sentence]
            else:
                pending += [gap, sentence]
            depth += sum(map(self._step, TAG.findall(sentence)))
        return [*parts, "".join(pending) + gaps[-1]]

    def _insides(self, text: str) -> Iterator[tuple[str, bool]]:
        depth = 0
        for item in split_at(text, self._codes):
            step = self._step(item)
            depth += step
            yield item, bool(depth or step)

    def _step(self, item: str) -> int:
        return is_opener(item) - is_closer(item) if item in self._codes else 0


def _numbered(pieces: Sequence[Piece]) -> dict[str, Code]:
    """A tag for each code. Ends without a well-nested partner stand alone."""
    codes = [piece for piece in pieces if isinstance(piece, Code)]
    closers: dict[Code, Code] = {}
    opened: list[Code] = []
    waiting: Counter[Hashable] = Counter()
    for code in codes:
        if code.role is Role.OPEN:
            opened.append(code)
            waiting[code.key] += 1
        elif code.role is Role.CLOSE and waiting[code.key]:
            while (opener := opened.pop()).key != code.key:
                waiting[opener.key] -= 1
            waiting[code.key] -= 1
            closers[opener] = code
    # Text that looks like a tag stays text, since its number is never given out.
    text = "".join(piece for piece in pieces if isinstance(piece, str))
    taken = set(re.findall(r"</?(\d+)/?>", text))
    numbers = (number for number in map(str, count(1)) if number not in taken)
    paired = set(closers.values())
    tags = {}
    for code, number in zip((c for c in codes if c not in paired), numbers, strict=False):
        if code in closers:
            tags[f"<{number}>"], tags[f"</{number}>"] = code, closers[code]
        else:
            tags[f"<{number}/>"] = code
    return tags


class Slot(NamedTuple):
    """A place in a document that takes a translation."""

    passage: Passage
    line: int
    existing: str = ""
    status: str | None = None


class Fill(NamedTuple):
    pieces: list[Piece]
    machine: bool


class Form(Protocol):
    """A document of one format, taken apart."""

    slots: list[Slot]

    def write(self, fills: Sequence[Fill | None]) -> bytes:
        """The document, with a fill for each slot; None leaves one as it was."""

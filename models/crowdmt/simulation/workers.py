"""Simulated workers, who spoil a reference translation as much as their skill dictates.

An answer depends only on the seed, the worker and the sentence, never on what was asked before.
"""

from dataclasses import dataclass
from random import Random
from typing import NamedTuple

from crowdmt.errors import InputError
from crowdmt.text.tokens import Tokens, join, normalise, tokenise

HONEST = "honest"
GAMERS = (
    "pastes-machine",
    "copies-source",
    "wrong-script",
    "drops-content",
    "repeats-text",
    "too-fast",
    "pastes-in-group",
)

# The share of words that the best and the worst worker get wrong in a sentence of usual difficulty.
_LEAST_ERROR, _MOST_ERROR = 0.02, 0.45
_MACHINE_ERROR = 0.35
_TYPED_CHARACTERS_PER_SECOND = (1.0, 4.0)
_READING_SECONDS = 4.0
_STOCK_ANSWERS = ("I do not know this one.", "good translation", "The text is about the news.")
_CYRILLIC_A, _GREEK_ALPHA, _LETTERS = 0x430, 0x3B1, 17


class Answer(NamedTuple):
    worker: str
    text: str
    seconds: float


def machine_output(source: str, reference: str, service: str = "public") -> str:
    """What a simulated MT service gives to everyone who asks it."""
    return _spoil(source, reference, _MACHINE_ERROR, Random(f"{service}\n{source}"))


@dataclass(frozen=True)
class SimulatedWorker:
    name: str
    skill: float
    kind: str = HONEST
    seed: int = 0

    def answer(self, source: str, reference: str, machine: str | None = None) -> Answer:
        """Translate `source`. Those who paste use `machine`, or else a simulated service."""
        random = Random(f"{self.seed}\n{self.name}\n{source}")
        difficulty = Random(source).uniform(0.3, 1.7)
        error = _MOST_ERROR + self.skill * (_LEAST_ERROR - _MOST_ERROR)
        text = _spoil(source, reference, error * difficulty, random)
        seconds = _READING_SECONDS + len(text) / random.uniform(*_TYPED_CHARACTERS_PER_SECOND)
        match self.kind:
            case "pastes-machine":
                text = machine or machine_output(source, reference)
            case "pastes-in-group":
                text = machine or machine_output(source, reference, "unknown to the lead")
            case "copies-source":
                text = source
            case "wrong-script":
                text = _in_another_script(text)
            case "drops-content":
                tokens, gaps = tokenise(text)
                kept = max(1, int(len(tokens) * random.uniform(0.25, 0.5)))
                text = join(Tokens(tokens[:kept], gaps[:kept]))
            case "repeats-text":
                text = Random(self.name).choice(_STOCK_ANSWERS)
            case "too-fast":
                seconds = random.uniform(0.3, 1.0) + len(text) / 100
        return Answer(self.name, text, seconds)


class SimulatedCrowd:
    """`size` workers of evenly spread skill, of whom the share `gamers` cheat, kind by kind."""

    def __init__(self, size: int = 20, seed: int = 0, gamers: float = 0.0) -> None:
        if size < 1 or not 0 <= gamers <= 1:
            raise InputError("A simulated crowd needs a worker, and a share of gamers from 0 to 1.")
        random = Random(seed)
        # Most of a real crowd is competent, with a tail of poor workers.
        skills = [((rank + 0.5) / size) ** 0.5 for rank in range(size)]
        random.shuffle(skills)
        cheating = round(size * gamers)
        kinds = [HONEST] * (size - cheating) + [GAMERS[-1 - _turn(n)] for n in range(cheating)]
        self._seed = seed
        self.workers = [
            SimulatedWorker(f"simulated-{number:02}", skill, kind, seed)
            for number, (skill, kind) in enumerate(zip(skills, kinds, strict=True), 1)
        ]

    def answers(self, source: str, reference: str, count: int = 3) -> list[Answer]:
        """The answers of `count` different workers, or of all if there are fewer."""
        random = Random(f"{self._seed}\n{source}")
        asked = random.sample(self.workers, min(count, len(self.workers)))
        return [worker.answer(source, reference) for worker in asked]


def _turn(gamer: int) -> int:
    """Kinds take turns from the last, which gets two: nobody is a group alone."""
    return max(0, gamer % (len(GAMERS) + 1) - 1)


def _spoil(source: str, reference: str, error: float, random: Random) -> str:
    tokens, gaps = tokenise(reference)
    for index, token in enumerate(tokens):
        if not token[:1].isalpha() or random.random() >= error:
            continue
        mistake = random.choice(("drop", "misspell", "leave untranslated", "confuse", "swap"))
        if mistake == "drop":
            tokens[index] = ""
        elif mistake == "misspell":
            cut = random.randrange(len(token))
            tokens[index] = token[:cut] + random.choice(token) + token[cut:]
        elif mistake == "leave untranslated":
            tokens[index] = random.choice(tokenise(source).tokens or [token])
        elif mistake == "confuse":
            tokens[index] = random.choice(tokens).lower()
        else:
            before = max(0, index - 1)
            tokens[before], tokens[index] = token, tokens[before]
    return normalise(join(Tokens(tokens, gaps))) or reference


def _in_another_script(text: str) -> str:
    is_cyrillic = any("а" <= letter <= "я" for letter in text)
    first = _GREEK_ALPHA if is_cyrillic else _CYRILLIC_A
    return "".join(chr(first + ord(each) % _LETTERS) if each.isalpha() else each for each in text)

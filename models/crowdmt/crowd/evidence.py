"""Puts a worker's record into words and figures that a lead can read."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from crowdmt.crowd.gamers import JUDGED_ON, habit_window
from crowdmt.crowd.records import GROUP, NONE, WORKER
from crowdmt.crowd.reliability import WINDOW, age, estimate, post
from crowdmt.crowd.reports import Evidence, Example
from crowdmt.crowd.store import Store

# In the order of the flags' bits.
SIGNS = {
    "copies-source": "are copies of the source",
    "wrong-script": "are not in the script that the other workers write",
    "drops-content": "are much too short for their sentence",
    "repeats-text": "repeat a text that the worker gave for another sentence",
    "too-fast": "came faster than anyone can type",
    "unrelated": "have almost nothing in common with gold or with trusted workers' answers",
    "pastes-machine": "equal a machine translation that gold or other workers do not bear out",
    "pastes-in-group": "equal another worker's, though gold or other workers do not bear them out",
}
_EXAMPLES = 3
_HISTORY_POINTS = 50


def flag_names(bits: int) -> tuple[str, ...]:
    return tuple(name for flag, name in enumerate(SIGNS) if bits >> flag & 1) if bits else ()


def answers_by(store: Store, worker: int) -> Iterator[int]:
    """Newest first."""
    before = store.book.answers["before_by_worker"]
    answer = int(store.book.workers[worker]["last_answer"])
    while answer != NONE:
        yield answer
        answer = int(before[answer])


def gather_evidence(store: Store, number: int) -> list[Evidence]:
    book = store.book
    worker = book.workers[number]
    found = []
    for flag, (name, sign) in enumerate(SIGNS.items()):
        if not worker["suspicions"] >> flag & 1:
            continue
        latest = list(islice(answers_by(store, number), habit_window(worker, flag) or WINDOW))
        marks = book.answers["marks"][latest]
        marked = [answer for answer, bits in zip(latest, marks, strict=True) if bits >> flag & 1]
        judged = np.count_nonzero(marks >> JUDGED_ON[flag] & 1)
        summary = f"{len(marked)} of the last {judged} answers that could be checked {sign}."
        if flag == GROUP:
            summary += f" They keep matching those of {store.worker_names[worker['partner']]}."
        examples = tuple(_example(store, answer) for answer in marked[:_EXAMPLES])
        found.append(Evidence(name, summary, examples, bool(worker["overruled"] >> flag & 1)))
    return found


def quality_history(store: Store, number: int) -> list[tuple[int, float]]:
    """The worker's quality after so many answers, each answer judged by all that is known now."""
    answers = list(answers_by(store, number))[::-1]
    step = -(-len(answers) // _HISTORY_POINTS)
    worker = np.zeros(1, WORKER)[0]
    points = []
    for given, answer in enumerate(answers, 1):
        age(worker)
        post(worker, store.book.answers[answer], 1)
        if (len(answers) - given) % step == 0:
            estimate(worker)
            points.append((given, float(worker["quality"])))
    return points


def _example(store: Store, number: int) -> Example:
    answer = store.book.answers[number]
    sentence = store.book.sentences[answer["sentence"]]
    name, source = store.text(sentence["name"]), store.text(sentence["source"])
    return Example(number - 1, name, source, store.text(answer["text"]))

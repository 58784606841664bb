"""Puts a worker's record into words and figures that a lead can read."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from crowdmt.arrays.columns import Record
from crowdmt.crowd.agreement import usual
from crowdmt.crowd.gamers import JUDGED_ON, habit_window
from crowdmt.crowd.methods import PUBLISHED, check_method
from crowdmt.crowd.records import GROUP, NONE, USUAL_AGREEMENT, WORKER
from crowdmt.crowd.reliability import NOISE, PRIOR_WEIGHT, WINDOW, age, estimate, post
from crowdmt.crowd.reports import Evidence, Example, WorkerReport
from crowdmt.crowd.store import Store
from crowdmt.crowd.vote import rel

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
_FLAGGED_RELIABILITY = 0.25
_NEWCOMER_UNCERTAINTY = NOISE / PRIOR_WEIGHT**0.5
_EXAMPLES = 3
_HISTORY_POINTS = 50


def report(store: Store, name: str, scale: float | None) -> WorkerReport:
    """Given a `rel_scale`, reliability is the published rel(w)."""
    worker = store.book.workers[store.worker(name)]
    bits, golden = open_flags(worker), int(worker["gold_answers"])
    flags = tuple(flag for bit, flag in enumerate(SIGNS) if bits >> bit & 1) if bits else ()
    if scale is None:
        reliability = _reliability(store, worker) * (_FLAGGED_RELIABILITY if flags else 1.0)
    else:
        reliability = rel(worker) / scale
    return WorkerReport(
        worker=name,
        answers=int(worker["answers"]),
        reliability=reliability,
        status="blocked" if worker["blocked"] else "flagged" if flags else "active",
        uncertainty=uncertainty(worker),
        flags=flags,
        compared=int(worker["compared"]),
        gold_answers=golden,
        gold_score=float(worker["gold_score"]) / golden if golden else None,
        approved=int(worker["approved"]),
        rejected=int(worker["rejected"]),
    )


def rel_scale(store: Store, method: str) -> float | None:
    """An answer can match several, so rel(w) is divided by the highest if that tops 1."""
    check_method(method)
    if method not in PUBLISHED:
        return None
    workers = store.book.workers
    return float(np.max(workers["matches"] / np.maximum(1, workers["counted"]), initial=1.0))


def open_flags(worker: Record) -> int:
    """A bit for each suspicion that the lead has not overruled."""
    return int(worker["suspicions"]) & ~int(worker["overruled"])


def uncertainty(worker: Record) -> float:
    return float(worker["uncertainty"]) or _NEWCOMER_UNCERTAINTY


def _reliability(store: Store, worker: Record) -> float:
    return min(1.0, max(0.0, usual(store.book.norms, USUAL_AGREEMENT) + float(worker["quality"])))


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


def reliability_history(store: Store, number: int) -> list[tuple[int, float]]:
    """The worker's reliability after so many answers, each judged by all that is known now."""
    answers = list(answers_by(store, number))[::-1]
    step = -(-len(answers) // _HISTORY_POINTS)
    worker = np.zeros(1, WORKER)[0]
    points = []
    for given, answer in enumerate(answers, 1):
        age(worker)
        post(worker, store.book.answers[answer], 1)
        if (len(answers) - given) % step == 0:
            estimate(worker)
            points.append((given, _reliability(store, worker)))
    return points


def _example(store: Store, number: int) -> Example:
    answer = store.book.answers[number]
    sentence = store.book.sentences[answer["sentence"]]
    name, source = store.text(sentence["name"]), store.text(sentence["source"])
    return Example(number - 1, name, source, store.text(answer["text"]))

"""The published ways to pick (Ambati, Vogel and Carbonell, 2010), which know only exact matches."""

from crowdmt.arrays.columns import Array, Record
from crowdmt.arrays.kernel import kernel
from crowdmt.arrays.table import combine
from crowdmt.crowd.methods import MAJORITY, PUBLISHED, VOTE
from crowdmt.crowd.records import NONE

_VOTE, _MAJORITY = PUBLISHED.index(VOTE), PUBLISHED.index(MAJORITY)


@kernel
def rel(worker: Record) -> float:
    """rel(w): matches with other workers' translations, over the translations by w."""
    return float(worker.matches / max(1, worker.counted))


@kernel
def vote(
    answers: Array, workers: Array, sentences: Array, number: int, method: int
) -> tuple[int, float]:
    """The winner by `PUBLISHED[method]`, and the share of the answers that equal it."""
    sentence = sentences[number]
    winner, best = NONE, (-1.0, 0.0, 0)
    for seat in range(sentence.seated):
        candidate = sentence.seats[seat] + 0
        answer = answers[candidate]
        if method == _VOTE:
            rank = (float(answer.matches), rel(workers[answer.worker]), -candidate)
        elif method == _MAJORITY:
            rank = (float(answer.matches), 0.0, -candidate)
        else:
            rank = (0.0, 0.0, combine(combine(0, number), answer.worker + 0))
        if rank > best:
            winner, best = candidate, rank
    return winner, (answers[winner].matches + 1) / max(1, sentence.seated)

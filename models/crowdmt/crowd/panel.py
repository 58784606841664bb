"""Exact-match voting and rel(w) (Ambati, Vogel and Carbonell, 2010), as running state."""

from collections import Counter
from typing import Self

from crowdmt.crowd.methods import DEFAULT_METHOD
from crowdmt.crowd.reports import Choice, WorkerReport
from crowdmt.state import State
from crowdmt.text.tokens import normalise


class Panel:
    def __init__(self) -> None:
        self._answers: list[list[str] | None] = []
        self._sentences: dict[str, dict[int, tuple[str, str]]] = {}
        self._given: Counter[str] = Counter()
        self._counted: Counter[str] = Counter()
        self._matches: Counter[str] = Counter()

    def learn(self, sentence: str, source: str, worker: str, text: str) -> int:
        answer = len(self._answers)
        self._answers.append([sentence, worker, text])
        self._tally(sentence, -1)
        self._sentences.setdefault(sentence, {})[answer] = (worker, text)
        self._given[worker] += 1
        self._tally(sentence, 1)
        return answer

    def forget(self, answer: int) -> None:
        if row := self._answers[answer]:
            self._tally(row[0], -1)
            del self._sentences[row[0]][answer]
            self._given[row[1]] -= 1
            self._answers[answer] = None
            self._tally(row[0], 1)

    def best(self, sentence: str, method: str = DEFAULT_METHOD) -> Choice | None:
        texts = self._standing(sentence)
        if not texts:
            return None
        votes = Counter(map(normalise, texts.values()))
        worker = max(texts, key=lambda name: (votes[normalise(texts[name])], self._rel(name)))
        return Choice(texts[worker], worker, votes[normalise(texts[worker])] / len(texts))

    def answer_count(self, sentence: str) -> int:
        return len(self._standing(sentence))

    def workers(self, method: str = DEFAULT_METHOD) -> list[WorkerReport]:
        return [self.worker(name) for name in sorted(self._given, key=self._rel, reverse=True)]

    def worker(self, name: str) -> WorkerReport:
        return WorkerReport(name, self._given[name], min(1.0, self._rel(name)), "active")

    def refresh(self) -> None:
        """Exact matches gain nothing from a second pass."""

    def state(self) -> State:
        return {"answers": list(self._answers)}

    @classmethod
    def from_state(cls, state: State) -> Self:
        panel = cls()
        for row in state["answers"]:
            if row:
                panel.learn(row[0], "", row[1], row[2])
            else:
                panel._answers.append(None)
        return panel

    def _standing(self, sentence: str) -> dict[str, str]:
        return dict(self._sentences.get(sentence, {}).values())

    def _rel(self, worker: str) -> float:
        return self._matches[worker] / max(1, self._counted[worker])

    def _tally(self, sentence: str, sign: int) -> None:
        texts = self._standing(sentence)
        votes = Counter(map(normalise, texts.values()))
        for worker, text in texts.items():
            self._counted[worker] += sign
            self._matches[worker] += sign * (votes[normalise(text)] - 1)

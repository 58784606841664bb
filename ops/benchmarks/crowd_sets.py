"""The public crowd sets, and how the crowd benchmark replays and scores them."""

import csv
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from statistics import mean
from zlib import crc32

from sacrebleu.metrics import BLEU, CHRF

from crowdmt.crowd.methods import DEFAULT_METHOD
from crowdmt.crowd.panel import Panel
from crowdmt.evaluation.metrics import resample

REFRESH_GROWTH = 1.25


def half_of(sentence: str) -> int:
    """0 for the tuning half, and 1 for the held-out half."""
    return crc32(sentence.encode()) % 2


@dataclass
class CrowdSet:
    name: str
    sources: dict[str, str]
    answers: dict[str, list[tuple[str, str]]]
    references: dict[str, list[str]]

    @classmethod
    def read(cls, folder: Path) -> "CrowdSet":
        read = cls(folder.name, {}, defaultdict(list), defaultdict(list))
        with (folder / "submissions.csv").open(encoding="utf-8", newline="") as file:
            for row in csv.DictReader(file):
                read.sources[row["sentence_id"]] = row["source"]
                read.answers[row["sentence_id"]].append((row["worker"], row["translation"]))
        with (folder / "references.csv").open(encoding="utf-8", newline="") as file:
            for row in csv.DictReader(file):
                read.references[row["sentence_id"]].append(row["reference"])
        return read

    def panel(self) -> Panel:
        panel = Panel()
        for sentence, answers in self.answers.items():
            for worker, text in answers:
                panel.learn(sentence, self.sources[sentence], worker, text)
        panel.refresh()
        return panel

    def picks(self, panel: Panel, method: str = DEFAULT_METHOD) -> dict[str, str]:
        return {sentence: panel.best(sentence, method).text for sentence in self.answers}

    def bleu(self, picks: dict[str, str]) -> str:
        """Case-sensitive BLEU: all (tuning half / held-out half)."""
        scores = []
        for halves in ((0, 1), (0,), (1,)):
            part = [name for name in picks if half_of(name) in halves]
            references = list(zip(*(self.references[name] for name in part), strict=True))
            score = BLEU(force=True).corpus_score([picks[name] for name in part], references)
            scores.append(score.score)
        return "{:.1f} ({:.1f} / {:.1f})".format(*scores)

    def resampled_bleu(self, seed: int) -> list[float]:
        """Of the picks for the held-out half's sentences, drawn with replacement."""
        picks = {name: text for name, text in self.picks(self.panel()).items() if half_of(name)}
        references = list(zip(*(self.references[name] for name in picks), strict=True))
        return resample(BLEU(force=True), list(picks.values()), references, seed)

    def real_quality(self, relative: bool = True) -> dict[str, float]:
        """Each worker's mean chrF against the references, less each sentence's mean if relative."""
        scores, chrf = defaultdict(list), CHRF()
        for sentence, answers in self.answers.items():
            own = [chrf.sentence_score(t, self.references[sentence]).score for _, t in answers]
            for (worker, _), score in zip(answers, own, strict=True):
                scores[worker].append(score - relative * mean(own))
        return {worker: mean(own) for worker, own in scores.items()}


class Stream:
    """A panel that is refreshed as it grows, as the aggregator's is."""

    def __init__(self) -> None:
        self.panel, self._due = Panel(), 20.0

    def learn(self, *answer) -> None:
        if self.panel.learn(*answer) >= self._due:
            self.panel.refresh()
            self._due *= REFRESH_GROWTH

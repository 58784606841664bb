"""Keeps a translator in step with the journal. It decides nothing, so any number can run."""

import numpy as np

from crowdmt.arrays.columns import Ragged
from crowdmt.mt.alignment.links import parse_links
from crowdmt.mt.translator import Translator
from crowdmt.state import State
from crowdmt.text import tokens
from crowdmt_streams.agents.base import Agent
from crowdmt_streams.agents.corrections import Corrections
from crowdmt_streams.agents.gathering import Gatherer
from crowdmt_streams.agents.pairs import Brought, PairBook, texts_of, withdrawn_by
from crowdmt_streams.agents.terms import TermLog
from crowdmt_streams.events.base import Entry
from crowdmt_streams.events.project import ImportCommitted, ProjectCreated, Undone
from crowdmt_streams.events.translation import (
    Aligned,
    AlignmentCorrected,
    TargetText,
    TermRemoved,
    Terms,
    TermSet,
)
from crowdmt_streams.events.tuning import Checkpoint, WeightsSet


class TranslatorAgent(Agent):
    def __init__(self, project: ProjectCreated) -> None:
        self.translator = Translator(project.source_language, project.target_language)
        self.book = PairBook()
        self._gatherer = Gatherer[Brought]()
        self.corrections = Corrections()
        self._terms = TermLog()
        # For each corrected pair, the learner's latest links, which an undo brings back.
        self._overridden: dict[int, list[int]] = {}
        self._weights: dict[int, dict[str, float]] = {}

    def apply(self, entry: Entry) -> None:
        match (entry.undoes or entry).event:
            case Aligned(tokeniser=tokens.VERSION) as aligned:
                self._align(aligned)
            case AlignmentCorrected():
                self._correct(entry)
            case TermSet() | TermRemoved() | Terms():
                self.translator.glossary = self._terms.apply(entry, self.translator.glossary)
            case TargetText(rows=lines) if entry.undoes:
                self.translator.forget_target_text(lines)
            case TargetText(rows=lines):
                self.translator.learn_target_text(lines)
            case WeightsSet(weights=weights) | Checkpoint(weights=dict() as weights):
                self._weigh(entry, weights)
            case _:
                brought, _, removed = self.book.apply(entry)
                if len(removed):
                    self.translator.remove(removed)
                if parts := self._gatherer.take(entry, brought):
                    self.translator.add(*texts_of(parts), parts[0].origin)

    def apply_early(self, entry: Entry) -> bool:
        event = entry.event
        if isinstance(event, Aligned) and not self.book.rows.knows(event.pairs):
            return True  # They come with the pairs that they align.
        if isinstance(event, Undone | ImportCommitted | AlignmentCorrected):
            return False
        if stands_alone := self.book.rows.knows(withdrawn_by(event)):
            self.apply(entry)
        return stands_alone

    def _align(self, aligned: Aligned) -> None:
        pairs, links = self.book.rows.numbers(aligned.pairs), parse_links(aligned.links)
        # These links may have been worked out before a correction, and stored after it.
        corrected = [row for row, pair in enumerate(pairs.tolist()) if pair in self._overridden]
        if corrected:
            self._overridden |= {int(pairs[row]): links.row(row).tolist() for row in corrected}
            others = np.delete(np.arange(len(pairs)), corrected)
            pairs, links = pairs[others], links.take(others)
        self.translator.set_links(pairs, links)

    def _correct(self, entry: Entry) -> None:
        if not (change := self.corrections.apply(entry, self.book)):
            return
        pair, links = change
        present = [index for link in self.translator.pair(pair).links for index in link]
        self._overridden.setdefault(pair, present)
        if links is None:
            links = self._overridden.pop(pair)
        self.translator.set_links([pair], Ragged.from_rows([links]))

    def _weigh(self, entry: Entry, weights: dict[str, float]) -> None:
        if entry.undoes:
            self._weights.pop(entry.undoes.position, None)
        else:
            self._weights[entry.position] = weights
        self.translator.weights = next(reversed(self._weights.values()), {})

    def state(self) -> State:
        return {
            "translator": self.translator.state(),
            "book": self.book.state(),
            "corrections": self.corrections.state(),
            "terms": self._terms.state(),
            "overridden": list(self._overridden.items()),
            "weights": list(self._weights.items()),
        }

    def restore(self, state: State) -> None:
        self.translator = Translator.from_state(state["translator"])
        self.book = PairBook.from_state(state["book"])
        self.corrections = Corrections.from_state(state["corrections"])
        self._terms = TermLog.from_state(state["terms"])
        self._overridden = dict(state["overridden"])
        self._weights = dict(state["weights"])

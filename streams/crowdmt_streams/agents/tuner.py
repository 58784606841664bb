"""Holds the dev and test pairs, and tunes and tests the translator as the project grows."""

import msgspec

from crowdmt.state import State
from crowdmt_streams.agents.base import Agent
from crowdmt_streams.events.base import Decision, Entry
from crowdmt_streams.events.crowd import HeldOutPicks
from crowdmt_streams.events.project import ImportCommitted, ProjectCreated, Undone
from crowdmt_streams.events.translation import Aligned
from crowdmt_streams.events.tuning import (
    USES,
    Checkpoint,
    HeldPairs,
    HeldRow,
    TuningRequested,
    Use,
)
from crowdmt_streams.topology import AGGREGATOR, TRANSLATOR, Topic

GROWTH = 1.5
"""A checkpoint falls due when the learned pairs, or a held set, have changed by this factor."""
FEWEST_PAIRS = 10
"""Growth is counted from here, so that the first few pairs do not bring a checkpoint each."""


class Books(msgspec.Struct):
    held: dict[Use, dict[str, HeldRow]] = msgspec.field(
        default_factory=lambda: {use: {} for use in USES}
    )
    """By row id, or by sentence id for those that the crowd translated."""
    importing: Use = "dev"
    pairs: int = 0
    checked_at: dict[str, int] = {}
    """The number of pairs, and the size of each held set, when it last made a checkpoint due."""
    unanswered: dict[Topic, int] = {}
    check_due: int = 0
    """The position of the last input that made a checkpoint due."""
    trial_due: int = 0
    """The same for a trial of new weights, which a change in the test set does not call for."""


class Tuner(Agent):
    """Without held pairs it keeps one number, and never loads a model."""

    def __init__(self, _: ProjectCreated) -> None:
        self._books = Books()

    def held(self, use: Use) -> dict[str, HeldRow]:
        return self._books.held[use]

    def apply(self, entry: Entry) -> None:
        books = self._books
        match entry.event:
            case Aligned(learned=int() as pairs):
                books.pairs = pairs
                if self._has_moved("pairs", pairs):
                    self._call_for_checkpoint(entry, trial=True)
            case HeldPairs(rows=rows):
                for number, row in enumerate(rows):
                    self.held(row.use)[f"{entry.position}.{number}"] = row
                    books.importing = row.use
            case ImportCommitted():
                self._call_for_checkpoint(entry, trial=books.importing == "dev")
            case Undone(row=only) if entry.undoes and isinstance(entry.undoes.event, HeldPairs):
                for number, row in enumerate(entry.undoes.event.rows):
                    if only in (None, number):
                        self.held(row.use).pop(f"{entry.undoes.position}.{number}", None)
                self._call_for_checkpoint(entry, trial=False)
            case HeldOutPicks() as picks:
                self._hold_picks(entry, picks)
            case TuningRequested():
                self._call_for_checkpoint(entry, trial=True)
            case Checkpoint(answers=position):
                waiting = books.unanswered if books.check_due > position else {}
                books.unanswered = {topic: max(due, position + 1) for topic, due in waiting.items()}
                books.trial_due = books.trial_due if books.trial_due > position else 0

    def _hold_picks(self, entry: Entry, picks: HeldOutPicks) -> None:
        for pick in picks.rows:
            held, key = self.held(pick.part), f"crowd/{pick.sentence_id}"
            if pick.translation is None:
                held.pop(key, None)
            else:
                held[key] = HeldRow(pick.part, pick.source, [pick.translation])
        for use in USES:
            if self._has_moved(use, len(self.held(use))):
                self._call_for_checkpoint(entry, trial=use == "dev")

    def _has_moved(self, name: str, size: int) -> bool:
        """Whether a size has grown or shrunk enough for a checkpoint. If so, count on from it."""
        before = self._books.checked_at.get(name, 0)
        if max(size, before) < max(FEWEST_PAIRS, GROWTH * min(size, before)):
            return False
        self._books.checked_at[name] = size
        return True

    def _call_for_checkpoint(self, entry: Entry, *, trial: bool) -> None:
        books = self._books
        if books.pairs and (self.held("test") or (trial and self.held("dev"))):
            books.unanswered.setdefault(entry.event.filed_under(), entry.position)
            books.check_due = entry.position
            books.trial_due = entry.position if trial else books.trial_due

    def decide(self) -> list[Decision]:
        from crowdmt_streams.agents.trials import measure, try_new_weights

        books = self._books
        translator = self.consult(TRANSLATOR).translator
        spent = self.consult(AGGREGATOR).books.ledger.spent
        checkpoint = Checkpoint(len(translator), spent, answers=books.check_due)
        if books.trial_due:
            dev = list(self.held("dev").values())
            checkpoint.trial = try_new_weights(translator, dev, seed=books.check_due)
            if checkpoint.trial and checkpoint.trial.kept:
                checkpoint.weights = translator.weights
        checkpoint.quality = measure(translator, list(self.held("test").values()))
        return [checkpoint]

    def unanswered(self) -> dict[Topic, int]:
        return dict(self._books.unanswered)

    def backlog(self) -> int:
        return int(bool(self._books.unanswered))

    def counts(self) -> dict[str, int]:
        return {f"{use}_pairs": len(rows) for use, rows in self._books.held.items() if rows}

    def state(self) -> State:
        return {"books": msgspec.msgpack.encode(self._books)}

    def restore(self, state: State) -> None:
        self._books = msgspec.msgpack.decode(state["books"], type=Books)

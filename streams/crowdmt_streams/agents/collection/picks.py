"""What the models should hold for each sentence, and the decisions that bring them to it.

A pick is worked out as each answer is applied, so it never depends on how many entries arrive at
once. It then waits here as a wish until a round has announced it.
"""

from collections.abc import Iterator

import msgspec

from crowdmt.crowd.methods import ALL, PUBLISHED
from crowdmt.crowd.panel import Panel
from crowdmt.crowd.reports import Choice
from crowdmt_streams.agents.collection.sentences import Part, Sentence, Sentences
from crowdmt_streams.events.base import Decision, Entry, RowId
from crowdmt_streams.events.crowd import (
    Alternative,
    Alternatives,
    HeldOutPick,
    HeldOutPicks,
    Translation,
    Translations,
    Withdrawal,
    Withdrawals,
)
from crowdmt_streams.events.wire import pack

CLEAR_LEAD = 1.1
"""With no new evidence on its sentence, a pick yields only to one of this many times its weight."""


class Outcome(msgspec.Struct, array_like=True, gc=False):
    text: str | None = None
    by_lead: bool = False
    others: tuple[str, ...] = ()
    """The alternatives to learn, sorted, with a copy for each unit of weight."""
    held_out: tuple[Part, str] | None = None


class Wish(msgspec.Struct, array_like=True, gc=False):
    outcome: Outcome
    worker: str
    confidence: float
    due: int
    """The position of the input that made it."""


class Told(msgspec.Struct, array_like=True, gc=False):
    """What the journal says of a sentence."""

    outcome: Outcome
    pair: RowId | None = None
    other_pairs: tuple[RowId, ...] = ()


class Saved(msgspec.Struct):
    told: dict[str, Told] = {}
    wishes: dict[str, Wish] = {}
    translated: int = 0


NOTHING = Outcome()
UNTOLD = Told(NOTHING)


class Picks:
    def __init__(self, panel: Panel, sentences: Sentences, saved: Saved) -> None:
        self.saved = saved
        self._panel = panel
        self._sentences = sentences

    def reconsider(
        self, sentence_id: str, method: str, due: int, *, gently: bool, is_unfinished: bool
    ) -> None:
        """While its task is unfinished, flagged workers alone give a sentence no translation."""
        sentence, wishes = self._sentences.by_id[sentence_id], self.saved.wishes
        if not sentence.needs_pick:
            return
        wish = wishes.get(sentence_id)
        latest = (wish or self.saved.told.get(sentence_id, UNTOLD)).outcome
        choice = self._choose(sentence_id, sentence, method)
        is_free = method not in PUBLISHED and not sentence.trusted
        if choice and is_free and is_unfinished and self._panel.has_only_suspects(sentence_id):
            choice = None
        self._sentences.set_confidence(sentence, choice.confidence if choice else None)
        if choice is None:
            outcome = NOTHING
        else:
            if gently and is_free and latest.text not in (None, choice.text):
                choice = self._unless_close(sentence_id, choice, latest)
            outcome = self._outcome(sentence_id, sentence, choice, method)
        # A wish may be on its way to the journal, so it is replaced, never dropped.
        if wish or outcome != latest:
            worker = choice.worker if choice else ""
            wishes[sentence_id] = Wish(outcome, worker, sentence.confidence or 0.0, due)

    def _choose(self, sentence_id: str, sentence: Sentence, method: str) -> Choice | None:
        if trusted := sentence.trusted:
            return Choice(trusted, "", 1.0, -1)
        return self._panel.best(sentence_id, method)

    def _unless_close(self, sentence_id: str, choice: Choice, latest: Outcome) -> Choice:
        answers = self._panel.answers(sentence_id)
        highest = max(answer.weight for answer in answers)
        for answer in answers:
            if answer.text == latest.text and answer.weight * CLEAR_LEAD > highest:
                return Choice(answer.text, answer.worker, choice.confidence, answer.answer)
        return choice

    def _outcome(self, name: str, sentence: Sentence, choice: Choice, method: str) -> Outcome:
        if sentence.held_out:
            return Outcome(held_out=(sentence.held_out, choice.text))
        if method != ALL or sentence.trusted:
            return Outcome(choice.text, by_lead=bool(sentence.trusted))
        # Counts are whole numbers, so a weight becomes copies: one an answer, on average.
        answers = [answer for answer in self._panel.answers(name) if answer.weight > 0]
        copies = [a.text for a in answers for _ in range(round(a.weight * len(answers)))]
        if choice.text in copies:
            copies.remove(choice.text)
        return Outcome(choice.text, others=tuple(sorted(copies)))

    def translation(self, sentence_id: str) -> str | None:
        """The announced translation, whether it is learned or held out."""
        outcome = self.saved.told.get(sentence_id, UNTOLD).outcome
        return outcome.held_out[1] if outcome.held_out else outcome.text

    def decide(self, answers: int) -> Iterator[Decision]:
        picks: dict[bool, list[Translation]] = {False: [], True: []}
        withdrawn: list[Withdrawal] = []
        added: list[Alternative] = []
        held_out: list[HeldOutPick] = []
        for name, wish in self.saved.wishes.items():
            told, source = self.saved.told.get(name, UNTOLD), self._sentences.by_id[name].source
            old, new = told.outcome, wish.outcome
            if new.text is None and told.pair:
                withdrawn.append(Withdrawal(name, source, told.pair))
            elif new.text is not None and (new.text, new.by_lead) != (old.text, old.by_lead):
                pick = Translation(name, source, new.text, wish.worker, wish.confidence, told.pair)
                picks[new.by_lead].append(pick)
            if new.others != old.others:
                missing = list(new.others)
                for text, pair in zip(old.others, told.other_pairs, strict=True):
                    if text in missing:
                        missing.remove(text)
                    else:
                        withdrawn.append(Withdrawal(name, source, pair))
                added += [Alternative(name, source, text) for text in missing]
            if new.held_out != old.held_out and (either := new.held_out or old.held_out):
                translation = new.held_out[1] if new.held_out else None
                held_out.append(HeldOutPick(name, either[0], source, translation))
        yield from (Withdrawals(rows, answers=answers) for rows in pack(withdrawn))
        for by_lead, chosen in picks.items():
            yield from (Translations(rows, by_lead, answers=answers) for rows in pack(chosen))
        yield from (Alternatives(rows, answers=answers) for rows in pack(added))
        yield from (HeldOutPicks(rows, answers=answers) for rows in pack(held_out))

    def apply(self, entry: Entry) -> None:
        match entry.event:
            case Translations(rows=picks, by_lead=by_lead):
                for row, pick in enumerate(picks):
                    told = self._told(pick.sentence_id)
                    self.saved.translated += told.pair is None
                    told.outcome.text, told.outcome.by_lead = pick.translation, by_lead
                    told.pair = (entry.position, row)
            case Alternatives(rows=others):
                for row, other in enumerate(others):
                    told = self._told(other.sentence_id)
                    _set_others(told, [*_others(told), (other.translation, (entry.position, row))])
            case Withdrawals(rows=withdrawals):
                for withdrawal in withdrawals:
                    self._withdraw(self._told(withdrawal.sentence_id), withdrawal.pair)
            case HeldOutPicks(rows=held_out):
                for held in held_out:
                    outcome = self._told(held.sentence_id).outcome
                    outcome.held_out = (held.part, held.translation) if held.translation else None

    def close_round(self, position: int) -> None:
        wishes = self.saved.wishes.items()
        self.saved.wishes = {name: wish for name, wish in wishes if wish.due > position}

    def _told(self, sentence_id: str) -> Told:
        return self.saved.told.setdefault(sentence_id, Told(Outcome()))

    def _withdraw(self, told: Told, pair: RowId) -> None:
        if pair == told.pair:
            told.outcome.text, told.outcome.by_lead, told.pair = None, False, None
            self.saved.translated -= 1
        else:
            _set_others(told, [other for other in _others(told) if other[1] != pair])


def _others(told: Told) -> Iterator[tuple[str, RowId]]:
    return zip(told.outcome.others, told.other_pairs, strict=True)


def _set_others(told: Told, others: list[tuple[str, RowId]]) -> None:
    others.sort()
    told.outcome.others = tuple(text for text, _ in others)
    told.other_pairs = tuple(pair for _, pair in others)

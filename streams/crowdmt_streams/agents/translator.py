"""Keeps a translator in step with the journal. It decides nothing, so any number can run."""

from crowdmt.mt.translator import Translator

from crowdmt.mt.alignment.links import parse_links
from crowdmt.state import State
from crowdmt.text import tokens
from crowdmt_streams.agents.base import Agent
from crowdmt_streams.agents.pairs import PairBook
from crowdmt_streams.events.base import Entry
from crowdmt_streams.events.project import ProjectCreated, Undone
from crowdmt_streams.events.translation import Aligned, TargetText


class TranslatorAgent(Agent):
    def __init__(self, project: ProjectCreated) -> None:
        self.translator = Translator(project.source_language, project.target_language)
        self.book = PairBook()

    def apply(self, entry: Entry) -> None:
        match entry.event:
            case Aligned(pairs=pairs, links=links, tokeniser=tokens.VERSION):
                self.translator.set_links(self.book.rows.numbers(pairs), parse_links(links))
            case TargetText(rows=lines):
                self.translator.learn_target_text(lines)
            case Undone(row=None) if entry.undoes and isinstance(entry.undoes.event, TargetText):
                self.translator.forget_target_text(entry.undoes.event.rows)
            case _:
                brought, _, removed = self.book.apply(entry)
                if len(removed):
                    self.translator.remove(removed)
                if brought:
                    self.translator.add(brought.sources, brought.targets, brought.origin)

    def state(self) -> State:
        return {"translator": self.translator.state(), "book": self.book.state()}

    def restore(self, state: State) -> None:
        self.translator = Translator.from_state(state["translator"])
        self.book = PairBook.from_state(state["book"])

"""Every topic, and who reads and writes it.

    sentences -> selector -> selected -> (workers) -> submissions -> aggregator -> translations
    translations, post-edits, corpus -> learner -> alignments -> translator

Every event is filed under one topic. The sequencer puts all of a project's events in one order,
the journal, and an agent sees the entries of the topics that it reads, in that order.
"""

from enum import StrEnum
from typing import NamedTuple


class Topic(StrEnum):
    # Inputs that outside producers may write too.
    SENTENCES = "sentences"
    SUBMISSIONS = "submissions"
    POST_EDITS = "post-edits"
    # Inputs from commands and the web.
    PROJECT = "project"
    CORPUS = "corpus"
    SELECTION = "selection"
    CROWD = "crowd"
    ENGINE = "engine"
    # Decisions.
    SELECTED = "selected"
    TRANSLATIONS = "translations"
    WORKERS = "workers"
    ALIGNMENTS = "alignments"


PUBLIC_INPUTS = (Topic.SENTENCES, Topic.SUBMISSIONS, Topic.POST_EDITS)
PUBLIC_OUTPUTS = (Topic.SELECTED, Topic.TRANSLATIONS, Topic.WORKERS, Topic.ALIGNMENTS)
PAIRS = (Topic.CORPUS, Topic.POST_EDITS, Topic.TRANSLATIONS)


class Role(NamedTuple):
    """An agent's place in the flow. Its class is named, not imported, to keep start-up quick."""

    name: str
    implementation: str
    wakes_on: tuple[Topic, ...] = ()
    """Topics whose events can give it something to decide."""
    follows: tuple[Topic, ...] = ()
    """Topics that only change its state."""
    emits: tuple[Topic, ...] = ()

    @property
    def reads(self) -> tuple[Topic, ...]:
        return (*self.wakes_on, *self.follows, *self.emits)


SELECTOR = Role(
    "selector",
    "crowdmt_streams.agents.selector:Selector",
    wakes_on=(Topic.SENTENCES, Topic.SELECTION, Topic.TRANSLATIONS, Topic.WORKERS),
    follows=(Topic.CORPUS, Topic.POST_EDITS, Topic.ALIGNMENTS),
    emits=(Topic.SELECTED,),
)
AGGREGATOR = Role(
    "aggregator",
    "crowdmt_streams.agents.aggregator:Aggregator",
    wakes_on=(Topic.SELECTED, Topic.SUBMISSIONS, Topic.CROWD),
    emits=(Topic.TRANSLATIONS, Topic.WORKERS),
)
LEARNER = Role(
    "learner",
    "crowdmt_streams.agents.learner:Learner",
    wakes_on=PAIRS,
    emits=(Topic.ALIGNMENTS,),
)
TRANSLATOR = Role(
    "translator",
    "crowdmt_streams.agents.translator:TranslatorAgent",
    follows=(*PAIRS, Topic.ALIGNMENTS, Topic.ENGINE),
)

SEQUENCER = "sequencer"
ROLES = {role.name: role for role in (SELECTOR, AGGREGATOR, LEARNER, TRANSLATOR)}
DECIDERS = tuple(role for role in ROLES.values() if role.emits)

"""Every topic, and who reads and writes it.

    sentences -> selector -> selected -> (workers) -> submissions -> aggregator -> translations
    translations, post-edits, corpus -> learner -> alignments -> translator
    ratings -> evaluator -> scores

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
    RATINGS = "ratings"
    # Inputs from commands and the web.
    PROJECT = "project"
    CORPUS = "corpus"
    SELECTION = "selection"
    CROWD = "crowd"
    CLAIMS = "claims"
    ENGINE = "engine"
    CORRECTIONS = "corrections"
    TUNING = "tuning"
    CAMPAIGNS = "campaigns"
    DOCUMENTS = "documents"
    CLOCK = "clock"
    # Decisions.
    SELECTED = "selected"
    TRANSLATIONS = "translations"
    WORKERS = "workers"
    GRANTS = "grants"
    TASKS = "tasks"
    ALIGNMENTS = "alignments"
    WEIGHTS = "weights"
    SCORES = "scores"
    JOBS = "jobs"


PUBLIC_INPUTS = (Topic.SENTENCES, Topic.SUBMISSIONS, Topic.POST_EDITS, Topic.RATINGS)
PUBLIC_OUTPUTS = (Topic.SELECTED, Topic.TRANSLATIONS, Topic.WORKERS, Topic.ALIGNMENTS, Topic.SCORES)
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
    slow: bool = False
    """Its rounds can take minutes, so only an import or a request for its work waits for it."""
    reopens_quickly: bool = False
    """Its snapshot opens at once, so a server can take bulk work's result from another process."""

    @property
    def reads(self) -> tuple[Topic, ...]:
        return (*self.wakes_on, *self.follows, *self.emits)


SELECTOR = Role(
    "selector",
    "crowdmt_streams.agents.selector:Selector",
    wakes_on=(Topic.SENTENCES, Topic.SELECTION, Topic.TASKS),
    follows=(*PAIRS, Topic.ALIGNMENTS, Topic.TUNING),
    emits=(Topic.SELECTED,),
    reopens_quickly=True,
)
AGGREGATOR = Role(
    "aggregator",
    "crowdmt_streams.agents.aggregator:Aggregator",
    wakes_on=(
        Topic.SELECTED,
        Topic.SUBMISSIONS,
        Topic.CROWD,
        Topic.CLAIMS,
        Topic.JOBS,
        Topic.RATINGS,
        Topic.CLOCK,
    ),
    emits=(Topic.TRANSLATIONS, Topic.WORKERS, Topic.GRANTS, Topic.TASKS),
)
LEARNER = Role(
    "learner",
    "crowdmt_streams.agents.learner:Learner",
    wakes_on=(*PAIRS, Topic.CORRECTIONS),
    emits=(Topic.ALIGNMENTS,),
    reopens_quickly=True,
)
TRANSLATOR = Role(
    "translator",
    "crowdmt_streams.agents.translator:TranslatorAgent",
    follows=(*PAIRS, Topic.ALIGNMENTS, Topic.CORRECTIONS, Topic.ENGINE, Topic.WEIGHTS),
    reopens_quickly=True,
)
TUNER = Role(
    "tuner",
    "crowdmt_streams.agents.tuner:Tuner",
    wakes_on=(Topic.TUNING, Topic.ALIGNMENTS, Topic.TRANSLATIONS),
    emits=(Topic.WEIGHTS,),
    slow=True,
    reopens_quickly=True,
)
EVALUATOR = Role(
    "evaluator",
    "crowdmt_streams.agents.evaluator:Evaluator",
    wakes_on=(Topic.CAMPAIGNS, Topic.RATINGS, Topic.CROWD),
    emits=(Topic.SCORES, Topic.JOBS),
)

SEQUENCER = "sequencer"
ROLES = {role.name: role for role in (SELECTOR, AGGREGATOR, LEARNER, TRANSLATOR, TUNER, EVALUATOR)}
DECIDERS = tuple(role for role in ROLES.values() if role.emits)

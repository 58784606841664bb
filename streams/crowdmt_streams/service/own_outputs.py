"""Records what workers could paste from the project's own translator, as evidence against that."""

from collections.abc import Iterable

from crowdmt.limits import MAX_TEXT_CHARACTERS
from crowdmt_streams.events.crowd import OwnOutput
from crowdmt_streams.events.wire import seal
from crowdmt_streams.runtime.batching import Batcher
from crowdmt_streams.runtime.project import Project
from crowdmt_streams.service.books import reading_books
from crowdmt_streams.topology import LEARNER, TRANSLATOR, Topic

BUSY_LEARNER_PAIRS = 100
BEAT_SECONDS = 0.5
# In a rush the rest are passed over, and a later grant of the sentence notes it.
SENTENCES_PER_BATCH = 64


def note(project: Project, grants: list[int]) -> None:
    """Translate the sentences of these grants, unless the models are cold or busy."""
    if not (sources := _unnoted(project, grants)[:SENTENCES_PER_BATCH]):
        return
    is_warm = project.replica(TRANSLATOR).position > project.journal.last(Topic.CORPUS)
    has_learned = project.journal.last(Topic.ALIGNMENTS) > 0
    if not (is_warm and has_learned) or project.mark(LEARNER).backlog > BUSY_LEARNER_PAIRS:
        return
    with project.reading(TRANSLATOR) as agent:
        outputs = agent.translator.translate(sources)
    # An answer may have been learned meanwhile.
    unanswered = set(_unnoted(project, grants))
    events = [
        seal(OwnOutput(source, output))
        for source, output in zip(sources, outputs, strict=True)
        if source in unanswered and output.strip() and len(output) <= MAX_TEXT_CHARACTERS
    ]
    if events:
        project.append(events)


note_soon = Batcher(note, BEAT_SECONDS).add
"""For a server, where a claim must not wait for the translator."""


def _unnoted(project: Project, grants: Iterable[int]) -> list[str]:
    with reading_books(project) as books:
        if not books.terms.tasks.own_mt_evidence:
            return []
        items = dict.fromkeys(books.leases.by_grant[grant].item for grant in grants)
        # Once it has learned a worker's answer, the translator would only repeat that.
        unanswered = (books.sentences.by_id[i] for i in items if not books.panel.answer_count(i))
        return [s.source for s in unanswered if not s.has_own_output and s.confidence is None]

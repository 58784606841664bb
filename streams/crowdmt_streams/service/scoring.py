"""How good the project's translator is on a test set."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any, NamedTuple

from crowdmt.errors import InputError
from crowdmt.evaluation.metrics import Scores, score
from crowdmt.mt.engine import Engine
from crowdmt.mt.origin import Origin
from crowdmt_streams.agents.trials import reference_columns
from crowdmt_streams.runtime.project import Project
from crowdmt_streams.service.translation import translate_privately
from crowdmt_streams.service.tuning import held
from crowdmt_streams.topology import LEARNER, TRANSLATOR

LINES_PER_STEP = 500


class Report(NamedTuple):
    output: list[str]
    cased: Scores
    lower_case: Scores
    blank: int
    """Test pairs with a blank source, or only blank references."""
    in_training_data: int

    def figures(self) -> dict[str, Any]:
        return {
            **asdict(self.cased),
            "lower_case_bleu": self.lower_case.bleu,
            "lower_case_bleu_signature": self.lower_case.bleu_signature,
            "sentences": len(self.output),
            "blank": self.blank,
            "in_training_data": self.in_training_data,
        }


def evaluate(
    project: Project,
    sources: Sequence[str],
    references: Sequence[Sequence[str]],
    *,
    adapt: bool = False,
) -> Report:
    """Score against one list of lines for each reference; the project itself never changes."""
    if not sources:
        raise InputError("the test set is empty")
    output = _adapting(project, sources, references[0]) if adapt else _static(project, sources)
    language = project.created.target_language
    with project.reading(TRANSLATOR) as agent:
        known = agent.translator.pairs.known(sources)
    return Report(
        output,
        score(output, references, language),
        score(output, references, language, lowercase=True),
        blank=sum(
            not source.strip() or not "".join(targets).strip()
            for source, *targets in zip(sources, *references, strict=True)
        ),
        in_training_data=sum(pair is not None for pair in known),
    )


def evaluate_held(project: Project, *, adapt: bool = False) -> Report:
    """Score on the test pairs that the project holds."""
    if not (pairs := held(project, "test")):
        raise InputError(
            "the project holds no test pairs: give files, or add some with `crowdmt hold test`"
        )
    references = reference_columns([pair.references for pair in pairs])
    return evaluate(project, [pair.source for pair in pairs], references, adapt=adapt)


def _static(project: Project, sources: Sequence[str]) -> list[str]:
    output: list[str] = []
    for start in range(0, len(sources), LINES_PER_STEP):
        project.progress("Translating", start, len(sources))
        output += translate_privately(project, sources[start : start + LINES_PER_STEP])
    return output


def _adapting(project: Project, sources: Sequence[str], targets: Sequence[str]) -> list[str]:
    end = project.journal.end()
    learner, agent = (project.private_copy(role, end) for role in (LEARNER, TRANSLATOR))
    engine = Engine.of(learner.aligner, agent.translator)
    output: list[str] = []
    for source, target in zip(sources, targets, strict=True):
        project.progress("Translating and learning", len(output), len(sources))
        output += engine.translate([source])
        if source.strip() and target.strip():
            engine.learn([source], [target], Origin.EDIT)
            engine.revisit()
    return output

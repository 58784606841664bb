"""The dashboard's warnings about the budget, for commands that set work up."""

from crowdmt_streams.cli.output import say
from crowdmt_streams.events.money import PaySettings
from crowdmt_streams.runtime.project import Project
from crowdmt_streams.service import money, settings


def warn(project: Project) -> None:
    summary = money.summary(project)
    left = f"{summary.available} {summary.currency}"
    match summary.shortfall():
        case "unset":
            trouble = "Work is paid but there is no budget, so nobody gets a task"
        case "used-up":
            trouble = f"The budget has {left} left"
        case "too-small":
            trouble = f"The open tasks are likely to cost {summary.to_finish}, and {left} is left"
        case None:
            return
    say(f"{trouble}. `crowdmt config budget=AMOUNT` sets the total.")


def warn_if_translation_is_paid(project: Project) -> None:
    """Spares a project of volunteers the opening of the aggregator."""
    terms = settings.current(project, PaySettings)
    if terms.rate_per_word or terms.rate_per_task:
        warn(project)

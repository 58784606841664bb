"""Commands for the webhook by which Weblate sends its translators' corrections."""

from crowdmt_streams.cli.app import cli, open_runtime, place
from crowdmt_streams.cli.output import print_lines, say
from crowdmt_streams.service import projects, webhooks


@cli.group()
def webhook() -> None:
    """Learn the corrections that are made in Weblate."""


@webhook.command()
def create() -> None:
    """Print a new secret for Weblate's Webhook add-on, in place of any earlier one."""
    runtime = open_runtime()
    project = projects.find(runtime, place("project"))
    print_lines([webhooks.create(runtime, project)])
    say(f"The webhook's URL is this server's, followed by /api/projects/{project.name}/weblate")


@webhook.command()
def remove() -> None:
    """Stop taking the webhook's messages."""
    runtime = open_runtime()
    webhooks.remove(runtime, projects.find(runtime, place("project")))
    say("Removed the webhook.")

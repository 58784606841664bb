"""Commands that serve the web pages and the HTTP API."""

import click

from crowdmt_streams.cli.app import cli, open_runtime
from crowdmt_streams.cli.output import print_lines, say
from crowdmt_streams.runtime.base import Runtime

LOOPBACK = "127.0.0.1"

port_option = click.option(
    "--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 for any."
)


@cli.command()
@click.option("--host", default=LOOPBACK, show_default=True, help="The address to listen on.")
@port_option
def serve(host: str, port: int) -> None:
    """Serve the dashboard and the HTTP API."""
    run_server(open_runtime(), host, port)


def run_server(runtime: Runtime, host: str, port: int) -> None:
    from crowdmt_streams.web import server

    def announce(link: str) -> None:
        say("Serving until Ctrl-C. This link signs you in for as long:")
        print_lines([link])

    server.serve(runtime, host, port, announce)

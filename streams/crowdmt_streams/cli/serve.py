"""Commands that serve the web pages and the HTTP API."""

import click

from crowdmt_streams.cli.app import cli, open_runtime
from crowdmt_streams.cli.output import print_lines, say
from crowdmt_streams.runtime.base import Runtime

LOOPBACK = "127.0.0.1"

port_option = click.option(
    "--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 for any."
)


def _address(
    _context: click.Context, _option: click.Parameter, value: str | None
) -> tuple[str, int] | None:
    if value is None:
        return None
    host, _, port = value.rpartition(":")
    if not port.isdecimal() or int(port) > 65535:
        raise click.BadParameter("give a port, as in 9400 or 0.0.0.0:9400")
    return host or LOOPBACK, int(port)


monitor_option = click.option(
    "--monitor",
    metavar="[HOST:]PORT",
    callback=_address,
    help="Serve /metrics, /health and /ready here, with no key; on loopback unless HOST is given.",
)


@cli.command()
@click.option("--host", default=LOOPBACK, show_default=True, help="The address to listen on.")
@port_option
@monitor_option
def serve(host: str, port: int, monitor: tuple[str, int] | None) -> None:
    """Serve the dashboard and the HTTP API."""
    run_server(open_runtime(), host, port, monitor)


def run_server(
    runtime: Runtime, host: str, port: int, monitor: tuple[str, int] | None = None
) -> None:
    from crowdmt_streams.web import server

    def announce(link: str) -> None:
        say("Serving until Ctrl-C. This link signs you in for as long:")
        print_lines([link])

    server.serve(runtime, host, port, announce, monitor)

"""Commands that serve the web pages and the HTTP API."""

from urllib.parse import urlsplit

import click

from crowdmt_streams.cli.app import cli, open_runtime
from crowdmt_streams.cli.output import print_lines, say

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


def origin(_context: click.Context, _option: click.Parameter, value: str | None) -> str | None:
    if value is None:
        return None
    parts = urlsplit(value)
    if parts.scheme not in ("http", "https") or not parts.netloc or parts.path.strip("/"):
        raise click.BadParameter("give a scheme and a host alone, as in https://mt.example.org")
    return f"{parts.scheme}://{parts.netloc}"


@cli.command()
@click.option("--host", default=LOOPBACK, show_default=True, help="The address to listen on.")
@port_option
@click.option(
    "--public-url",
    envvar="CROWDMT_PUBLIC_URL",
    callback=origin,
    help="Where people reach this server. Links use it, and with https cookies are secure.",
)
@monitor_option
def serve(host: str, port: int, public_url: str | None, monitor: tuple[str, int] | None) -> None:
    """Serve the web pages and the HTTP API."""
    from crowdmt_streams.web import server

    server.serve(open_runtime(), host, port, announce, monitor, public_url)


def announce(link: str) -> None:
    first = "This link works once, and signs you in as the admin:"
    later = "If you have no key to sign in with, `crowdmt key create --role admin` makes one."
    say(f"Serving until Ctrl-C. {first if '?' in link else later}")
    print_lines([link])

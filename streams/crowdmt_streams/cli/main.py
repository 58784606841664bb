"""The entry point: finds the commands, and turns errors into plain messages."""

import importlib
import io
import logging
import pkgutil
import sys

from crowdmt.errors import CrowdmtError
from crowdmt_streams import cli as commands
from crowdmt_streams.cli.app import cli
from crowdmt_streams.cli.output import ProgressBars, say


def main() -> None:
    for module in pkgutil.iter_modules(commands.__path__, f"{commands.__name__}."):
        importlib.import_module(module.name)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    logging.basicConfig(format="%(message)s")
    logging.getLogger("crowdmt_streams").setLevel(logging.INFO)
    try:
        cli(prog_name="crowdmt")
    except CrowdmtError as error:
        say(f"Error: {error}")
        sys.exit(1)
    except OSError as error:
        cause = error.strerror or str(error)
        say(f"Error: {error.filename}: {cause}" if error.filename else f"Error: {cause}")
        sys.exit(1)
    finally:
        ProgressBars.clear()

"""The entry point: finds the commands, and turns errors into plain messages.

It imports them late, so that Ctrl-C is as quiet during start-up as after it.
"""

import gc
import io
import os
import sys

# With Python's 700, searching for cycles takes a tenth of start-up, and more of a large import.
OBJECTS_BETWEEN_COLLECTIONS = 50_000


def main() -> None:
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode))  # noqa: PTH123, SIM115
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        _run()
    except KeyboardInterrupt:
        sys.exit("\nAborted!")
    finally:
        gc.freeze()  # or leaving would take numba apart, object by object


def _run() -> None:
    import importlib
    import logging
    import pkgutil

    from crowdmt.arrays import ahead
    from crowdmt.errors import CrowdmtError
    from crowdmt_streams import cli as commands
    from crowdmt_streams.cli.app import cli
    from crowdmt_streams.cli.output import ProgressBars

    for module in pkgutil.iter_modules(commands.__path__, f"{commands.__name__}."):
        importlib.import_module(module.name)
    logging.basicConfig(format="%(message)s")
    for package in ("crowdmt", "crowdmt_streams"):
        logging.getLogger(package).setLevel(logging.INFO)
    ahead.want()
    try:
        cli(prog_name="crowdmt")
    except CrowdmtError as error:
        sys.exit(f"Error: {error}")
    except OSError as error:
        cause = error.strerror or str(error)
        sys.exit(f"Error: {error.filename}: {cause}" if error.filename else f"Error: {cause}")
    finally:
        ProgressBars.clear()

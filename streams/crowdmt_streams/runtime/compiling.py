"""Tells the user why the first run is slow."""

import logging
from functools import cache


@cache
def announce_compiling() -> None:
    from numba.core import event

    class Announcer(event.Listener):  # type: ignore[misc]
        announced = False

        def on_start(self, _: object) -> None:
            if not self.announced:
                self.announced = True
                logging.getLogger(__name__).info("Compiling for this machine; this happens once.")

        def on_end(self, _: object) -> None:
            return None

    event.register("numba:compile", Announcer())

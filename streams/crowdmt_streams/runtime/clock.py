"""The journal's time: milliseconds since 1970, which never go back and never stand still."""

import time


def clock_time() -> int:
    return time.time_ns() // 1_000_000


class Clock:
    """While the wall clock is behind the journal, time runs on from the journal's.

    Otherwise, after a clock was set back, no lease would expire, and all work would look instant.
    """

    def __init__(self) -> None:
        self._known = (0, time.monotonic())

    def now(self, latest: int) -> int:
        """`latest` is the time of the journal's last entry."""
        wall, steady = clock_time(), time.monotonic()
        known, when = self._known
        if wall >= latest:
            self._known = (wall, steady)
            return wall
        running = known + int(1000 * (steady - when))
        if running < latest:
            self._known = (latest, steady)
        return max(running, latest)

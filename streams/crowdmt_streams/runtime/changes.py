"""Lets threads sleep until a journal or a mark has changed."""

import threading


class Changes:
    """Take `count`, look at what you wait for, then `wait` with that count: none is missed."""

    def __init__(self) -> None:
        self.count = 0
        self._condition = threading.Condition()

    def announce(self) -> None:
        with self._condition:
            self.count += 1
            self._condition.notify_all()

    def wait(self, count: int, seconds: float) -> None:
        """The limit covers changes made by other processes, which nobody announces here."""
        with self._condition:
            self._condition.wait_for(lambda: self.count != count, seconds)

"""Where a learned pair came from."""

from enum import IntEnum


class Origin(IntEnum):
    """In rising order of authority over a known sentence's translation."""

    CORPUS = 0
    CROWD = 1
    LEAD = 2
    EDIT = 3

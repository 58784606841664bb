"""Times as users give them, as places in the journal."""

from bisect import bisect_right
from datetime import datetime

from crowdmt.errors import InputError
from crowdmt_streams.runtime.project import Project


def position_at(project: Project, moment: str) -> int:
    """The last entry by then. A date means its start, and a time with no zone is local."""
    journal = project.journal
    end = journal.end()
    if moment == "now":
        return end
    if moment.isdecimal():
        if not 1 <= int(moment) <= end:
            raise InputError(f"there is no position {moment}; the journal runs from 1 to {end}")
        return int(moment)
    try:
        milliseconds = datetime.fromisoformat(moment).timestamp() * 1000
    except (ValueError, OverflowError, OSError):
        raise InputError(
            f"{moment!r} is not now, a date such as 2027-01-31 or 2027-01-31T18:00, or a position"
        ) from None

    def time_of(position: int) -> int:
        return next(journal.records(after=position - 1, until=position)).time

    if not (position := bisect_right(range(1, end + 1), milliseconds, key=time_of)):
        raise InputError(f"the project did not exist yet at {moment}")
    return position

"""Errors whose message is written for the person who will read it."""


class CrowdmtError(Exception):
    """Something the user can act on; interfaces show the message without a traceback."""


class InputError(CrowdmtError, ValueError):
    """A file, text or option that cannot be used as given."""

"""The names of the ways to turn a sentence's answers into one translation."""

METHODS = ("vote",)
DEFAULT_METHOD = "vote"

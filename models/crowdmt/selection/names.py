"""Names that interfaces need before any model is loaded."""

STRATEGIES = ("dwds", "div", "random")
DEFAULT_STRATEGY = "dwds"

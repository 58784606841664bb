"""Names that interfaces need before any model is loaded."""

STRATEGIES = ("gain", "dwds", "div", "random")
DEFAULT_STRATEGY = "gain"

PASSED_OVER = {
    "covered": "already translated",
    "reserved": "in a dev or test set",
    "repeats": "repeats",
    "near_repeats": "near repeats",
    "not_text": "numbers or markup",
    "wrong_script": "in another script",
    "too_long": "too long",
}
"""Why a sentence is never picked: its key in `Pool.counts`, and the cause in plain words."""

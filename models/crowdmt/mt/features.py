"""The features of the log-linear model (Och and Ney, 2002), and their default weights."""

import math
from collections.abc import Mapping

import numpy as np

from crowdmt.arrays.columns import Array
from crowdmt.errors import InputError

# These depend on the phrase before, and are computed in this order during the search.
SEARCH_WEIGHTS = {
    "word_model": 0.245,
    "class_model": 0.255,
    "operation_model": 0.12,
    "distortion": 0.065,
    "length_gap": -1.0,
    "monotone_before": 0.35,
    "swap_before": 0.32,
    "jump_ahead_before": -0.06,
    "jump_back_before": 0.7,
    "monotone_after": 0.355,
    "swap_after": 0.235,
    "jump_ahead_after": 0.025,
    "jump_back_after": 0.37,
}
WORD_MODEL, CLASS_MODEL, OPERATION_MODEL, DISTORTION, LENGTH_GAP, BEFORE = range(6)
MODELS = 3
SEARCH_FEATURES = len(SEARCH_WEIGHTS)

# These belong to a phrase pair wherever it is used.
PAIR_WEIGHTS = {
    "forward": 0.445,
    "backward": 0.21,
    "lexical_forward": 0.135,
    "lexical_backward": 0.14,
    "phrases": 0.0,
    "words": 0.88,
    "seen_once": -0.435,
    "rarity": -0.56,
    "source_frequency": 0.04,
    "consistency": 0.735,
    "dropped_words": 0.03,
    "inserted_words": 0.22,
    "lost_words": -3.5,
    "empty": -0.875,
    "loose": -0.43,
    "edited": 0.3,
    "edit_share": 1.3,
    "edit_joins": 1.2,
    "against_edits": -1.31,
    "copy": -3.555,
    "copied_name": 1.31,
    "copied_capital": 1.55,
    "guess_at_known": -2.235,
    "cognate": -1.215,
    "cognate_distance": -2.98,
}

# These belong to a phrase pair at one place in one sentence.
PLACE_WEIGHTS = {
    "left_context": 0.435,
    "right_context": 0.405,
    "relative": -0.24,
    "relative_distance": -3.035,
    "relative_of_known": -3.785,
    "memory": 2.35,
}

DEFAULT_WEIGHTS = SEARCH_WEIGHTS | PAIR_WEIGHTS | PLACE_WEIGHTS
PAIR_COLUMNS = {name: column for column, name in enumerate(PAIR_WEIGHTS)}
PLACE_COLUMNS = {name: column for column, name in enumerate(PLACE_WEIGHTS)}


def complete_weights(weights: Mapping[str, float]) -> dict[str, float]:
    """Defaults for missing names; unknown names, as from another release, are left out."""
    chosen = {name: weights.get(name, default) for name, default in DEFAULT_WEIGHTS.items()}
    for name, weight in chosen.items():
        if not isinstance(weight, int | float) or not math.isfinite(weight) or abs(weight) > 1e6:
            raise InputError(f"the weight {name} must be a number within ±1e6, not {weight!r}")
    return {name: float(weight) for name, weight in chosen.items()}


def as_vector(weights: Mapping[str, float]) -> Array:
    return np.array([weights[name] for name in DEFAULT_WEIGHTS])


def split_vector(vector: Array) -> list[Array]:
    """The search, pair and place parts."""
    return np.split(vector, [SEARCH_FEATURES, SEARCH_FEATURES + len(PAIR_WEIGHTS)])

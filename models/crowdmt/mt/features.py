"""The features of the log-linear model (Och and Ney, 2002), and their default weights."""

import math
from collections.abc import Mapping

import numpy as np

from crowdmt.arrays.columns import Array
from crowdmt.errors import InputError

# These depend on the phrase before, and are computed in this order during the search.
SEARCH_WEIGHTS = {
    "word_model": 0.272,
    "class_model": 0.249,
    "operation_model": 0.12,
    "distortion": -0.02,
    "monotone_before": 0.395,
    "swap_before": 0.117,
    "jump_ahead_before": 0.037,
    "jump_back_before": 0.385,
    "monotone_after": 0.374,
    "swap_after": 0.251,
    "jump_ahead_after": 0.056,
    "jump_back_after": 0.368,
}
WORD_MODEL, CLASS_MODEL, OPERATION_MODEL, DISTORTION, BEFORE = range(5)
MODELS = 3
SEARCH_FEATURES = len(SEARCH_WEIGHTS)

# These belong to a phrase pair wherever it is used.
PAIR_WEIGHTS = {
    "forward": 0.333,
    "backward": 0.268,
    "lexical_forward": 0.179,
    "lexical_backward": 0.128,
    "phrases": 0.019,
    "words": 1.062,
    "seen_once": -0.185,
    "rarity": -0.021,
    "source_frequency": 0.068,
    "consistency": 0.085,
    "dropped_words": -0.223,
    "inserted_words": -0.027,
    "empty": -0.476,
    "loose": -0.324,
    "edited": 0.222,
    "edit_share": 0.371,
    "against_edits": -0.222,
    "copy": -1.181,
    "copied_name": 0.834,
    "copied_known": -1.74,
    "cognate": -1.426,
    "cognate_distance": -2.213,
}

# These belong to a phrase pair at one place in one sentence.
PLACE_WEIGHTS = {
    "left_context": 0.382,
    "right_context": 0.441,
    "relative": -1.025,
    "relative_distance": -2.31,
    "relative_of_known": -1.152,
    "memory": 0.0,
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

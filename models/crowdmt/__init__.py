"""Models for crowd-built machine translation, as a plain library.

The names here are its public interface. Each is imported when first used, so that the command
line starts quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.1.0"

if TYPE_CHECKING:
    from crowdmt.crowd.panel import Panel as Panel
    from crowdmt.errors import InputError as InputError
    from crowdmt.evaluation.metrics import score as score
    from crowdmt.evaluation.results import Rating as Rating
    from crowdmt.evaluation.scoreboard import Scoreboard as Scoreboard
    from crowdmt.formats.files import read_pairs as read_pairs
    from crowdmt.formats.options import ReadOptions as ReadOptions
    from crowdmt.mt.engine import Engine as Engine
    from crowdmt.mt.origin import Origin as Origin
    from crowdmt.selection.pool import Pool as Pool
else:
    _HOMES = {
        "Engine": "mt.engine",
        "Origin": "mt.origin",
        "Pool": "selection.pool",
        "Panel": "crowd.panel",
        "Scoreboard": "evaluation.scoreboard",
        "Rating": "evaluation.results",
        "score": "evaluation.metrics",
        "read_pairs": "formats.files",
        "ReadOptions": "formats.options",
        "InputError": "errors",
    }
    __all__ = list(_HOMES)

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)

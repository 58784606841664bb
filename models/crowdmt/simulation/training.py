"""How every simulation starts a translator, and teaches it a round."""

from collections.abc import Sequence

from crowdmt.mt.engine import Engine
from crowdmt.mt.origin import Origin

Pair = tuple[str, str]


def new_engine(languages: tuple[str, str], target_text: Sequence[str]) -> Engine:
    """With `target_text`, the language model learns only that."""
    engine = Engine(*languages, learn_targets=not target_text)
    if target_text:
        engine.translator.learn_target_text(target_text)
    return engine


def teach(engine: Engine, pairs: Sequence[Pair], origin: Origin) -> None:
    engine.learn([source for source, _ in pairs], [target for _, target in pairs], origin)
    engine.revisit()

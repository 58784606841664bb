from itertools import product

import pytest

from crowdmt.errors import InputError
from crowdmt.mt import engine as engine_module
from crowdmt.mt.engine import Engine
from crowdmt.mt.origin import Origin

NOUNS = {"casa": "house", "mesa": "table", "silla": "chair", "puerta": "door"}
COLOURS = {"roja": "red", "azul": "blue", "verde": "green", "negra": "black"}
VERBS = {"Mira": "Watch", "Pinta": "Paint", "Vende": "Sell"}
PAIRS = [
    (f"{verb} la {noun} {colour}.", f"{VERBS[verb]} the {COLOURS[colour]} {NOUNS[noun]}.")
    for verb, noun, colour in product(VERBS, NOUNS, COLOURS)
]
(UNSEEN, ITS_TRANSLATION), SOURCES, TARGETS = PAIRS[0], *zip(*PAIRS[1:], strict=True)


@pytest.fixture
def engine():
    engine = Engine("es", "en")
    engine.learn(SOURCES, TARGETS)
    return engine


def test_translates_an_unseen_sentence(engine):
    assert engine.translate([UNSEEN]) == [ITS_TRANSLATION]


def test_one_at_a_time_with_revisits():
    engine, aligned = Engine("es", "en"), []
    engine.on_aligned = lambda pairs, alignments: aligned.extend(pairs)
    revisited = 0
    for source, target in PAIRS[1:]:
        engine.learn([source], [target])
        revisited += engine.revisit()
    assert len(aligned) == len(SOURCES) + revisited > len(SOURCES)
    assert engine.translate([UNSEEN]) == [ITS_TRANSLATION]


def test_a_large_import_goes_in_units(monkeypatch):
    monkeypatch.setattr(engine_module, "UNIT_PAIRS", 20)
    engine = Engine("es", "en")
    assert engine.learn(SOURCES, TARGETS) == range(len(SOURCES))
    assert engine.translate(SOURCES) == list(TARGETS)


def test_an_edit_of_a_copy_wins_there_until_it_is_forgotten(engine):
    copy = engine.copy()
    edit = copy.learn([UNSEEN], ["Look at the crimson home."], Origin.EDIT)
    assert copy.translate([UNSEEN]) == ["Look at the crimson home."]
    assert engine.translate([UNSEEN]) == [ITS_TRANSLATION]
    copy.forget(edit)
    assert copy.translate([UNSEEN]) == [ITS_TRANSLATION]


def test_a_corrected_alignment_changes_the_output_at_once():
    engine = Engine("es", "en")
    engine.learn(["gato negro"], ["black cat"])
    assert engine.translate(["gato"]) == ["black"]
    engine.correct(0, [(1, 0), (0, 1)])
    assert engine.translate(["gato"]) == ["cat"]


def test_unequal_sides_teach_nothing(engine):
    with pytest.raises(InputError, match="2 sources but 1 targets"):
        engine.learn(["uno", "dos"], ["one"])
    assert engine.learn(["uno"], ["one"]) == range(len(SOURCES), len(SOURCES) + 1)

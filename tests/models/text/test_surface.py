from copy import deepcopy

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdmt.text.surface import Surface
from crowdmt.text.tokens import join, tokenise, words

lines = st.lists(st.text("aAbB .,!\"'(猫", max_size=15) | st.text(max_size=8), max_size=5)


def taught(*targets):
    surface = Surface()
    surface.learn(targets)
    return surface


def counts(surface):
    return [part.tally.table.counts() for part in (surface.casing, surface.spacing)]


@pytest.mark.parametrize(
    ("source", "target"),
    [
        ("¿Dónde está Ana?", "Where is Ana?"),
        ("Where is it?", "¿Dónde está?"),
        ("hola", "hello"),
        ("PELIGRO, NO PASAR", "DANGER, KEEP OUT"),
        ("Dijo sí. Se fue.", 'He said "yes" (twice). Then he left.'),
        ("El perro de Tom: 5 %", "Tom's dog: 5%"),
        ("Hola %(Name)s, ve a https://Example.org/A", "Hi %(Name)s, go to https://Example.org/A"),
        ("De {a} a {A}", "From {a} to {A}"),
        ('Pulse <g id="1">Guardar</g>, ya', 'Press <g id="1">save</g> now'),
        ("<b>Hola</b>", "<b>Hello</b>"),
        ("I have 3 cats.", "猫が3匹いる。"),
        ("I am a teacher", "ฉันเป็นครู"),
        ("猫が好きだ。", "We like 猫 a lot."),
        ("I want", "من می\u200cخواهم"),
        ("Hello world.", "नमस्ते दुनिया।"),
        ("Good day", "გამარჯობა"),
        ("", ""),
    ],
)
def test_before_anything_is_learned(source, target):
    assert Surface().restore(words(target), source) == target


@pytest.mark.parametrize(
    ("seen", "target"),
    [
        (["So I met NASA on Monday."], "On Monday I left NASA."),
        (["A new car.", "A new day.", "We saw New York."], "A new flat in New York."),
        (["The end.", "The start.", "At the door."], "By the sea."),
        (["iPhone sales fell.", "Ours rose."], "My iPhone broke."),
        (["STOP THE CAR", "A car."], "We stop the car."),
        (["Viens ici !", "Il dit « oui » ici."], "Dis « non » vite !"),
        (["Er sagte „ja“ dazu."], "Sag „nein“ dazu."),
        (["İyi günler."], "İyi akşamlar."),
        (["all in lower case ."], "so is this ."),
    ],
)
def test_follows_the_target_text(seen, target):
    assert taught(*seen).restore(words(target), "Fuente") == target


def test_a_weighted_line_outvotes_and_can_be_forgotten():
    surface = taught("On the internet.", "By the internet.")
    surface.learn(["On the Internet."], weight=5)
    assert surface.restore(["the", "internet"], "La red") == "The Internet"
    surface.forget(["On the Internet."], weight=5)
    assert surface.restore(["the", "internet"], "La red") == "The internet"


@given(lines, lines)
def test_forgetting_restores_the_counts(kept, forgotten):
    surface = taught(*kept)
    before = counts(surface)
    surface.learn(forgotten)
    for line in forgotten:
        surface.forget([line])
    np.testing.assert_equal(counts(surface), before)


@given(lines, st.text(max_size=20), st.text(max_size=20))
def test_restoring_changes_no_state_and_survives_a_round_trip(seen, source, target):
    surface = taught(*seen)
    state = deepcopy(surface.state())
    spelled = surface.spell(words(target), tokenise(source), words(source))
    assert len(spelled.tokens) == len(spelled.gaps) - 1 == len(words(target))
    np.testing.assert_equal(surface.state(), state)
    assert Surface.from_state(state).restore(words(target), source) == join(spelled)


def test_gives_real_sentences_back(public_data):
    def read(name):
        return (public_data / "parallel/es-en-tatoeba" / name).read_text("utf-8").splitlines()

    surface = taught(*read("train.en")[:20_000])
    pairs = zip(read("dev.es"), read("dev.en"), strict=True)
    assert sum(surface.restore(words(target), source) == target for source, target in pairs) > 970

import hashlib
import unicodedata
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdmt.errors import InputError
from crowdmt.mt.origin import Origin
from crowdmt.mt.translator import Translator
from translators import counts, small_translator, teach


@pytest.fixture
def translator():
    return small_translator()


def one(translator, line):
    return translator.translate([line])[0]


def test_a_new_sentence_is_reordered_and_cased(translator):
    assert one(translator, "Yo veo el gato rojo.") == "I see the red cat."


def test_one_edit_turns_era_refrigerator_into_ice_age():
    translator = Translator("fr", "en")
    teach(translator, "une ère commence", "an era begins", times=30)
    teach(translator, "la glacière finit", "the refrigerator ends", times=30)
    teach(translator, "une ère glacière revient", "an era refrigerator returns", times=3)
    assert one(translator, "la ère glacière finit") == "the era refrigerator ends"
    teach(
        translator, "une ère glacière commence", "an ice age begins", "0-0 1-2 2-1 3-3", Origin.EDIT
    )
    assert one(translator, "la ère glacière finit") == "the ice age ends"
    assert one(translator, "la glacière commence") == "the refrigerator begins"


def test_the_latest_edit_of_a_phrase_carries_to_other_sentences(translator):
    teach(translator, "Tú pintas el banco.", "You paint the bench.", origin=Origin.EDIT)
    assert one(translator, "Tú pintas el banco") == "You paint the bench"
    teach(translator, "Tú lavas el banco.", "You wash the seat.", origin=Origin.EDIT)
    assert one(translator, "Tú veo el banco.") == "You see the seat."


def test_an_outvoted_correction_wins_and_can_be_undone(translator):
    source = "Yo veo el banco."
    teach(translator, source, "I see the bank.", times=500)
    first = translator.add([source], ["I see  the BENCH!"], Origin.EDIT)
    assert one(translator, source) == "I see  the BENCH!"
    second = translator.add([source], ["A seat."], Origin.EDIT)
    assert one(translator, source) == "A seat."
    translator.remove(second)
    assert one(translator, source) == "I see  the BENCH!"
    translator.remove(first)
    assert one(translator, source) == "I see the bank."


def test_authority_falls_from_edit_to_lead_crowd_and_the_corpus_majority():
    translator = Translator("es", "en")
    added = [translator.add(["café"], [origin.name], origin) for origin in reversed(Origin)]
    translator.add(["café"] * 3, ["most", "most", "last"], Origin.CORPUS)
    for pairs, expected in zip(added, ["EDIT", "LEAD", "CROWD", "most"], strict=True):
        assert one(translator, unicodedata.normalize("NFD", " café ")) == expected
        translator.remove(pairs)


def test_each_sentence_of_a_line_is_looked_up_or_decoded(translator):
    translator.add(["Buenos días."], ["Morning, all!"], Origin.EDIT)
    line = "Buenos días.  Yo veo el gato rojo.\nYo veo el perro."
    assert one(translator, line) == "Morning, all!  I see the red cat.\nI see the dog."


def test_a_very_long_line_is_translated_and_learned(translator):
    source, target = "el perro negro " * 1667, "the black dog " * 1667
    assert one(translator, source).lower().count("dog") == 1667
    teach(translator, source, target)
    assert one(translator, source) == translator.alternatives(source)[0].text == target


def test_placeholders_numbers_and_names_are_carried_through(translator):
    teach(translator, "el {n} perro 2024", "the {m} dog 1999", times=20)
    kept = ["%(Name)s", "{n}", "2024", "McAdoo", "https://example.org/A?b=1", "3,50"]
    found = one(translator, "Yo veo {} el {} perro {} {} {} {}".format(*kept))
    assert [found.count(token) for token in kept] == [1] * len(kept)
    assert "{m}" not in found and "1999" not in found


def test_words_do_not_cross_tags(translator):
    assert one(translator, "Yo veo el <b>gato</b> rojo.") == "I see the <b>cat</b> red."


def test_an_unseen_form_borrows_from_its_relative(translator):
    assert one(translator, "Yo quiéro el perros.") == "I want the dog."


def test_reserved_symbols_are_ordinary_text(translator):
    teach(translator, "uno <s> | </s> <unk>", "one <s> | </s> <unk>")
    assert one(translator, "uno <s> | </s>").lower() == "one <s> | </s>"


def test_a_pair_with_a_blank_side_is_numbered_but_not_learned(translator):
    size, before = len(translator), counts(translator)
    assert translator.add(["hola", " "], ["", "hello"], Origin.EDIT) == range(size, size + 2)
    assert (len(translator), counts(translator)) == (size, before)
    assert translator.translate(["hola", ""]) == ["hola", ""]


@pytest.mark.parametrize("sources", [["uno", "dos"], ["\ud800"]])
def test_bad_pairs_are_refused_whole(translator, sources):
    size = len(translator)
    with pytest.raises(InputError):
        translator.add(sources, ["one"], Origin.CORPUS)
    assert translator.add([], [], Origin.CORPUS).start == size


@given(st.lists(st.text() | st.sampled_from(["el gato", "rojo. Yo", " "])).map(" ".join))
def test_any_text_gets_the_same_answer_from_every_query(text):
    for translator in (small_translator(), Translator("es", "en")):
        best = one(translator, text)
        assert bool(best.strip()) == bool(text.strip())
        assert translator.alternatives(text, 2)[0].text == translator.explain(text).text == best


def digest(state):
    if isinstance(state, dict):
        return {key: digest(value) for key, value in state.items()}
    return hashlib.sha1(state.tobytes()).digest() if isinstance(state, np.ndarray) else state


def test_queries_change_nothing_and_do_not_depend_on_each_other(translator):
    lines = [f"Yo veo el gato rojo {word}" for word in ("y", "perros", "viejo", "Zu", "el")] * 4
    before = digest(translator.state())
    expected = [one(translator, line) for line in lines]
    assert translator.translate(lines) == translator.translate(lines, threads=3) == expected
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda line: one(translator, line), lines)) == expected
    translator.complete(lines[0], "We sp")
    assert digest(translator.state()) == before


def test_target_text_steers_the_choice_until_it_is_forgotten():
    translator = Translator("es", "en", learn_targets=False)
    for target in ("big", "large"):
        teach(translator, "casa grande", f"{target} house", "0-1 1-0")
    teach(translator, "una", "a")
    assert len(translator.language_model.words.table) == 0
    for text in ("a big house", "a large house"):
        translator.learn_target_text([text] * 3)
        assert one(translator, "una casa grande") == text
        translator.forget_target_text([text] * 3)
    with pytest.raises(InputError, match="never learned"):
        translator.forget_target_text(["a big house"])


def test_weights_tolerate_other_releases_but_not_nonsense(translator):
    defaults = translator.weights
    translator.weights = {"words": 2, "retired": 1.0}
    assert translator.weights == defaults | {"words": 2.0}
    with pytest.raises(InputError, match="words"):
        translator.weights = {"words": float("nan")}


def test_a_close_match_lends_its_wording():
    translator = Translator("es", "en")
    teach(translator, "ayer ana vio aquel banco verde", "yesterday ana saw that bench green")
    teach(translator, "cada día abre un banco nuevo", "each day opens a bank new")
    teach(translator, "este muy", "this very")
    assert "bench" in one(translator, "ayer ana vio este banco muy verde")
    assert "bank" in one(translator, "cada día abre este banco muy nuevo")

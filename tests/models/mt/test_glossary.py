import pytest

from crowdmt.errors import InputError
from crowdmt.mt.glossary import Glossary, Term
from crowdmt.mt.origin import Origin
from translators import small_translator


def test_a_term_overrules_the_corpus_but_not_an_edit():
    translator, source = small_translator(), "Yo veo el banco."
    translator.glossary.set("banco", "PayPoint")
    assert translator.translate([source]) == ["I see the PayPoint."]
    assert all("PayPoint" in each.text for each in translator.alternatives(source))
    translator.add([source], ["I see the bench."], Origin.EDIT)
    assert translator.translate([source]) == ["I see the bench."]
    assert translator.glossary.broken(source, "I see the bench.") == [Term("banco", "PayPoint")]


def test_a_do_not_translate_term_stays_as_written_until_removed():
    translator, source = small_translator(), "Yo quiero el Gato Rojo."
    translator.glossary.set("gato rojo")
    assert translator.translate([source]) == ["I want the Gato Rojo."]
    assert translator.glossary.remove("GATO  rojo")
    assert translator.translate([source]) == ["I want the red cat."]


def test_a_term_may_be_longer_than_a_phrase_and_open_a_sentence():
    translator, term = small_translator(), "el perro negro y el gato viejo y el libro"
    translator.glossary.set(term, "the whole lot")
    assert translator.translate([term.capitalize() + "."]) == ["The whole lot."]


def test_a_term_is_in_capitals_where_its_whole_sentence_is():
    translator = small_translator()
    translator.glossary.set("banco", "park bench")
    assert translator.translate(["YO VEO EL BANCO."]) == ["I SEE THE PARK BENCH."]


def test_the_longest_term_wins_and_only_whole_words_match():
    glossary = Glossary()
    glossary.set("banco", "bank")
    glossary.set("banco de datos", "database")
    assert glossary.broken("el banco de datos y los bancos", "the Database") == []
    assert glossary.broken("el banco", "the banker") == [Term("banco", "bank")]


@pytest.mark.parametrize("term", [(" ", "x"), ("x", ""), ("x " * 33, None)])
def test_blank_and_overlong_terms_are_refused(term):
    with pytest.raises(InputError, match="1 to 32 words"):
        Glossary().set(*term)

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdmt.arrays.columns import Ragged
from crowdmt.errors import InputError
from crowdmt.mt.results import Basis
from crowdmt.mt.translator import Translator
from translators import flat, small_translator, teach

NEW = "Yo veo el gato rojo."


def test_alternatives_differ_fall_in_score_and_locate_their_words():
    found = small_translator().alternatives(f"{NEW} Yo veo el perro. Yo quiero el gato rojo.", 8)
    assert len({each.text for each in found}) == 8
    assert [each.score for each in found] == sorted((each.score for each in found), reverse=True)
    for text, _, words in found:
        assert all(text[word.start : word.end] == word.text for word in words)
        assert all(0 < word.confidence <= 1 for word in words)


def test_an_unknown_word_is_the_least_sure():
    words = small_translator().alternatives("Yo veo el xilófono negro.")[0].words
    assert min(words, key=lambda word: word.confidence).text == "xilófono"


def test_the_number_of_alternatives_is_bounded():
    with pytest.raises(InputError, match="1 to 100"):
        small_translator().alternatives(NEW, 101)


@pytest.mark.parametrize(
    ("prefix", "expected"),
    [
        ("", "I see the red cat."),
        ("I see the r", "I see the red cat."),
        ("We see ", "We see the red cat."),
        ("I spot that crimson ", "I spot that crimson cat."),
        ("I ha", "I have the red cat."),
    ],
)
def test_completion_follows_what_was_typed(prefix, expected):
    assert small_translator().complete(NEW, prefix) == expected


@given(st.text(), st.sampled_from([NEW, "", "Yo veo el perro. Hola."]))
def test_any_prefix_is_kept_exactly(prefix, source):
    assert small_translator().complete(source, prefix).startswith(prefix)


def test_a_misaligned_pair_is_found_and_corrected():
    """The published story of "peine capitale"."""
    translator = Translator("fr", "en")
    teach(translator, "nous refusons la guerre", "we reject the war", times=3)
    teach(translator, "la paix dure", "the peace lasts")
    source, target = (
        "un délit passible de peine capitale",
        "a crime punishable by capital punishment",
    )
    (culprit,) = teach(translator, source, target, "0-0 1-4 2-5 4-1 4-3 5-2 5-3")
    question = "nous refusons la peine capitale"

    explanation = translator.explain(question)
    assert explanation.text == "we reject the crime punishable by"
    wrong = explanation.phrases[-1]
    assert wrong == ("peine capitale", "crime punishable by", Basis.LEARNED, [culprit])
    assert translator.pair(culprit).source == source

    translator.set_links([culprit], Ragged.from_rows([flat("0-0 1-1 2-2 3-3 4-5 5-4")]))
    assert translator.translate([question]) == ["we reject the capital punishment"]


def test_an_explanation_covers_the_source_and_names_each_basis():
    translator = small_translator()
    translator.glossary.set("viejo", "vintage")
    phrases = translator.explain("Yo veo el perro. Yo tengo el coches viejo Zu.").phrases
    bases = {phrase.source: phrase.basis for phrase in phrases}
    assert bases["Yo veo el perro."] == Basis.KNOWN
    assert [bases[word] for word in ("coches", "viejo", "Zu")] == ["relative", "glossary", "copied"]
    for phrase in phrases:
        assert bool(phrase.pairs) == (phrase.basis not in (Basis.GLOSSARY, Basis.COPIED))
        assert all(phrase.target in translator.pair(pair).target for pair in phrase.pairs)


def test_close_matches_come_best_first_and_leave_when_removed():
    translator = small_translator()
    pairs = teach(translator, "Yo veo el gato rojo hoy.", "I see the red cat today.")
    best, second = translator.matches(NEW, limit=2)
    assert (best.pair.number, best.similarity) == (pairs[0], pytest.approx(6 / 7))
    assert second.similarity == pytest.approx(5 / 6)
    translator.remove(pairs)
    assert translator.matches(NEW)[0] == second
    assert translator.matches("Nada que ver.") == translator.matches("") == []

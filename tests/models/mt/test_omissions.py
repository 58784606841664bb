import re

import numpy as np

from crowdmt.arrays.columns import Ragged
from crowdmt.mt.engine import Engine
from crowdmt.mt.origin import Origin
from crowdmt.mt.translator import Translator
from translators import small_translator

NEGATIVE = re.compile(r"n't|\b(not|no|never|nothing|nobody|cannot|none|nor|without)\b", re.I)


def misaligned_translator():
    """`no` is linked to `not`, except that in a fifth of its pairs it has taken the `I`."""
    pairs = [(f"verbo{n}", f"I verb{n}", [0, 1]) for n in range(200)]
    pairs += [(f"no verbo{n}", f"I do not verb{n}", [0, 2, 1, 3]) for n in range(40)]
    pairs += [(f"no puedo{n}", f"I cannot{n}", [0, 0, 1, 1]) for n in range(10)]
    sources, targets, links = zip(*pairs, strict=True)
    translator = Translator("es", "en")
    numbers = translator.add(sources, targets, Origin.CORPUS)
    translator.set_links(np.array(numbers), Ragged.from_rows(links))
    return translator


def test_a_word_is_not_lost_to_a_translation_that_only_misalignment_supports():
    translator = misaligned_translator()
    translator.weights = {"word_model": 2, "lost_words": 0}
    assert translator.translate(["no verbo150"]) == ["i verb150"]
    translator.weights = {"word_model": 2, "lost_words": -50}
    assert "not" in translator.translate(["no verbo150"])[0].split()


def test_negations_survive_with_little_data(public_data):
    folder = public_data / "parallel/es-en-tatoeba"
    train_es, train_en, dev_es, dev_en = (
        (folder / name).read_text("utf-8").splitlines()
        for name in ("train.es", "train.en", "dev.es", "dev.en")
    )
    engine = Engine("es", "en")
    engine.learn(train_es[:3000], train_en[:3000])
    negative = [
        source
        for source, reference in zip(dev_es, dev_en, strict=True)
        if re.search(r"\bno\b", source, re.I) and NEGATIVE.search(reference)
    ]
    lost = [line for line in engine.translate(negative) if not NEGATIVE.search(line)]
    assert len(negative) > 100
    assert len(lost) <= 0.02 * len(negative)


def test_one_stray_link_does_not_turn_a_bracket_into_a_word():
    translator = Translator("es", "en")
    sources, targets = ["un perro (grande)", "grande"], ["a dog big way", "big"]
    numbers = translator.add(sources, targets, Origin.CORPUS)
    translator.set_links(np.array(numbers), Ragged.from_rows([[0, 0, 1, 1, 3, 2, 4, 3], [0, 0]]))
    assert translator.translate(["perro )"]) == ["dog)"]


def test_a_word_stays_inside_its_brackets():
    assert small_translator().translate(["Yo veo el gato (rojo)."]) == ["I see the cat (red)."]

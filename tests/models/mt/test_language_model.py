import numpy as np

from crowdmt.arrays.columns import Ragged
from crowdmt.mt.kneser_ney import KneserNey
from crowdmt.mt.language_model import CLASS_ORDER, LanguageModel
from crowdmt.mt.word_classes import UNCLASSED, cluster

KINDS, WORDS_OF_A_KIND = 4, 150


def grammatical(lines, seed):
    """Each line has one word of each kind, in the same order."""
    words = np.random.default_rng(seed).integers(WORDS_OF_A_KIND, size=(lines, KINDS))
    return Ragged.from_rows((words + WORDS_OF_A_KIND * np.arange(KINDS)).tolist())


def test_no_class_mixes_words_of_different_kinds():
    classes = cluster(grammatical(4000, 0)).reshape(KINDS, WORDS_OF_A_KIND)
    kinds = [set(row.tolist()) - {UNCLASSED} for row in classes]
    assert all(kinds)
    assert sum(map(len, kinds)) == len(set.union(*kinds))


def test_class_counts_are_those_of_the_text_held_whatever_the_refits():
    model, parts = LanguageModel(), [grammatical(1000, seed) for seed in range(8)]
    for part in parts:
        model.count(part, 1)
    model.count(parts[0], -1)
    expected = KneserNey(CLASS_ORDER)
    for part in parts[1:]:
        expected.learn(model.classify(part))
    assert len(set(model.classify(parts[1]).values)) > KINDS
    assert np.array_equal(model.classes.table.counts(), expected.table.counts())


def test_taking_back_a_large_import_brings_back_the_classes():
    model, first, second = LanguageModel(), grammatical(4000, 0), grammatical(9000, 1)
    model.count(first, 1)
    before = model.classes.table.counts()
    model.count(second, 1)
    model.count(second, -1)
    assert np.array_equal(model.classes.table.counts(), before)


def test_a_class_model_that_holds_only_a_sample_still_forgets_exactly(monkeypatch):
    monkeypatch.setattr("crowdmt.mt.language_model.MAX_TOKENS_CLASSED", 5000)
    model, text = LanguageModel(), grammatical(4000, 0)
    model.count(text, 1)
    before = model.classes.table.counts()
    for sign in (-1, 1):
        assert np.array_equal(model.classes.table.counts(), before) == (sign < 0)
        model.count(text.take(range(500)), sign)
    assert np.array_equal(model.classes.table.counts(), before)

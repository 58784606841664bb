from collections import Counter
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdmt.arrays.columns import Ragged
from crowdmt.errors import InputError
from crowdmt.mt.decoder import Effort
from crowdmt.mt.origin import Origin
from crowdmt.mt.sampling import MAX_SOURCE_WORDS, MAX_UNLINKED_EDGE, Sampling
from crowdmt.mt.translator import Translator
from translators import clone, counts, flat, linked_pairs, sentences, teach

corpora = st.lists(linked_pairs(), min_size=1, max_size=6)


def taught(corpus):
    translator = Translator("es", "en")
    for pair in corpus:
        teach(translator, *pair)
    return translator


def test_the_published_example_gives_15_phrase_pairs():
    source = "La République française supportera ses propres dépens"
    target = "France was ordered to bear its own costs"
    translator = taught([(source, target, "0-0 1-0 2-0 3-1 3-2 3-3 3-4 4-5 5-6 6-7")])
    found = {(pair.source, pair.target) for pair in translator.phrase_pairs(source)}
    assert len(found) == 15
    assert ("supportera ses", "was ordered to bear its") in found
    assert (source.lower(), target.lower()) in found


def by_definition(source, target, links):
    source, target, links = source.split(), target.split(), flat(links)
    links = list(zip(links[::2], links[1::2], strict=True))
    for start, end in combinations(range(len(source) + 1), 2):
        inside = [j for i, j in links if start <= i < end]
        if not inside and end == start + 1:
            yield source[start], ""
        for first, last in combinations(range(len(target) + 1), 2):
            if (
                inside
                and end - start <= MAX_SOURCE_WORDS
                and all((start <= i < end) == (first <= j < last) for i, j in links)
                and max(min(inside) - first, last - 1 - max(inside)) <= MAX_UNLINKED_EDGE
            ):
                yield " ".join(source[start:end]), " ".join(target[first:last])


@given(corpora)
def test_the_index_gives_the_counts_of_a_batch_extraction(corpus):
    translator = taught(corpus)
    translator.effort = Effort(sampling=Sampling(translations=1000))
    found = {
        (pair.source, pair.target): pair.count
        for source, _, _ in corpus
        for pair in translator.phrase_pairs(source)
    }
    assert found == Counter(phrase for pair in corpus for phrase in by_definition(*pair))


@given(corpora, sentences("abcde"))
def test_one_at_a_time_equals_a_batch(corpus, query):
    sources, targets, links = zip(*corpus, strict=True)
    at_once, singly = Translator("es", "en"), taught(corpus)
    pairs = at_once.add(sources, targets, Origin.CORPUS)
    at_once.set_links(pairs, Ragged.from_rows([flat(row) for row in links]))
    assert counts(at_once) == counts(singly)
    assert at_once.alternatives(query) == singly.alternatives(query)


@given(corpora, corpora, st.sampled_from(Origin), sentences("abcde"))
def test_learning_and_forgetting_restores_counts_and_translations(kept, gone, origin, query):
    translator = taught(kept)
    before = counts(translator), translator.alternatives(query), len(translator)
    pairs = [teach(translator, *pair, origin=origin)[0] for pair in gone]
    for pair in [*pairs, pairs[0]]:
        translator.remove([pair])
    assert (counts(translator), translator.alternatives(query), len(translator)) == before


@given(corpora, corpora, corpora)
def test_removing_pairs_from_the_middle_equals_never_learning_them(first, gone, last):
    translator, expected = taught(first + gone + last), taught(first + last)
    translator.remove(range(len(first), len(first) + len(gone)))
    for source, _, _ in first + gone + last:
        assert translator.phrase_pairs(source) == expected.phrase_pairs(source)


@given(corpora)
def test_new_links_replace_the_old_exactly(corpus):
    translator = taught([(source, target, "0-0") for source, target, _ in corpus])
    translator.set_links(range(len(corpus)), Ragged.from_rows([flat(p[2]) for p in corpus]))
    assert counts(translator) == counts(taught(corpus))
    assert [index for link in translator.pair(0).links for index in link] == flat(corpus[0][2])


@given(corpora, linked_pairs(), sentences("abcde"))
def test_a_snapshot_goes_on_as_the_original_does(corpus, edit, query):
    original = taught(corpus)
    original.glossary.set("e", "v")
    original.weights = {"words": 2.0}
    copy = clone(original)
    for translator in (original, copy):
        teach(translator, *edit, origin=Origin.EDIT)
        translator.remove([0])
    assert counts(copy) == counts(original)
    assert copy.alternatives(query) == original.alternatives(query)


@pytest.mark.parametrize(
    ("pairs", "rows", "cause"),
    [
        ([0, 1], [[0, 1], [2, 0]], "pair 1 names a word"),
        ([0], [[0, -1]], "pair 0 names a word"),
        ([0], [[0]], "two indices"),
        ([0, 1], [[0, 0]], "one row"),
        ([2], [[0, 0]], "no pair 2"),
    ],
)
def test_links_that_do_not_fit_change_nothing(pairs, rows, cause):
    translator = taught([("a b", "w x", None), ("c d", "y z", None)])
    before = counts(translator)
    with pytest.raises(InputError, match=cause):
        translator.set_links(pairs, Ragged.from_rows(rows))
    assert counts(translator) == before


def test_links_for_a_removed_pair_are_ignored():
    translator = taught([("a b", "w x", None)])
    translator.remove([0])
    translator.set_links([0], Ragged.from_rows([[0, 0]]))
    assert translator.phrase_pairs("a b") == []
    assert not translator.pair(0).live


def test_past_its_bound_the_operation_model_takes_only_edits_and_stays_exact(monkeypatch):
    monkeypatch.setattr("crowdmt.mt.phrase_store.MAX_MODELLED_WORDS", 3)
    translator = taught([("a b", "w x", None)])
    operations = translator.store.operations.table
    before = operations.counts().tolist()
    teach(translator, "c d", "y z")
    assert operations.counts().tolist() == before
    teach(translator, "d c", "z y", origin=Origin.EDIT)
    assert operations.counts().tolist() != before
    translator.remove([0, 1, 2])
    assert operations.counts().tolist() == []

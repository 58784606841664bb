import re

from crowdmt.sample import load


def words(pairs):
    return [word for source, _ in pairs for word in re.findall(r"\w+", source.lower())]


def test_no_sentence_comes_twice():
    pairs = [pair for part in load() for pair in part]
    assert len(pairs) >= 400
    for side in zip(*pairs, strict=True):
        assert len(set(side)) == len(pairs)


def test_both_sides_are_the_same_kind_of_sentence():
    for part in load():
        for source, target in part:
            assert source[-1] == target[-1]
            assert ("¿" in source) == source.endswith("?")


def test_the_pool_teaches_words_that_the_seed_lacks():
    seed, pool, test = map(words, load())

    def covered(known):
        return sum(word in known for word in test) / len(test)

    assert covered(set(seed)) < 0.7
    assert covered(set(seed + pool)) > 0.95

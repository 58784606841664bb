"""Small translators whose word links are given, so that no test depends on the aligner."""

import copy
from functools import cache

from hypothesis import strategies as st

from crowdmt.arrays.columns import Ragged
from crowdmt.mt.origin import Origin
from crowdmt.mt.translator import Translator
from crowdmt.text.tokens import words

NOUNS = {"perro": "dog", "gato": "cat", "coche": "car", "libro": "book", "banco": "bank"}
ADJECTIVES = {"rojo": "red", "negro": "black", "viejo": "old"}
VERBS = {"veo": "see", "tengo": "have", "quiero": "want"}


def flat(links):
    return [int(index) for link in links.split() for index in link.split("-")]


def teach(translator, source, target, links=None, origin=Origin.CORPUS, times=1):
    """Learn a pair; without `links`, its words are linked in order."""
    size = min(len(words(source)), len(words(target)))
    row = flat(links) if links else [index for index in range(size) for _ in "st"]
    pairs = translator.add([source] * times, [target] * times, origin)
    translator.set_links(pairs, Ragged.from_rows([row] * times))
    return pairs


@cache
def _taught():
    translator = Translator("es", "en")
    for verb, does in VERBS.items():
        for noun, thing in NOUNS.items():
            source, target = f"Yo {verb} el {noun}", f"I {does} the"
            teach(translator, f"{source}.", f"{target} {thing}.")
            for adjective, quality in ADJECTIVES.items():
                if (noun, adjective) != ("gato", "rojo"):
                    links = "0-0 1-1 2-2 3-4 4-3 5-5"
                    teach(
                        translator, f"{source} {adjective}.", f"{target} {quality} {thing}.", links
                    )
    return translator


def clone(translator):
    return Translator.from_state(copy.deepcopy(translator.state()))


def small_translator():
    """Knows "Yo VERB el NOUN [ADJECTIVE]." for every choice but the red cat."""
    return clone(_taught())


def sentences(alphabet):
    return st.lists(st.sampled_from(alphabet), min_size=1, max_size=9).map(" ".join)


@st.composite
def linked_pairs(draw):
    source, target = draw(sentences("abcd")), draw(sentences("wxyz"))
    link = st.tuples(*(st.integers(0, len(text.split()) - 1) for text in (source, target)))
    links = sorted(draw(st.sets(link, min_size=1, max_size=8)))
    return source, target, " ".join(f"{i}-{j}" for i, j in links)


def counts(translator):
    """Every count table, in a form that is equal when the counts are."""
    store, language = translator.store, translator.language_model
    tables = store.lexicon, store.operations.table, language.words.table, store.occurrences.heads
    return [table.counts().tolist() for table in tables]

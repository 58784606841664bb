import random
from copy import deepcopy

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdmt.errors import InputError
from crowdmt.mt.alignment import training
from crowdmt.mt.alignment.aligner import MAX_TOKENS, Aligner
from crowdmt.mt.alignment.links import Alignments, format_links

NOUNS = {"casa": "house", "mesa": "table", "silla": "chair", "puerta": "door", "flor": "bloom"}
COLOURS = {"roja": "red", "azul": "blue", "verde": "green", "negra": "black", "blanca": "white"}
VERBS = {"veo": "see", "quiero": "want", "pinto": "paint", "vendo": "sell"}
RIGHT_LINKS = "0-0 1-1 2-3 3-2"

sentences = st.lists(st.sampled_from("abcdef"), max_size=6).map(" ".join)
corpora = st.lists(st.tuples(sentences, sentences), max_size=6).map(
    lambda pairs: ([pair[0] for pair in pairs], [pair[1] for pair in pairs])
)


def corpus(size):
    draw = random.Random(0).choice
    rows = [[draw(list(words)) for words in (VERBS, NOUNS, COLOURS)] for _ in range(size)]
    return (
        [f"{verb} la {noun} {colour}" for verb, noun, colour in rows],
        [f"{VERBS[verb]} the {COLOURS[colour]} {NOUNS[noun]}" for verb, noun, colour in rows],
    )


def learn(aligner, sources, targets):
    pairs = aligner.add(sources, targets)
    alignments = aligner.propose(pairs)
    aligner.accept(pairs, alignments)
    return format_links(alignments.links)


@pytest.fixture
def trained():
    aligner = Aligner()
    learn(aligner, *corpus(100))
    return aligner


def counts(aligner):
    model = aligner.counts
    by_unit = [column for side in model.lexicons for column in (side.uses, side.linked)]
    return deepcopy(
        [model.links.counts(), model.jumps, model.tokens]
        + [np.trim_zeros(column.view, "b") for column in by_unit]
    )


def test_learns_reordering_from_the_text_alone():
    assert set(learn(Aligner(), *corpus(100))) == {RIGHT_LINKS}


def test_new_words_take_the_places_that_known_ones_leave(trained):
    assert learn(trained, ["veo la ventana roja"], ["see the red window"]) == [RIGHT_LINKS]


def test_spelling_and_stems_place_new_words(trained):
    assert learn(trained, ["veo hospital moderno"], ["see modern hospital"]) == ["0-0 1-2 2-1"]
    assert learn(trained, ["vendo mesas negras"], ["sell blackish tables"]) == ["0-0 1-2 2-1"]


def test_one_at_a_time_ends_as_well_as_at_once():
    aligner, links = Aligner(), []
    for source, target in zip(*corpus(200), strict=True):
        links += learn(aligner, [source], [target])
        while len(due := aligner.revisits_due()):
            alignments = aligner.propose(due)
            aligner.accept(due, alignments)
            for pair, line in zip(due, format_links(alignments.links), strict=True):
                links[pair] = line
    assert links.count(RIGHT_LINKS) >= 190


@given(corpora, corpora)
def test_removing_restores_the_counts(kept, removed):
    aligner = Aligner()
    learn(aligner, *kept)
    before, first = counts(aligner), len(aligner)
    learn(aligner, *removed)
    pairs = np.arange(first, len(aligner))
    again = aligner.propose(pairs)
    aligner.accept(pairs, again)
    aligner.remove(np.concatenate((pairs, pairs)))
    aligner.remove(pairs)
    aligner.accept(pairs, again)
    np.testing.assert_equal(counts(aligner), before)


@given(st.lists(corpora, max_size=4))
def test_a_replay_from_stored_lines_equals_the_live_state(batches):
    live, replay = Aligner(), Aligner()

    def decide(pairs):
        alignments = live.propose(pairs)
        live.accept(pairs, alignments)
        replay.accept(pairs, Alignments.from_lines(*alignments.to_lines()))

    for batch in batches:
        replay = Aligner.from_state(deepcopy(replay.state()))
        replay.add(*batch)
        decide(live.add(*batch))
        while len(due := live.revisits_due()):
            decide(due)
    np.testing.assert_equal(replay.state(), live.state())


def test_queries_change_nothing_and_repeat(trained):
    pairs = [3, *trained.add(["veo algo nuevo"], ["see something new"])]
    before = deepcopy(trained.state())
    assert trained.propose(pairs).to_lines() == trained.propose(pairs).to_lines()
    trained.align_tokens([["otra", "cosa"]], [["another", "thing"]])
    trained.revisits_due()
    np.testing.assert_equal(trained.state(), before)


def test_a_correction_counts_at_once_and_is_never_overridden():
    aligner = Aligner()
    learn(aligner, ["uno dos"], ["x y"])
    aligner.correct(0, [0, 1, 1, 0])
    corrected = counts(aligner)
    aligner.accept([0], Alignments.from_lines(["0-0 1-1"], ["0 1"], ["0 1"]))
    np.testing.assert_equal(counts(aligner), corrected)
    assert learn(aligner, ["tres uno"], ["z y"]) == ["0-0 1-1"]
    learn(aligner, *corpus(20))
    assert aligner.revisits_due().tolist() == [1]


def test_corrections_can_be_taken_back(trained):
    (unaligned,) = trained.add(["veo la casa"], ["see the house"])
    before = counts(trained)
    for pair in (0, unaligned):
        trained.correct(pair, [0, 2])
        trained.correct(pair, [1, 2])
    restored = Aligner.from_state(deepcopy(trained.state()))
    for pair in (0, 0, 1, unaligned):
        restored.uncorrect(pair)
    np.testing.assert_equal(counts(restored), before)
    assert restored.is_open([0, unaligned]).all()


def test_an_alignment_that_a_correction_overruled_counts_once_that_is_taken_back(trained):
    newer = Alignments.from_lines(["0-0"], ["0 - - -"], ["0 - - -"])
    uncorrected = Aligner.from_state(deepcopy(trained.state()))
    uncorrected.accept([0], newer)
    trained.correct(0, [0, 2])
    trained.accept([0], newer)
    trained.uncorrect(0)
    np.testing.assert_equal(counts(trained), counts(uncorrected))


def test_unusable_pairs_keep_their_numbers_and_get_no_links():
    long = "la " * (MAX_TOKENS + 1)
    links = learn(Aligner(), ["", "casa", long, "casa"], ["house", " ", "the", "house"])
    assert links == ["", "", "", "0-0"]


def test_the_longest_pair_is_aligned():
    line = " ".join(f"{number:x}" for number in range(MAX_TOKENS))
    (links,) = learn(Aligner(), [line], [line])
    assert links == " ".join(f"{at}-{at}" for at in range(MAX_TOKENS))


@pytest.mark.parametrize(
    "misuse",
    [
        lambda aligner: aligner.add(["uno"], []),
        lambda aligner: aligner.propose([100]),
        lambda aligner: aligner.remove([0, -1]),
        lambda aligner: aligner.correct(0, [0, 0, 4, 0]),
        lambda aligner: aligner.correct(0, [0, 0, 1]),
        lambda aligner: aligner.accept([0], Alignments.from_lines([""], ["0"], ["0"])),
        lambda aligner: aligner.accept([0], Alignments.from_lines([""], ["0 1 2 4"], ["- - - -"])),
        lambda aligner: aligner.accept([0, 0], aligner.propose([0, 1])),
    ],
)
def test_misuse_is_refused_and_changes_nothing(trained, misuse):
    before = deepcopy(trained.state())
    with pytest.raises(InputError):
        misuse(trained)
    np.testing.assert_equal(trained.state(), before)


def test_links_index_the_callers_tokens(trained):
    links = trained.align_tokens(
        [["Veo", "la", "(casa", "roja)"], []], [["See", "the", "(red", "house)"], ["x"]]
    )
    assert {"0-0", "1-1", "2-3", "3-2"} <= set(format_links(links)[0].split())
    assert links.values.max() == 3
    assert links.lengths()[1] == 0


@pytest.mark.parametrize("limit", ["GROUP_CELLS", "_CELLS_WORTH_HALVING"])
def test_a_large_batch_is_aligned_in_groups(limit, monkeypatch):
    monkeypatch.setattr(training, limit, 1500)
    assert learn(Aligner(), *corpus(300)) == [RIGHT_LINKS] * 300


def test_error_rate_on_gold_alignments(public_data):
    sources, targets, gold = (
        (public_data / "alignment/fr-en-hansards" / f"gold.{name}").read_text("utf-8").splitlines()
        for name in ("fr", "en", "align")
    )
    links = Aligner().align_tokens([s.split() for s in sources], [t.split() for t in targets])
    right = total = 0
    for found, line in zip(map(str.split, format_links(links)), gold, strict=True):
        sure = [link for link in line.split() if "-" in link]
        right += sum(link in found for link in sure + line.replace("?", "-").split())
        total += len(found) + len(sure)
    assert 1 - right / total < 0.13

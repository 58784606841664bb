import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sacrebleu.metrics import BLEU

from crowdmt.arrays.columns import Ragged
from crowdmt.errors import InputError
from crowdmt.mt.decoder import Decoder, Effort
from crowdmt.mt.expected_bleu import Lists, expected_log_bleu, statistics
from crowdmt.mt.features import as_vector
from translators import NOUNS, small_translator

SOURCES = [f"Yo veo el {noun} negro" for noun in NOUNS]
REFERENCES = [f"I see the black {thing}" for thing in NOUNS.values()]
rows = st.lists(st.integers(0, 3), min_size=1, max_size=12)


@given(rows, st.lists(rows, min_size=1, max_size=3))
def test_statistics_are_sacrebleus(hypothesis, references):
    texts = [" ".join(map(str, row)) for row in (hypothesis, *references)]
    expected = BLEU(effective_order=True).sentence_score(texts[0], texts[1:])
    found = statistics(Ragged.from_rows([hypothesis]), Ragged.from_rows(references))[0]
    assert found.tolist() == [*expected.counts, *expected.totals, expected.ref_len]


def test_the_gradient_agrees_with_finite_differences():
    random = np.random.default_rng(0)
    lists = Lists(random.normal(size=(12, 3)), random.uniform(5, 9, (12, 9)), np.array([0, 5, 6]))
    weights = random.normal(size=3)
    value, gradient = expected_log_bleu(lists, weights)
    slopes = [
        (expected_log_bleu(lists, weights + step)[0] - value) / 1e-6 for step in np.eye(3) * 1e-6
    ]
    assert gradient == pytest.approx(slopes, abs=1e-5)


def test_a_derivations_features_give_its_score():
    translator = small_translator()
    decoder = Decoder(translator, ["el gato rojo yo veo perros Zu ."], Effort())
    found, (candidates, places, _) = decoder.derive(0, 20), decoder.options
    assert len(found.scores) == 20
    for rank, score in enumerate(found.scores):
        used = places[found.options.row(rank)]
        pair, place = candidates.features[used["candidate"]].sum(0), used["features"].sum(0)
        features = np.concatenate((found.features[rank], pair, place))
        assert features @ as_vector(translator.weights) == pytest.approx(score, abs=1e-3)


def test_tuning_repairs_bad_weights_and_leaves_the_translator_alone():
    translator = small_translator()
    translator.weights = {"word_model": -1, "distortion": 2}
    before, rounds = translator.weights, []
    assert translator.translate(SOURCES) != REFERENCES
    tuned = translator.tune(SOURCES, REFERENCES, progress=lambda *done: rounds.append(done))
    assert translator.weights == before
    assert rounds[-1][0] == rounds[-1][1]
    assert translator.tune(SOURCES, [[text] for text in REFERENCES]) == tuned
    translator.weights = tuned
    assert translator.translate(SOURCES) == REFERENCES


def test_weights_that_cannot_be_bettered_are_kept():
    translator = small_translator()
    assert translator.tune(SOURCES, REFERENCES) == translator.weights


def test_blank_and_learned_pairs_are_no_use_for_tuning():
    with pytest.raises(InputError, match="nothing to tune on"):
        small_translator().tune(["", "hola", "Yo veo el perro."], ["x", " ", "I see the dog."])

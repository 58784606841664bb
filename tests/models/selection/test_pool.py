import copy
import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdmt import sample
from crowdmt.arrays.columns import Ragged
from crowdmt.errors import InputError
from crowdmt.selection.names import STRATEGIES
from crowdmt.selection.pool import Pool
from crowdmt.text.tokens import count_words, words

sentence = st.lists(st.sampled_from("abcde"), min_size=1, max_size=6).map(" ".join)
texts = st.lists(sentence, max_size=25)


def pool_of(lines, covered=()):
    pool = Pool()
    pool.add(lines)
    pool.learn(covered)
    return pool


def picked(pool, strategy="dwds", **limits):
    return [pool.text(pick.number) for pick in pool.propose(strategy, **limits or {"words": 10**6})]


def ngrams(text):
    tokens = words(text)
    return [tuple(tokens[i : i + n]) for n in (1, 2, 3) for i in range(len(tokens) - n + 1)]


def published_scores(strategy, untranslated, translated):
    in_pool = Counter(x for text in untranslated for x in ngrams(text))
    covered = Counter(x for text in translated for x in ngrams(text))
    size, scores = in_pool.total(), {}
    for text in untranslated:
        phrases = set(ngrams(text))
        d = sum(in_pool[x] / size * math.exp(-covered[x]) for x in phrases) / len(phrases)
        u = sum(x not in covered for x in phrases) / len(phrases)
        scores[text] = 2 * d * u / (d + u) if strategy == "dwds" else u
    return scores


def assert_follows_formula(pool, picks, strategy, lines, translated):
    translated = list(translated)
    for pick in picks:
        held = set(translated)
        scores = published_scores(strategy, [x for x in lines if x not in held], translated)
        assert pick.score == pytest.approx(scores[pool.text(pick.number)], rel=1e-9)
        assert pick.score == pytest.approx(max(scores.values()), rel=1e-9)
        translated.append(pool.text(pick.number))


def test_dwds_worked_out_on_paper():
    # U has 9 n-grams: a b "a b", a c "a c", d e "d e". L has "b".
    pool = pool_of(["a b", "a c", "d e"], covered=["b"])
    first, second, third = pool.propose("dwds", sentences=3)
    # "a c": d = (2 + 1 + 1) / 9 / 3 = 4/27 and u = 1.
    assert first[:2] == (1, pytest.approx(8 / 31))
    # U is down to 6 n-grams. "d e": d = 3/6/3 and u = 1.
    assert second[:2] == (2, pytest.approx(2 / 7))
    # "a b": both words are in L once, so d = (2/e + 1) / 3 / 3 and u = 1/3.
    d = (2 / math.e + 1) / 9
    assert third[:2] == (0, pytest.approx(2 * d / 3 / (d + 1 / 3)))


@pytest.mark.parametrize("strategy", ["dwds", "div"])
@given(lines=texts, later=texts, covered=texts, first=st.integers(0, 5))
def test_fast_picks_are_the_formulas_as_the_pool_changes(strategy, lines, later, covered, first):
    pool = pool_of(lines)
    taken = pool.select(strategy, sentences=first)
    assert_follows_formula(pool, taken, strategy, lines, [])
    held = [pool.text(pick.number) for pick in taken]

    def check(lines, taken, covered=()):
        held = [*(set(taken) - set(covered)), *covered]
        picks = pool.propose(strategy, sentences=100)
        assert len(picks) == len(set(lines) - set(held))
        assert_follows_formula(pool, picks, strategy, lines, held)

    pairs = pool.learn(covered)
    check(lines, held, covered)
    check(lines, held, covered)
    pool.add(later)
    pool.release(pick.number for pick in taken[:2])
    check(lines + later, held[2:], covered)
    pool.forget(pairs)
    check(lines + later, held[2:])


def test_fast_dwds_is_the_formula_on_real_text(public_data):
    lines = (public_data / "parallel/es-en-tatoeba/dev.es").read_text("utf-8").splitlines()
    lines = list({tuple(filter(str.isalpha, words(line))): line for line in lines}.values())
    pool = pool_of(lines[50:], covered=lines[:50])
    assert_follows_formula(pool, pool.propose("dwds", sentences=40), "dwds", lines[50:], lines[:50])


@given(lines=texts, strategy=st.sampled_from(STRATEGIES), budget=st.integers(0, 40))
def test_propose_changes_nothing_and_fills_the_budget(lines, strategy, budget):
    pool = pool_of(lines, covered=["a b"])
    before = copy.deepcopy(pool.state())
    chosen = picked(pool, strategy, words=budget)
    np.testing.assert_equal(pool.state(), before)
    assert chosen == picked(Pool.from_state(before), strategy, words=budget)
    left = budget - sum(map(count_words, chosen))
    assert left >= 0 and len(set(chosen)) == len(chosen)
    assert all(count_words(text) > left for text in set(lines) - {*chosen, "a b"})


@given(lines=texts, other=texts, strategy=st.sampled_from(STRATEGIES))
def test_everything_can_be_taken_back(lines, other, strategy):
    pool = pool_of(lines)
    before = pool.propose(strategy, sentences=30)
    pairs = pool.learn(other)
    pool.align(np.array(pairs), Ragged.from_rows([[0, 0]] * len(pairs)))
    added = pool.add(other)
    taken = pool.select(strategy, sentences=5)
    pool.remove(added)
    pool.release(pick.number for pick in taken)
    pool.forget(pairs)
    pool.forget(pairs)
    assert pool.propose(strategy, sentences=30) == before


@given(lines=texts, strategy=st.sampled_from(STRATEGIES))
def test_one_at_a_time_equals_a_batch(lines, strategy):
    pool = Pool()
    for line in lines:
        pool.add([line])
    singly = [pick for _ in lines for pick in pool.select(strategy, sentences=1)]
    assert singly == pool_of(lines).propose(strategy, sentences=len(lines))


def test_gain_worked_out_on_paper():
    # A word is worth 40 and an opening word 12; all but 1 of a sentence's own share is left out.
    pool = pool_of(["a b", "a c", "a b", "d"], covered=["x b"])
    first, second = pool.propose("gain", sentences=2)
    assert first == (
        1,
        pytest.approx((41 + 13 + 1 + 1 + 1) / 40 / 2),
        "“a” is new; “c” is new; “a c” is new",
    )
    assert second[:2] == (0, pytest.approx(((41 + 13 + 1) * 0.21 + 1 + 1) / 40 / 2))


def test_what_people_ask_for_is_picked_first():
    pool = pool_of(["el gato", "el gato come", "un tractor rojo"])
    assert picked(pool, "gain", sentences=1) == ["el gato"]
    assert picked(pool, "gain", sentences=1, wanted=["mi tractor"]) == ["un tractor rojo"]
    assert picked(pool, "gain", sentences=1) == ["el gato"]
    pool.ask(["mi tractor"])
    assert picked(pool, "gain", sentences=1) == ["un tractor rojo"]


def test_words_that_recur_around_a_gap_are_in_demand():
    lines = ["p ne a pas", "s pas d ne"]
    fresh = [pool_of([line, "t ne e pas u v w x y z"]).propose(words=4) for line in lines]
    assert fresh[0][0].score - fresh[1][0].score == pytest.approx(6 / 40 / 4)


def test_text_like_the_wanted_text_leads_to_more_of_its_domain():
    other = [f"hoy {a} come {b}" for a in "abcdefghij" for b in "klmnopqrst"]
    near = [f"motor freno rueda eje {word}" for word in ("uno", "dos")]
    far = ["rueda eje chasis", "eje rueda chasis", "el chasis"]
    pool = pool_of(other + near + far)
    assert set(picked(pool, "gain", sentences=5, wanted=["motor freno"])) == {*near, *far}


def test_coverage_counts_running_words_and_phrases():
    pool = pool_of(["a b c", "a d !", "404"], covered=["a b"])
    assert pool.coverage() == (3 / 5, 1 / 4, 0)
    assert Pool().coverage() == (0, 0, 0)


ACTIONS = ["add", "learn", "align", "forget", "ask", "select", "propose", "aside", "release"]


@pytest.mark.parametrize("strategy", STRATEGIES)
@given(lines=texts, steps=st.lists(st.tuples(st.sampled_from(ACTIONS), texts, st.integers(0, 9))))
def test_a_remembered_ranking_picks_what_a_fresh_one_does(strategy, lines, steps):
    pool, pairs = pool_of(["a", *lines]), range(0)
    for action, some, size in steps:
        match action:
            case "add":
                pool.add(some)
            case "learn":
                pairs = pool.learn(some)
            case "align":
                pool.align(np.array(pairs), Ragged.from_rows([[size % 3, 0]] * len(pairs)))
            case "forget":
                pool.forget(pairs)
            case "ask":
                pool.ask(some, join=size > 4)
            case "propose":
                pool.propose(strategy, words=size)
            case "aside":
                pool.set_aside([size % len(pool)])
            case "release":
                pool.release([size % len(pool)])
        fresh = Pool.from_state(copy.deepcopy(pool.state()))
        assert pool.select(strategy, words=size) == fresh.select(strategy, words=size)


def test_threads_change_no_pick(monkeypatch):
    lines = [source for source, _ in sample.load().pool]
    alone = pool_of(lines).propose(sentences=30)
    monkeypatch.setattr("crowdmt.selection.picker.SENTENCES_PER_THREAD", 7)
    assert pool_of(lines).propose(sentences=30) == alone


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_a_sentence_is_reserved_until_every_set_lets_it_go(strategy):
    pool = Pool()
    pool.add(["el gato negro", "el perro negro", "¡El gato negro!"])
    pool.propose(strategy, sentences=0)
    dev, test = pool.reserve(["El gato, negro."]), pool.reserve(["el gato negro"])
    pool.unreserve(dev)
    pool.unreserve(dev)
    assert [pick.number for pick in pool.select(strategy, sentences=3)] == [1]
    assert (pool.counts()["reserved"], pool.counts()["near_repeats"]) == (2, 0)
    pool.unreserve(test)
    assert len(pool.select(strategy, sentences=3)) == 1


def test_a_removed_text_gives_way_to_its_copy():
    pool = pool_of(["Hola  mundo", "hola mundo"])
    pool.remove([0])
    assert picked(pool) == ["hola mundo"]


def test_random_choice_is_even_and_follows_the_seed():
    pool = pool_of(list("abcd"))
    firsts = Counter(picked(pool, "random", sentences=1, seed=seed)[0] for seed in range(400))
    assert all(70 < firsts[text] < 130 for text in "abcd")


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_junk_is_passed_over_and_counted(strategy):
    long = "Ayer por la tarde fuimos todos juntos al {} que está junto al río."
    good = ["Tengo 3 gatos.", "<b>Hola</b>", "¡¿Qué?!", long.format("mercado")]
    near = ["Tengo 25 gatos", long.format("parque")]
    junk = ["", "12 345,6", "<br/> <hr>", "https://example.org/a", "| --- | --- |", "Tel 9 55 01"]
    other = ["TENGO 3 GATOS.", "Привет, мир", "palabra " * 5000, "Ya está."]
    pool = pool_of(good + near + junk + other, covered=["ya está."])
    chosen = picked(pool, strategy)
    assert len(chosen) == len(good) and set(chosen) <= {*good, *near}
    assert pool.counts() == {
        "sentences": 16,
        "available": 4,
        "taken": 0,
        "covered": 1,
        "repeats": 1,
        "reserved": 0,
        "near_repeats": 2,
        "not_text": 6,
        "wrong_script": 1,
        "too_long": 1,
        "set_aside": 0,
    }


def test_mixed_writing_is_not_the_wrong_script():
    japanese = ["私はコーヒーが好きです。", "ありがとう", "Pythonで書きました。", "東京"]
    assert set(picked(pool_of([*japanese, "Good morning"]))) == set(japanese)
    serbian = ["Добар дан", "Хвала лепо", "Лаку ноћ", "Dobro jutro", "Vidimo se"]
    assert set(picked(pool_of(serbian))) == set(serbian)


@pytest.mark.parametrize(
    ("language", "expected"),
    [
        ("es-MX", "Hola"),
        ("ru", "Да Нет Там"),
        ("sr", "Да Нет Там"),
        ("qqq", "Да Нет Там"),
        ("ur", "Да Нет Там"),
    ],
)
def test_the_languages_own_script_wins_unless_the_pool_has_next_to_none(language, expected):
    pool = Pool(language)
    assert pool.counts()["available"] == 0
    pool.add(["Да", "Нет", "Там", "Hola"])
    assert set(picked(pool)) == set(expected.split())


def test_bad_requests_are_refused():
    pool = pool_of(["a"])
    with pytest.raises(InputError, match="no strategy 'best'"):
        pool.propose("best", words=1)
    with pytest.raises(InputError, match="how many"):
        pool.propose()
    with pytest.raises(InputError, match="number 1"):
        pool.take([0, 1])
    assert pool.counts()["taken"] == 0

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdmt.text.sentences import join_translations, split_sentences
from crowdmt.text.tokens import Tokens, join, words


@pytest.mark.parametrize(
    "marked",
    [
        "Hola. |¿Qué tal? |¡Bien!",
        'He said "Go." |She went.',
        '"Why?" he asked.',
        "Dr. Wu and J. Silva met the U.S. Army. |It rained.",
        "It costs 3.50 at No. 5, e.g. here.",
        "1. Open it. |Close it.",
        "A title\n\n|a line",
        "uno\u2028dos",
        "行く。|「来る？」と聞いた。",
        "यह घर है। |वह बड़ा है।",
        "یہ گھر ہے۔ |کیا ہے؟",
        "<b>Stop.</b> |Go.",
    ],
)
def test_sentences_end_at_the_marks(marked):
    found = split_sentences(marked.replace("|", "")).sentences
    assert found == [sentence.strip() for sentence in marked.split("|")]


@given(st.text() | st.text('aA1 .,?"\n。猫'), st.integers(1, 5))
def test_nothing_is_lost_and_pieces_are_bounded(text, limit):
    split = split_sentences(text, limit)
    assert join(Tokens(*split)) == text
    assert all(0 < len(words(piece)) <= limit for piece in split.sentences)


def test_a_long_sentence_is_cut_after_clauses():
    pieces = split_sentences("uno dos tres cuatro cinco, " * 1000, 40).sentences
    assert len(pieces) > 100
    assert all(piece.endswith(",") for piece in pieces)


def test_no_limit_keeps_a_sentence_whole():
    assert len(split_sentences("uno " * 500, None).sentences) == 1


def test_translations_keep_the_layout_and_their_own_spacing():
    assert join_translations(split_sentences(" Sí.\n\nNo. "), ["Yes.", "No."]) == " Yes.\n\nNo. "
    assert join_translations(split_sentences("Yes. No."), ["はい。", "いや。"]) == "はい。いや。"
    assert join_translations(split_sentences("はい。いや。"), ["Yes.", "No."]) == "Yes. No."

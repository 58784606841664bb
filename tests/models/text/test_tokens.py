import subprocess
import sys
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdmt.text.parts import distinct_parts
from crowdmt.text.tokens import (
    count_words,
    fold,
    is_number,
    is_placeholder,
    join,
    normalise,
    tokenise,
    words,
)

PIECES = [
    *"aÉ1 \n.,'s%{}<>/=\"@&;(猫カー\u0301\u200d\u200b\x1c\u2028",
    "http://",
    '<a b="c d">',
    "{{ x }}",
]
any_text = st.text() | st.lists(st.sampled_from(PIECES)).map("".join)


@given(any_text)
def test_joining_gives_any_text_back(text):
    assert join(tokenise(text)) == text


@given(any_text)
def test_words_are_the_folded_tokens(text):
    assert words(text) == [fold(token) for token in tokenise(text).tokens]
    assert all(words(text))


@given(any_text)
def test_parts_can_be_tokenised_apart(text):
    parts, line = distinct_parts([text])
    assert [word for part in line.values for word in words(parts[part])] == words(text)


@pytest.mark.parametrize(
    "text",
    [
        "Ẹ káàárọ̀",
        "नमस्ते दुनिया",
        "می\u200cخواهم",
        "ශ්\u200dරී",
        "ng'ombe",
        "ñe'ẽ",
        "oʻzbek o'zbek",
        "col·legi",
        "안녕하세요 세계",
        "COVID-19 3,000.5 10:30 os.path .txt",
        "👨\u200d👩\u200d👧 🇰🇪",
    ],
)
@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_words_stay_whole(text, form):
    text = unicodedata.normalize(form, text)
    assert tokenise(text).tokens == text.split()
    assert count_words(text) == len(text.split())


def test_punctuation_and_the_possessive_are_cut_off():
    assert words("¿Tom's (dog), don't...?") == [
        *["¿", "tom", "'s", "(", "dog", ")", ",", "don't", "...", "?"]
    ]


def test_two_unicode_forms_agree():
    assert words("Cafe\u0301") == words("café")
    assert normalise(" cafe\u0301 \t solo\n") == "café solo"


def test_turkish_capital_folds_to_the_same_word():
    assert words("İyi") == words("iyi")


@pytest.mark.parametrize(
    ("text", "units"),
    [
        ("私はコーヒーを飲む。", "私 は コーヒー を 飲 む 。"),
        ("我有3个iPad", "我 有 3 个 ipad"),
        ("ฉันเป็นครู", "ฉั น เป็ น ค รู"),
        ("ខ្ញុំ\u200bទៅ", "ខ្ញុំ ទៅ"),
        ("မြန်မာ", "မြန် မာ"),
        ("བོད་སྐད།", "བོད་ སྐད །"),
    ],
)
def test_scripts_without_spaces_have_learnable_units(text, units):
    assert words(text) == units.split()


def test_words_are_counted_sensibly_without_spaces():
    assert count_words("我们今天学习中文。") == 4
    assert count_words("猫") == 1
    assert count_words("Python を使う") == 3
    assert count_words(" ") == 0


@pytest.mark.parametrize(
    "placeholder",
    [
        *["%(name)s", "%s", "%1$d", "%.2f", "{count}", "{}", "{{ name }}", "${HOME}", "[X12X]"],
        *["https://example.org/a?b=1", "https://example.org/A_(b)", "ana@example.org"],
        *['<g id="1">', "</g>", '<x id="2"/>', "<br />", "&amp;"],
    ],
)
def test_a_placeholder_is_one_token(placeholder):
    assert tokenise(f"Hola ({placeholder}).").tokens == ["Hola", "(", placeholder, ")", "."]
    assert is_placeholder(placeholder)
    assert is_placeholder(fold(placeholder))


@pytest.mark.parametrize("text", ["50%de", "a < b y c > d", "[X]", "|||", "{a b}", "R&D"])
def test_ordinary_text_has_no_placeholder(text):
    assert not any(map(is_placeholder, words(text)))


def test_numbers_in_any_script():
    assert all(map(is_number, ["7", "3,000.5", "2020-01-05", "۱۲۳", "१२"]))
    assert not any(map(is_number, ["3rd", ".", ""]))


@pytest.mark.parametrize("piece", ["a", "a.", "a+", "<a ", "{", "http://", "\u0301", "'", "1,"])
def test_long_runs_do_not_hang(piece):
    text = piece * 30_000
    assert join(tokenise(text)) == text


def test_needs_no_numpy():
    code = "import sys, crowdmt.text.sentences; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0

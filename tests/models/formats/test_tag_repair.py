import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdmt.formats.tags import has_tags, repaired, without_tags

SOURCE = "Traiga su <1>tarjeta de vacunación</1> y <2>su pasaporte</2>."
TAGS = ["<1>", "</1>", "<2>", "</2>"]


@pytest.mark.parametrize(
    ("typed", "kept"),
    [
        ("Bring your vaccination card and <2>your passport</2>.", "<2>your passport</2>."),
        ("Bring <1>your vaccination card</1> and your passport.", "<1>your vaccination card</1>"),
        ("<2>Your passport</2> and your vaccination card</1>, please.", "<2>Your passport</2>"),
    ],
)
def test_a_pair_that_was_placed_soundly_stays(typed, kept):
    text = repaired(typed, SOURCE, TAGS)
    assert has_tags(text, TAGS)
    assert kept in text


@given(st.lists(st.sampled_from([*TAGS, "<3/>", "card ", "and ", "pass", ". "]), max_size=12))
def test_any_repair_is_sound_and_keeps_the_letters(pieces):
    typed, tags = "".join(["Bring ", *pieces]), [*TAGS, "<3/>"]
    text = repaired(typed, f"{SOURCE}<3/>", tags)
    assert has_tags(text, tags)
    assert without_tags(text, tags).replace(" ", "") == without_tags(typed, tags).replace(" ", "")

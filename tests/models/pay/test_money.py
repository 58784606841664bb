import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdmt.errors import InputError
from crowdmt.pay.money import MAX_UNITS, UNIT, in_coins, parse, to_decimal


@given(st.integers(0, MAX_UNITS * UNIT))
def test_an_amount_survives_being_written_out(amount):
    written = str(to_decimal(amount))
    assert parse(written) == amount
    assert "E" not in written


@given(st.integers(0, 10**12), st.integers(0, 3))
def test_coins_leave_less_than_one_coin_over(amount, places):
    assert 0 <= amount - in_coins(amount, places) < UNIT / 10**places
    assert to_decimal(in_coins(amount, places), places).as_tuple().exponent == -places


@pytest.mark.parametrize("text", ["", "1,50", "$4", "-1", "NaN", "sNaN", "inf", "1e99", "1e-7"])
def test_what_is_no_amount_is_refused(text):
    with pytest.raises(InputError):
        parse(text)

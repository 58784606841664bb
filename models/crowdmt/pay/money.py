"""Amounts are whole millionths of a currency unit, so that sums are exact at any rate per word."""

from decimal import Decimal, InvalidOperation

from crowdmt.errors import InputError

PLACES = 6
UNIT = 1_000_000
MAX_UNITS = 1_000_000_000


def parse(amount: str | Decimal) -> int:
    """
    >>> parse("0.015")
    15000
    """
    try:
        value = Decimal(amount)
    except InvalidOperation:
        raise InputError(f"{amount!r:.40} is not an amount; write it as in 4.25") from None
    if not value.is_finite() or not 0 <= value <= MAX_UNITS:
        raise InputError(f"an amount must be from 0 to {MAX_UNITS:,}, not {amount!s:.40}")
    if value != round(value, PLACES):
        raise InputError(f"an amount has at most {PLACES} decimal places, unlike {amount!s:.40}")
    return int(value * UNIT)


def to_decimal(amount: int, places: int = 2) -> Decimal:
    """The exact amount, with more than `places` decimal places only where it needs them.

    >>> str(to_decimal(4_500_000)), str(to_decimal(15_000))
    ('4.50', '0.015')
    """
    exact = Decimal(amount).scaleb(-PLACES)
    return round(exact, next(n for n in range(places, PLACES + 1) if round(exact, n) == exact))


def places_of(currency: str) -> int:
    """The decimal places of a currency's smallest coin: 2 for USD, 0 for JPY."""
    from babel.numbers import get_currency_precision

    return get_currency_precision(currency)


def in_coins(amount: int, places: int) -> int:
    """The most of an amount that can be handed over in whole coins."""
    coin: int = 10 ** (PLACES - places)
    return amount - amount % coin

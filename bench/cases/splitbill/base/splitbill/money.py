"""Amounts of money, held as whole cents."""

import re
from decimal import Decimal

AMOUNT = re.compile(r"-?[0-9]+(\.[0-9]{1,2})?")


def parse_amount(text):
    """Return the cents in text such as "12.50" or "-3". Raise ValueError otherwise."""
    text = text.strip()
    if not AMOUNT.fullmatch(text):
        raise ValueError(f"not an amount: {text!r}")
    return int(Decimal(text) * 100)


def format_amount(cents):
    """Return the amount as text with two decimals."""
    sign = "-" if cents < 0 else ""
    whole, part = divmod(abs(cents), 100)
    return f"{sign}{whole}.{part:02d}"


def allocate(cents, weights):
    """Split cents in proportion to positive weights, so that the parts add up.

    Cents left over by rounding go to the first parts, one each.
    """
    if cents < 0:
        return [-part for part in allocate(-cents, weights)]
    total = sum(weights)
    parts = []
    for weight in weights:
        parts.append(cents * weight // total)
    index = 0
    while sum(parts) < cents:
        parts[index] += 1
        index += 1
    return parts

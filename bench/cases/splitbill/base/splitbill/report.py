"""Plain-text reports."""

from splitbill.money import format_amount


def _line(label, cents):
    return f"{label:<36}{format_amount(cents):>14}"


def statement(group, first, last):
    """List the expenses of a period, then their total."""
    expenses = group.between(first, last)
    lines = [_line(f"{each.day} {each.title}", each.amount) for each in expenses]
    lines.append(_line("Total", sum(each.amount for each in expenses)))
    return "\n".join(lines)


def standings(group):
    """List each member's balance, by name."""
    balances = sorted(group.balances().items())
    return "\n".join(_line(name, cents) for name, cents in balances)

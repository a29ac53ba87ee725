"""What a ride costs, in cents."""

UNLOCK = 100
PER_BLOCK = 150
BLOCK_MINUTES = 15


def blocks(minutes):
    """Every block that was started is charged."""
    whole, rest = divmod(minutes, BLOCK_MINUTES)
    return whole + (1 if rest else 0)


def fare(minutes):
    return UNLOCK + blocks(minutes) * PER_BLOCK


def longest(rides, count):
    """The `count` longest rides, longest first."""
    return sorted(rides, reverse=True)[:count]

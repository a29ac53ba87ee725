"""What a ride costs, in cents."""

UNLOCK = 100
PER_BLOCK = 150
BLOCK_MINUTES = 15
MOST = 1500


def blocks(minutes):
    """Every block that was started is charged."""
    return minutes // BLOCK_MINUTES + 1


def fare(minutes):
    """No ride costs more than MOST."""
    return min(UNLOCK + blocks(minutes) * PER_BLOCK, MOST)


def longest(rides, count):
    """The `count` longest rides, longest first."""
    rides.sort(reverse=True)
    return rides[:count]

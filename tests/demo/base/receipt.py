"""A day's receipt."""

from fares import fare, longest


def receipt(rides):
    """One line for each ride, in the order in which they were taken."""
    top = longest(rides, 1)
    return [f"{minutes} min: {fare(minutes)}" + (" *" if minutes in top else "") for minutes in rides]

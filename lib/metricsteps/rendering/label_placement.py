"""Position the labels of a chart."""

from collections.abc import Sequence


def separate_labels(positions: Sequence[float], low: float, high: float, gap: float) -> list[float]:
    """Return `positions`, moved minimally to be `gap` apart and between `low` and `high`."""
    order = sorted(range(len(positions)), key=positions.__getitem__)
    adjusted, previous = list(positions), low - gap
    for i in order:
        previous = adjusted[i] = max(adjusted[i], previous + gap)
    previous = high + gap
    for i in reversed(order):
        previous = adjusted[i] = min(adjusted[i], previous - gap)
    return adjusted

"""The axes of charts."""

import math
from dataclasses import dataclass

MOST_STEPS = 6


@dataclass(frozen=True)
class Scale:
    """Maps the values from `low` to `high` onto the pixels from `first` to `last`."""

    low: float
    high: float
    first: float
    last: float

    def __call__(self, value: float) -> float:
        return round(self.first + (self.last - self.first) * (value - self.low) / (self.high - self.low or 1), 2)

    @property
    def ticks(self) -> range:
        """Round whole numbers."""
        least = max((self.high - self.low) / MOST_STEPS, 1)
        power: int = 10 ** math.floor(math.log10(least))
        step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least)
        return range(math.ceil(self.low / step) * step, math.floor(self.high) + 1, step)


def around(values: list[int], first: float, last: float) -> Scale:
    """With a margin, so that no point is on the frame."""
    margin = max((max(values) - min(values)) * 0.08, max(values) * 0.005, 1)
    return Scale(max(min(values) - margin, 0), max(values) + margin, first, last)

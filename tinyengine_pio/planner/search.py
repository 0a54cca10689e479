"""Finds the cheapest sequence of stages that stays under a RAM limit, by dynamic programming."""

from __future__ import annotations

import math
from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from tinyengine_pio.planner.footprint import own_flash, shared_flash, total_flash
from tinyengine_pio.planner.plan import Choice
from tinyengine_pio.planner.spans import Menu, Span

TICK_CYCLES = 6  # for each fused layer, to see whether it is its turn
REFETCH_BYTES_PER_CYCLE = 8  # a fused layer finds that the others have pushed its code out of the cache


@dataclass(frozen=True)
class Step:
    span: Span
    choices: tuple[Choice, ...]

    @property
    def cycles(self) -> int:
        return sum(choice.cycles for choice in self.choices) + _switching_cycles(self.span)

    @property
    def workspace(self) -> int:
        busiest = max(self.span.passing_bytes(i) + choice.scratch for i, choice in enumerate(self.choices))
        return self.span.kept_bytes + busiest

    @property
    def ram(self) -> int:
        return self.span.tensor_bytes + self.workspace


@dataclass(frozen=True)
class Route:
    """Stages that cover the whole graph."""

    steps: tuple[Step, ...]
    cost: float
    spare: int = 0  # bytes of arena beyond the peak

    @property
    def ram(self) -> int:
        return max(step.ram for step in self.steps) + self.spare

    @property
    def cycles(self) -> int:
        """Without the moves that its placement may need."""
        return sum(step.cycles for step in self.steps)

    @property
    def flash(self) -> int:
        return total_flash(self.choices)

    @property
    def choices(self) -> list[Choice]:
        return [choice for step in self.steps for choice in step.choices]


def _switching_cycles(span: Span) -> int:
    if len(span.menus) == 1:
        return 0
    ticks = span.menus[0].choices[0].calls * span.clocks[0].period
    code = sum(menu.choices[0].calls * menu.code_bytes for menu in span.menus)
    return ticks * len(span.menus) * TICK_CYCLES + code // REFETCH_BYTES_PER_CYCLE


class _Ladder:
    """The choices of a menu that are worth their scratch: each needs more of it than the last, and costs less."""

    def __init__(self, priced: Sequence[tuple[Choice, float]]) -> None:
        self.choices: list[Choice] = []
        self.costs: list[float] = []
        for choice, cost in sorted(priced, key=lambda pair: (pair[0].scratch, pair[1])):
            if not self.costs or cost < self.costs[-1]:
                self.choices.append(choice)
                self.costs.append(cost)
        self.scratch = [choice.scratch for choice in self.choices]


@dataclass(frozen=True)
class _Edge:
    span: Span
    ladders: list[tuple[_Ladder, int]]  # for each layer, with the RAM that is taken beside its scratch
    least_ram: int
    switching: int
    least_cost: float

    def cost(self, limit: float) -> float:
        rungs = (ladder.costs[bisect_right(ladder.scratch, limit - taken) - 1] for ladder, taken in self.ladders)
        return self.switching + sum(rungs)

    def step(self, limit: float) -> Step:
        rungs = (ladder.choices[bisect_right(ladder.scratch, limit - taken) - 1] for ladder, taken in self.ladders)
        return Step(self.span, tuple(rungs))


class Search:
    """A route costs its cycles, plus `flash_price` cycles for each byte of flash."""

    def __init__(self, spans: Sequence[Span], flash_price: float) -> None:
        menus = list(dict.fromkeys(menu for span in spans for menu in span.menus))
        shares = {choice: shared_flash(choice) for menu in menus for choice in menu.choices}
        sharers = Counter(key for key, _ in {(key, choice.op) for choice, keys in shares.items() for key in keys})

        def priced(choice: Choice) -> tuple[Choice, float]:
            flash = own_flash(choice) + sum(size / sharers[key] for key, size in shares[choice].items())
            return choice, choice.cycles + flash_price * flash

        ladders: dict[Menu, _Ladder] = {menu: _Ladder([priced(choice) for choice in menu.choices]) for menu in menus}
        self._edges = []
        for span in sorted(spans, key=lambda span: (span.end, -span.first)):  # short ones first: they rule out the long
            fixed = span.tensor_bytes + span.kept_bytes
            layers = [(ladders[menu], fixed + span.passing_bytes(i)) for i, menu in enumerate(span.menus)]
            least_ram = max(taken + ladder.scratch[0] for ladder, taken in layers)
            switching = _switching_cycles(span)
            least_cost = switching + sum(ladder.costs[-1] for ladder, _ in layers)
            self._edges.append(_Edge(span, layers, least_ram, switching, least_cost))
        self._length = max(span.end for span in spans)
        peak = self._lowest_peak()
        self.least_ram, self.bottleneck = peak.least_ram, peak.span

    def _lowest_peak(self) -> _Edge:
        """The neediest stage of the route that needs least."""
        peaks: dict[int, _Edge] = {}
        for edge in self._edges:
            first, end = edge.span.first, edge.span.end
            if first == 0 or first in peaks:
                peak = peaks[first] if first and peaks[first].least_ram >= edge.least_ram else edge
                if end not in peaks or peak.least_ram < peaks[end].least_ram:
                    peaks[end] = peak
        return peaks[self._length]

    def cheapest(self, limit: float = math.inf) -> Route:
        """The limit must be at least `least_ram`."""
        costs = [0.0] + [math.inf] * self._length
        arrivals: dict[int, _Edge] = {}
        for edge in self._edges:
            if edge.least_ram <= limit and costs[edge.span.first] + edge.least_cost < costs[edge.span.end]:
                cost = costs[edge.span.first] + edge.cost(limit)
                if cost < costs[edge.span.end]:
                    costs[edge.span.end], arrivals[edge.span.end] = cost, edge
        steps, end = [], self._length
        while end:
            steps.append(arrivals[end].step(limit))
            end = arrivals[end].span.first
        return Route(tuple(reversed(steps)), costs[-1])

    def smallest(self, max_cycles: float) -> Route:
        """The route with the least RAM among those that take no longer, or the cheapest if none does."""
        best, low = self.cheapest(), self.least_ram
        while low < (high := best.ram):
            middle = (low + high - 1) // 2
            route = self.cheapest(middle)
            if route.cycles <= max_cycles:
                best = route
            else:
                low = middle + 1
        return best

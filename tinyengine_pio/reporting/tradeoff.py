"""The plans that a model could have had with more RAM, or less."""

from dataclasses import dataclass

from tinyengine_pio.planner.goals import preferred
from tinyengine_pio.planner.model import ModelPlanner
from tinyengine_pio.planner.plan import stack_bytes

LIMITS_TRIED = 24


@dataclass(frozen=True, order=True)
class Point:
    ram: int  # as the option `ram` counts it
    cycles: int
    flash: int


def frontier(planner: ModelPlanner) -> list[Point]:
    """From the least RAM up, each faster than the last."""
    search = planner.search(preferred(planner)[1])
    least, spare = search.least_ram, search.cheapest().ram - search.least_ram
    # The curve is steepest near the least RAM, so the limits are closest there.
    limits = {least + round(spare * (step / LIMITS_TRIED) ** 3) for step in range(LIMITS_TRIED + 1)}
    routes = {route.ram: route for route in map(search.cheapest, sorted(limits))}
    plans = ((planner.plan(route), route.flash) for route in routes.values())
    points: list[Point] = []
    for point in sorted(
        Point(p.arena_bytes + p.state_bytes + stack_bytes(planner.options), p.cycles, flash) for p, flash in plans
    ):
        if not points or point.cycles < points[-1].cycles:
            points.append(point)
    return points

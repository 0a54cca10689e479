"""Picks a route for each model by its goal, then gives up speed until all of them fit the budgets together."""

from collections.abc import Sequence
from dataclasses import dataclass

from tinyengine_pio.errors import BudgetError
from tinyengine_pio.planner.footprint import total_flash
from tinyengine_pio.planner.model import ModelPlanner
from tinyengine_pio.planner.search import Route

STACK_BYTES = 512  # the most that any model uses; one runs at a time
FLASH_PRICES = (1, 4, 16, 64, 256, 1024, 4096, 1 << 24)  # cycles that a byte of flash is worth, as it gets scarcer
BALANCED_SLOWDOWN = 1.03


@dataclass(frozen=True)
class Limit:
    """A budget in bytes, and where it came from, in words."""

    size: int
    origin: str


@dataclass(frozen=True)
class Fit:
    routes: tuple[Route, ...]
    notes: tuple[str, ...]


def total_ram(planners: Sequence[ModelPlanner], route_ram: Sequence[int]) -> int:
    arenas = [planner.arena_bytes(ram) for planner, ram in zip(planners, route_ram, strict=True)]
    return sum(arenas) + sum(planner.state_bytes for planner in planners) + STACK_BYTES


def _flash(routes: Sequence[Route]) -> int:
    return total_flash([choice for route in routes for choice in route.choices])


def fit(planners: Sequence[ModelPlanner], ram: Limit | None, flash: Limit | None) -> Fit:
    wanted = [_preferred(planner, FLASH_PRICES[0]) for planner in planners]
    least = [planner.search(FLASH_PRICES[0]).least_ram for planner in planners]
    if ram and total_ram(planners, least) > ram.size:
        raise BudgetError(f"needs at least {total_ram(planners, least):,} bytes of RAM, but {ram.origin}")
    for price in FLASH_PRICES:
        routes = [_preferred(planner, price) for planner in planners]
        if ram and total_ram(planners, [route.ram for route in routes]) > ram.size:
            spare = ram.size - total_ram(planners, least)
            for i, planner in enumerate(planners):
                floor = planner.arena_bytes(least[i])
                routes[i] = planner.search(price).cheapest(planner.route_limit(floor + spare // (len(planners) - i)))
                spare -= planner.arena_bytes(routes[i].ram) - floor
        if not flash or _flash(routes) <= flash.size:
            changed = [route.choices for route in routes] != [route.choices for route in wanted]
            return Fit(tuple(routes), ("a budget changed the plan",) if changed else ())
    assert flash
    raise BudgetError(f"needs at least {_flash(routes):,} bytes of flash, but {flash.origin}")


def _preferred(planner: ModelPlanner, price: float) -> Route:
    search = planner.search(price)
    best = search.cheapest()
    return search.smallest(best.cost + (BALANCED_SLOWDOWN - 1) * best.cycles)

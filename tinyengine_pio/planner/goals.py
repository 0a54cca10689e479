"""What each value of the option `optimize` asks of a model's route."""

from tinyengine_pio.planner.model import ModelPlanner
from tinyengine_pio.planner.search import Route

# How many cycles a byte of flash is worth. The first two only settle near ties.
SPEED_PRICE, BALANCED_PRICE, HIGHEST_PRICE = 1 / 64, 1 / 4, float(1 << 22)
PRICE_STEP = 4

# The most that a goal slows a model: `balanced` from the fastest route, the others from the balanced one.
SLOWDOWNS = {"balanced": 1.03, "ram": 1.15, "flash": 1.8}


def preferred(planner: ModelPlanner) -> tuple[Route, float]:
    """The route that the goal wants, and the price of flash at which it was found."""
    goal = planner.options.optimize
    if goal == "speed":
        return planner.search(SPEED_PRICE).cheapest(), SPEED_PRICE
    search = planner.search(BALANCED_PRICE)
    fastest = search.cheapest()
    route, price = search.smallest(fastest.cycles * SLOWDOWNS["balanced"]), BALANCED_PRICE
    if goal == "ram":
        route = search.smallest(route.cycles * SLOWDOWNS[goal])
    if goal == "flash":
        limit, trial = route.cycles * SLOWDOWNS[goal], price
        while (trial := trial * PRICE_STEP) <= HIGHEST_PRICE:
            smaller = planner.search(trial).cheapest()
            if smaller.cycles > limit:
                break
            if smaller.flash < route.flash:
                route, price = smaller, trial
    return route, price

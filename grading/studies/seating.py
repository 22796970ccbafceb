"""The random draws of a study: where each deliverable is shown, and which seat comes next."""

import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from grading.studies.display_orders import Order, OrderDealer
from grading.studies.planning import PlannedComparison

EARLY_SECOND_GRADES = 0.1  # so that agreement between graders is known early


@dataclass(frozen=True)
class SeatDraw:
    system_first: bool
    priority: float
    order: Order = ()


def draw_seats(
    comparisons: Sequence[PlannedComparison], *, graders: int, draw: random.Random
) -> list[list[SeatDraw]]:
    """The seats of each comparison.

    Comparisons of the same systems form a queue. Places change within a comparison and balance
    along each queue, so a system stands in each as often, in the whole study and early on. Seats
    are served in rounds: every task once, then further samples, then further graders, with the
    queues spread evenly through each round.
    """
    queues: dict[tuple[int | None, ...], dict[int, list[int]]] = defaultdict(
        lambda: defaultdict(list)
    )
    for index, comparison in enumerate(comparisons):
        queues[tuple(comparison.sides)][comparison.turn].append(index)
    turns = max((comparison.turn for comparison in comparisons), default=0) + 1
    # Coins are enough for pairs with the baseline, and a seed must go on giving the same study.
    has_rivals = any(comparison.rivals for comparison in comparisons)
    dealer = OrderDealer(graders=graders, draw=draw)

    seats: list[list[SeatDraw]] = [[] for _ in comparisons]
    for systems, queue_by_turn in queues.items():
        for queue in queue_by_turn.values():
            draw.shuffle(queue)
        places = [
            (index, turn, (place + draw.random()) / len(queue))
            for turn, queue in sorted(queue_by_turn.items())
            for place, index in enumerate(queue)
        ]
        count = len(places)
        dealt = dealer.deal(systems, count) if has_rivals else _alternate(count, graders, draw)
        for (index, turn, place), orders in zip(places, dealt, strict=True):
            for number, order in enumerate(orders):
                priority = number * turns + turn + place
                if number == 1 and turn == 0 and draw.random() < EARLY_SECOND_GRADES:
                    priority = draw.uniform(place, 1)
                seats[index].append(SeatDraw(order[0] == 0, priority, order))
    _level_across_queues(comparisons, seats, OrderDealer(graders=graders, draw=draw))
    return seats


def _level_across_queues(
    comparisons: Sequence[PlannedComparison], seats: list[list[SeatDraw]], dealer: OrderDealer
) -> None:
    """Dropouts split the rankings of one size into short queues, each level only at its end.
    Those are dealt again, one at a time in the order served, which keeps them level throughout."""
    queues = Counter(len(systems) for systems in {tuple(one.sides) for one in comparisons})
    served = sorted(zip(comparisons, seats, strict=True), key=lambda pair: pair[1][0].priority)
    for comparison, own in served:
        systems = tuple(comparison.sides)
        if len(systems) > 2 and queues[len(systems)] > 1:
            (orders,) = dealer.deal(systems, 1)
            own[:] = [
                SeatDraw(order[0] == 0, seat.priority, order)
                for seat, order in zip(own, orders, strict=True)
            ]


def _alternate(comparisons: int, graders: int, draw: random.Random) -> list[list[Order]]:
    return [
        [(0, 1) if starts_first == (number % 2 == 0) else (1, 0) for number in range(graders)]
        for starts_first in _balanced_coins(comparisons, draw)
    ]


def _balanced_coins(count: int, draw: random.Random) -> list[bool]:
    """Shuffled in blocks of four, so that the count stays level but no side can be foreseen."""
    coins: list[bool] = []
    while len(coins) < count:
        block = [True, False] * (2 if count - len(coins) >= 4 else 1)
        draw.shuffle(block)
        coins += block
    return coins[:count]

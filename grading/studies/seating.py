"""The random draws of a study: which side each deliverable is shown on, and in what order."""

import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from grading.studies.planning import PlannedComparison

EARLY_SECOND_GRADES = 0.1  # so that agreement between graders is known early


@dataclass(frozen=True)
class SeatDraw:
    system_first: bool
    priority: float


def draw_seats(
    comparisons: Sequence[PlannedComparison], *, graders: int, draw: random.Random
) -> list[list[SeatDraw]]:
    """The seats of each comparison.

    Sides alternate within a comparison and balance along each system's queue, so a system is A as
    often as B, in the whole study and early on. Seats are served in rounds: every task once, then
    further samples, then further graders, with the systems spread evenly through each round.
    """
    queues: dict[int, dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
    for index, comparison in enumerate(comparisons):
        queues[comparison.system.pk][comparison.turn].append(index)
    turns = max((comparison.turn for comparison in comparisons), default=0) + 1

    seats: list[list[SeatDraw]] = [[] for _ in comparisons]
    for queue_by_turn in queues.values():
        for queue in queue_by_turn.values():
            draw.shuffle(queue)
        places = [
            (index, turn, (place + draw.random()) / len(queue))
            for turn, queue in sorted(queue_by_turn.items())
            for place, index in enumerate(queue)
        ]
        for (index, turn, place), starts_first in zip(
            places, _balanced_coins(len(places), draw), strict=True
        ):
            for number in range(graders):
                priority = number * turns + turn + place
                if number == 1 and turn == 0 and draw.random() < EARLY_SECOND_GRADES:
                    priority = draw.uniform(place, 1)
                seats[index].append(SeatDraw(starts_first == (number % 2 == 0), priority))
    return seats


def _balanced_coins(count: int, draw: random.Random) -> list[bool]:
    """Shuffled in blocks of four, so that the count stays level but no side can be foreseen."""
    coins: list[bool] = []
    while len(coins) < count:
        block = [True, False] * (2 if count - len(coins) >= 4 else 1)
        draw.shuffle(block)
        coins += block
    return coins[:count]

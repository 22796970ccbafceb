"""Fitting an added system's seats into the queue of a study that is under way.

By their own priorities they would all come first, and a grader given a run of them would know that
one side is always the newcomer. So they are spread among the free seats, an occupation at a time,
since that is how graders draw on the queue.
"""

import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import QuerySet

from grading.models import Seat, Study

CATCH_UP_SPEED = 2


@dataclass(frozen=True)
class Queue:
    """The seats that one occupation already has."""

    waiting: Sequence[float] = ()
    """The free ones' priorities, in order."""
    total: int = 0

    @property
    def done(self) -> float:
        return 1 - len(self.waiting) / self.total

    def speed(self, added: int) -> float:
        """How many times faster than the others the newcomer goes until it has caught up. It
        takes more than half of the queue only if it could not otherwise finish with them."""
        return max(min(CATCH_UP_SPEED, self.total / added), self.total / len(self.waiting))

    def share(self, added: int) -> float:
        """The largest part of the queue that the added seats make up, over any long stretch."""
        if not self.waiting:
            return 1
        rate = added * (self.speed(added) if self.done else 1)
        return rate / (rate + self.total)

    def priorities(self, places: Sequence[float]) -> list[float]:
        """For the added seats, from each one's place in their own order: from 0 to 1."""
        import numpy as np  # noqa: PLC0415 (every command imports this module)

        own = np.asarray(places)
        due = np.maximum(own, self.done + own / self.speed(len(own)))
        marks = [self.waiting[0] - 1, *self.waiting, self.waiting[-1] + 1]
        at = [-0.5, *np.arange(len(self.waiting)) + 0.5, len(self.waiting) + 0.5]
        return list(map(float, np.interp(due * self.total - self.done * self.total, at, marks)))


def free_seats(study: Study) -> QuerySet[Seat]:
    return study.seats.filter(state=Seat.State.FREE, is_withdrawn=False, is_spare=False)


def queues_of(study: Study) -> dict[int | None, Queue]:
    """By the occupation's id. One that has no seats yet gets an empty queue."""
    occupation = "comparison__version__occupation"
    waiting = defaultdict(list)
    for one, priority in free_seats(study).order_by("priority").values_list(occupation, "priority"):
        waiting[one].append(priority)
    wanted = study.seats.filter(is_withdrawn=False, is_spare=False)
    totals = Counter(wanted.values_list(occupation, flat=True))
    return defaultdict(Queue, {one: Queue(waiting[one], total) for one, total in totals.items()})


def join_queue(study: Study, seats: Sequence[Seat], draw: random.Random) -> None:
    """Change the priorities of seats that are not saved yet. They keep their own order."""
    queues, added = queues_of(study), defaultdict(list)
    for seat in sorted(seats, key=lambda seat: seat.priority):
        added[seat.comparison.version.occupation_id].append(seat)
    for occupation, own in added.items():
        if queues[occupation].waiting:
            # Uneven steps, so that they do not come at every third seat, say.
            places = sorted((at + draw.uniform(0, 3)) / (len(own) + 2) for at in range(len(own)))
            for seat, priority in zip(own, queues[occupation].priorities(places), strict=True):
                seat.priority = priority

"""The rules of assignment a second time, in plain Python, to check the queries against."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Pair:
    pk: int
    grader: str
    state: str
    seat: int
    comparison: int
    task: str


class Rules:
    def __init__(self):
        super().__init__()
        self.paused = self.locked = self.strict = False
        self.excluded, self.inactive, self.conflicts, self.overdue = set(), set(), set(), set()
        self.quotas, self.pairs, self.seats = {}, [], []

    def is_barred(self, name, task):
        return name in self.excluded | self.inactive or (name, task) in self.conflicts

    def own(self, name, *states):
        return [p for p in self.pairs if p.grader == name and (not states or p.state in states)]

    def in_hand(self, name):
        return [p for p in self.own(name, "active") if not self.is_barred(name, p.task)]

    def may_take(self, name, task, *, returning=None):
        seen = {pair.task for pair in self.own(name) if pair != returning}
        used = len(self.own(name, "submitted") + self.in_hand(name))
        return not (
            self.locked
            or self.is_barred(name, task)
            or used >= self.quotas.get(name, 99)
            or (self.strict and task in seen)
        )

    def holder(self, seat):
        holding = (p for p in self.pairs if p.seat == seat and p.state in ("active", "submitted"))
        return next(holding, None)

    def may_return(self, pair):
        is_free = pair.state == "lapsed" and not self.holder(pair.seat)
        return is_free and self.may_take(pair.grader, pair.task, returning=pair)

    def seats_for(self, name):
        """Each that they may be given, with its place in the order of preference."""
        own, places = self.own(name), {}
        for pk, comparison, task, is_spare in self.seats:
            holder, seen = self.holder(pk), task in {pair.task for pair in own}
            if holder and holder.state == "active" and self.is_barred(holder.grader, task):
                holder = None
            earlier = next((pair for pair in own if pair.comparison == comparison), None)
            if is_spare or self.paused or not self.may_take(name, task, returning=earlier):
                continue
            if earlier:
                if earlier.seat == pk and earlier.state == "lapsed" and not holder:
                    places[pk] = (1, False)
            elif not holder:
                places[pk] = (0, seen)
            elif holder.state == "active" and holder.pk in self.overdue:
                places[pk] = (2, seen)
        return places

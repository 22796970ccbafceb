"""Limits on spending. Each request is held against them at its worst, before it is sent."""

from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from typing import Self

from django.db.models import Count, Q, QuerySet, Sum

from blindgrade.agent.prices import cost_of, may_write_more, output_allowed_for
from blindgrade.errors import Refusal
from tasks.inference.models import Batch, Call, Configuration
from tasks.inference.pricing import has_price, priced
from tasks.inference.spend import UNDER_WAY, dollars
from tasks.models import Job

_LOWEST_COST, _HIGHEST_COST = Decimal("0.000001"), 100_000_000
_MOST_TOKENS = 10**15
_TOKENS_PRICED = 10_000


@dataclass(frozen=True)
class Caps:
    """Costs are in US dollars, and tokens are input and output together. None is no cap."""

    cost_cap: Decimal | None = None
    item_cost_cap: Decimal | None = None
    token_cap: int | None = None
    item_token_cap: int | None = None

    def __post_init__(self) -> None:
        for cost in (self.cost_cap, self.item_cost_cap):
            if cost is not None and not (
                Decimal(cost).is_finite() and _LOWEST_COST <= cost <= _HIGHEST_COST
            ):
                raise Refusal(
                    f"A cap is above $0 and at most ${_HIGHEST_COST:,}, so it cannot be {cost}."
                )
        for tokens in (self.token_cap, self.item_token_cap):
            if tokens is not None and not 1 <= tokens <= _MOST_TOKENS:
                raise Refusal(f"A cap in tokens is from 1 to {_MOST_TOKENS:,}, not {tokens:,}.")

    @classmethod
    def of(cls, batch: Batch) -> Self:
        return cls(batch.cost_cap, batch.item_cost_cap, batch.token_cap, batch.item_token_cap)

    def check_can_hold(self, configurations: Iterable[Configuration]) -> None:
        for configuration in configurations if self.cost_cap or self.item_cost_cap else ():
            if not has_price(configuration):
                raise Refusal(why_no_cost_cap(configuration))


@dataclass(frozen=True)
class Worst:
    """The most that a request is expected to take."""

    cost: Decimal | None
    tokens: int


@dataclass(frozen=True)
class Obstacle:
    cause: str = ""
    """Empty if it may pass once other requests have ended."""
    stops_batch: bool = False


def why_no_cost_cap(configuration: Configuration) -> str:
    return (
        f"The price of {configuration.model} at {configuration.host} is unknown, so a cap in "
        "dollars cannot hold. Set its prices, or give a cap in tokens."
    )


def how_caps_can_be_passed(configuration: Configuration) -> str | None:
    """A limit is never sent for a cap's sake: a response that it cut would count as the model's."""
    model = priced(configuration)
    if not may_write_more(model):
        return None
    price = cost_of(model, 0, _TOKENS_PRICED)
    return (
        f"{model.model} has no limit on output tokens, so a cap keeps room for "
        f"{output_allowed_for(model):,} a response. It can be passed by what the last responses, "
        f"up to {configuration.throttle.limit:,} at once, write beyond that"
        + (f", at {dollars(price)} for {_TOKENS_PRICED:,} tokens" if price else "")
        + ". A system with such a limit has no such gap."
    )


def obstacle_to(worst: Worst, *, batch: Batch, item_id: int) -> Obstacle | None:
    """The caller holds the batch's lock, and writes the call before letting go of it."""
    if Caps.of(batch) == Caps():
        return None
    of_batch = Call.objects.filter(batch=batch)
    of_item = Call.objects.filter(conversation__item=item_id)
    must_wait = False
    for cap, field, wanted, is_batch in (
        (batch.item_cost_cap, "held_cost", worst.cost, False),
        (batch.item_token_cap, "held_tokens", worst.tokens, False),
        (batch.cost_cap, "held_cost", worst.cost, True),
        (batch.token_cap, "held_tokens", worst.tokens, True),
    ):
        if cap is None or wanted is None:
            continue
        totals = (of_batch if is_batch else of_item).aggregate(
            held=Sum(field), under_way=Sum(field, filter=UNDER_WAY)
        )
        held = totals["held"] or 0
        used = held - (totals["under_way"] or 0)
        if used + wanted > cap:
            return Obstacle(_reached(cap, used, wanted, is_batch), stops_batch=is_batch)
        must_wait |= held + wanted > cap
        if is_batch and not must_wait and not of_item.exists():
            must_wait = _would_strand_others(of_batch, field, wanted=wanted, left=cap - held)
    return Obstacle() if must_wait else None


def _would_strand_others(
    calls: QuerySet[Call], field: str, *, wanted: Decimal | int, left: Decimal | int
) -> bool:
    """Near a cap, items begin one by one, so that the money buys finished ones and not halves."""
    done = Q(conversation__job__state=Job.State.DONE)
    running = Q(conversation__job__state=Job.State.RUNNING)
    totals = calls.aggregate(
        spent=Sum(field, filter=done),
        done=Count("conversation__item", filter=done, distinct=True),
        begun=Count("conversation__item", filter=running, distinct=True),
    )
    typical = max(wanted, (totals["spent"] or 0) / (totals["done"] or 1))
    return bool(totals["begun"] and (totals["begun"] + 1) * typical > left)


def _reached(cap: Decimal | int, used: Decimal | int, wanted: Decimal | int, is_batch: bool) -> str:
    def shown(amount: Decimal | int) -> str:
        return dollars(Decimal(amount)) if isinstance(cap, Decimal) else f"{amount:,} tokens"

    return (
        f"The {'batch’s' if is_batch else 'run’s'} cap of {shown(cap)} leaves "
        f"{shown(max(cap - used, 0))}, and the next request may take {shown(wanted)}. "
        "Raise the cap to go on."
    )

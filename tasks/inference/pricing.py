"""Prices belong to a model at a host, so correcting one makes no new configuration."""

from dataclasses import replace
from decimal import Decimal

from django.db import transaction

from accounts import audit
from accounts.models import Person
from blindgrade.agent.configuration import ModelConfiguration, Prices
from blindgrade.agent.prices import cost_of, output_allowed_for
from blindgrade.errors import Refusal
from tasks.inference.models import Call, Configuration, Price

HIGHEST_PRICE = 100_000


def prices_set_for(configuration: Configuration) -> Prices | None:
    price = Price.objects.filter(host=configuration.host, model=configuration.model).first()
    return Prices.from_json(price.values) if price else None


def priced(configuration: Configuration) -> ModelConfiguration:
    return replace(configuration.unpriced, prices=prices_set_for(configuration))


def has_price(configuration: Configuration) -> bool:
    return cost_of(priced(configuration), 1, 1) is not None


@transaction.atomic
def set_prices(
    *,
    configuration: Configuration,
    prices: Prices,
    keep_earlier_costs: bool = False,
    actor: Person | None = None,
) -> None:
    """A correction prices past calls again. `keep_earlier_costs` is for a price that has changed,
    and then only calls of unknown cost are priced."""
    if any((price or 0) > HIGHEST_PRICE for price in prices.to_json().values()):
        raise Refusal(f"A price is at most ${HIGHEST_PRICE:,} for a million tokens.")
    if prices == prices_set_for(configuration):
        return
    where = {"host": configuration.host, "model": configuration.model}
    Price.objects.update_or_create(
        host=configuration.host, model=configuration.model, defaults={"values": prices.to_json()}
    )
    alike = Configuration.objects.filter(**where)
    calls = Call.objects.filter(conversation__configuration__in=alike)
    model = priced(configuration)
    answered = calls.filter(state=Call.State.ANSWERED)
    changed = list(answered.filter(cost=None) if keep_earlier_costs else answered)
    for call in changed:
        call.cost = call.held_cost = cost_of_call(call, model)
    # These may have been billed, so they take their place under a cap in dollars.
    unheld = list(calls.filter(held_cost=None).exclude(state=Call.State.ANSWERED))
    for call in unheld:
        its_own = call.conversation.configuration.unpriced
        tokens_out = min(output_allowed_for(its_own), call.held_tokens)
        call.held_cost = cost_of(model, call.held_tokens - tokens_out, tokens_out)
    Call.objects.bulk_update(changed, ["cost", "held_cost"], batch_size=200)
    Call.objects.filter(held_cost=None).bulk_update(unheld, ["held_cost"], batch_size=200)
    audit.record("prices.set", actor=actor, **where, **prices.to_json())


def cost_of_call(call: Call, model: ModelConfiguration) -> Decimal | None:
    return cost_of(
        model,
        call.input_tokens,
        call.output_tokens,
        cache_read_tokens=call.cache_read_tokens,
        cache_write_tokens=call.cache_write_tokens,
    )

"""Estimates, caps, spend and progress, as generating and automated grading share them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from typing import Any

from config.api.fields import Choice, Flag, List, Number, Shape, Text, Whole
from tasks.inference import caps
from tasks.inference.models import Batch
from tasks.inference.progress import BatchState
from tasks.sources.generating import estimates


class Caps(Shape):
    """US dollars, and tokens in and out together. Null is no cap. One left out stays as it is."""

    cost_cap = Number(allow_null=True, required=False)
    item_cost_cap = Number(allow_null=True, required=False, help_text="For each run or judgment.")
    token_cap = Whole(allow_null=True, required=False)
    item_token_cap = Whole(allow_null=True, required=False)


class CapChanges(Shape):
    caps = Caps(required=False)


class Start(CapChanges):
    expected_new = Whole(
        min_value=0,
        required=False,
        help_text="The estimate's `new`. If there is more, it is refused.",
    )


class Started(Shape):
    is_started = Flag(help_text="False if there was nothing to do.")
    is_under_way = Flag()


class Spend(Shape):
    responses = Whole(source="answered")
    tokens_in = Whole()
    tokens_out = Whole()
    cost = Number(allow_null=True, help_text="In US dollars. Null if a part of it is unknown.")
    known_cost = Number()
    is_partial = Flag(help_text="Some of the cost is unknown.")


class Counts(Shape):
    queued = Whole()
    running = Whole()
    done = Whole()
    failed = Whole(help_text="They can be retried.")
    stopped = Whole(help_text="They can be resumed.")


class BatchProgress(Shape):
    state = Choice(BatchState, source="progress.state")
    is_under_way = Flag(source="progress.is_under_way", help_text="Poll until it is false.")
    cause = Text(source="progress.cause", help_text="Why it stopped.")
    counts = Counts(source="progress.counts")
    spend = Spend(source="progress.spend")
    caps = Caps(source="progress.caps")


class Estimate(Shape):
    """Of the work that is missing. Costs are in US dollars, and null if a price is unknown."""

    to_do = Whole(help_text="Runs, or comparisons or critiques times the models.")
    new = Whole(help_text="Of those, the ones that were never started.")
    tokens_low = Whole()
    tokens_high = Whole()
    cost_low = Number(allow_null=True)
    cost_high = Number(allow_null=True)
    basis = Text()
    warnings = List(child=Text())


def estimated(
    estimate: estimates.Estimate | None, *, new: int, warnings: Sequence[str]
) -> dict[str, Any]:
    """None is nothing to do."""
    estimate = estimate or estimates.Estimate(0, (0, 0), (Decimal(), Decimal()), "")
    low, high = estimate.cost or (None, None)
    return {
        "to_do": estimate.runs,
        "new": new,
        "tokens_low": estimate.tokens[0],
        "tokens_high": estimate.tokens[1],
        "cost_low": low,
        "cost_high": high,
        "basis": estimate.basis,
        "warnings": warnings,
    }


def changed_caps(body: Mapping[str, Any], batch: Batch | None) -> caps.Caps | None:
    """None if the body changes none. A cap that it leaves out stays as the batch has it."""
    if not (changes := body.get("caps")):
        return None
    exact: dict[str, Any] = {
        name: Decimal(str(cap)) if isinstance(cap, float) else cap for name, cap in changes.items()
    }
    return replace(caps.Caps.of(batch) if batch else caps.Caps(), **exact)

"""Asking about material that may be more than the model's context holds."""

from collections.abc import Callable
from typing import TypeVar

from blindgrade.agent.client import ModelClient
from blindgrade.agent.events import ContextShortened
from blindgrade.agent.failures import RequestTooLong

Answer = TypeVar("Answer")

SMALLEST_ALLOWANCE = 500


def ask_within_context(
    client: ModelClient,
    allowance: int,
    ask: Callable[[int], Answer],
    *,
    least: int = SMALLEST_ALLOWANCE,
) -> Answer:
    """Halve the allowance of characters until the request fits. Resuming goes on from there."""
    allowance >>= sum(isinstance(event, ContextShortened) for event in client.recorded)
    while True:
        try:
            return ask(allowance)
        except RequestTooLong:
            if allowance // 2 < least:
                raise
        allowance //= 2
        cause = f"The request did not fit, so the allowance is now {allowance:,} characters."
        client.journal.record(ContextShortened(cause=cause))

from collections.abc import Sequence
from dataclasses import dataclass

from blindgrade.agent.configuration import ModelConfiguration
from blindgrade.agent.journal import Journal
from blindgrade.agent.materials import Sample


@dataclass(frozen=True)
class Pick:
    index: int
    """Into the samples as they were given."""
    reason: str
    order: tuple[int, ...]
    """The samples' indexes in the order that the judge saw them."""
    shortened: tuple[int, ...] = ()
    """The indexes of those that were longer than the allowance."""


def pick_best(
    *,
    request: str,
    samples: Sequence[Sample],
    configuration: ModelConfiguration,
    journal: Journal,
    seed: int | str,
) -> Pick:
    """Have a judge model pick one. With the same arguments and journal, this pays only once.

    Raises a NoResult: Stopped, FatalFailure, InfrastructureFailure, UnreadableReply or
    RequestTooLong.
    """
    raise NotImplementedError

"""Asking a model one thing."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from pydantic import BaseModel

from blindgrade.agent.configuration import ModelConfiguration
from blindgrade.agent.events import Responded
from blindgrade.agent.journal import Journal
from blindgrade.agent.materials import Picture

Shape = TypeVar("Shape", bound=BaseModel)
Prompt = str | Sequence[str | Picture]


class ModelClient:
    """Cheap to make: make one for each journal. A question whose response the journal already
    holds is not paid for again.

    Both methods raise Stopped, FatalFailure, InfrastructureFailure or RequestTooLong.
    """

    def __init__(self, configuration: ModelConfiguration, journal: Journal) -> None:
        self.configuration = configuration
        self.journal = journal

    def ask(self, prompt: Prompt, *, system: str = "") -> Responded:
        raise NotImplementedError

    def ask_for(
        self,
        shape: type[Shape],
        prompt: Prompt,
        *,
        system: str = "",
        check: Callable[[Shape], None] | None = None,
        tries: int = 3,
    ) -> Shape:
        """A reply of this shape. `check` raises ValueError for one that makes no sense.

        A reply that cannot be read is asked for again, and at last raises UnreadableReply.
        """
        raise NotImplementedError

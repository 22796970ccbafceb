from dataclasses import dataclass
from decimal import Decimal
from enum import StrEnum

from blindgrade.agent.events import Usage


class Ending(StrEnum):
    """Each is the model's own result, and stays in the study."""

    FINISHED = "finished"
    REFUSAL = "refusal"
    EMPTY = "empty"
    """It ended with no text and no file."""
    TURN_LIMIT = "turn_limit"
    TIME_LIMIT = "time_limit"
    OUTPUT_CUT = "output_cut"
    CONTEXT_FULL = "context_full"


@dataclass(frozen=True)
class Outcome:
    """The totals cover the whole transcript, replayed events included."""

    ending: Ending
    text: str
    """The model's last message."""
    turns: int
    usage: Usage
    cost: Decimal | None
    seconds: float
    """Spent on responses and commands, without waits and replay."""

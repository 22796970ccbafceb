"""How a run ended, when that was the model's own doing."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from enum import StrEnum

from blindgrade.agent.events import Ended, Event, Responded, ToolRan, Usage, total_cost, total_usage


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


def ending_of(last: Responded, *, has_files: bool) -> Ending:
    match last.finish:
        case "refusal":
            return Ending.REFUSAL
        case "length":
            return Ending.OUTPUT_CUT
        case "context_full":
            return Ending.CONTEXT_FULL
    return Ending.FINISHED if last.text.strip() or has_files else Ending.EMPTY


def outcome_of(events: Sequence[Event]) -> Outcome:
    """Of a transcript that has ended."""
    responses = [event for event in events if isinstance(event, Responded)]
    timed = [event for event in events if isinstance(event, Responded | ToolRan)]
    return Outcome(
        ending=next(Ending(event.ending) for event in events if isinstance(event, Ended)),
        text=responses[-1].text.strip() if responses else "",
        turns=len(responses),
        usage=total_usage(events),
        cost=total_cost(events),
        seconds=round(sum(event.seconds for event in timed), 3),
    )

"""Asking a judge for one order's verdict. It loads the model libraries."""

from collections.abc import Callable, Sequence
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, create_model

from blindgrade.agent.cleaning import storable
from blindgrade.agent.client import ModelClient
from blindgrade.agent.failures import RequestTooLong
from blindgrade.agent.materials import Picture
from grading.autograder.allowances import Showing
from grading.autograder.case import Case, Figure
from grading.autograder.prompts import prompt_for, tokens_of
from grading.autograder.verdicts import Said, ranked

_RANKS = {"A": (1, 2), "tie": (1, 1), "B": (2, 1)}
_Mark = Literal["met", "not-met", "cannot-judge"]
_Whole = Annotated[int, Field(strict=True)]


def ask_judge(
    client: ModelClient, showing: Showing, order: Sequence[int], draw: Callable[[Figure], Picture]
) -> Said:
    case = showing.case
    system, parts = prompt_for(showing, order)
    tokens, context = tokens_of(system, parts), client.configuration.context_tokens
    if context and tokens > context:  # some servers would drop the excess and say nothing
        raise RequestTooLong(f"It has about {tokens:,} tokens, and the context holds {context:,}.")
    reply = client.ask_for(
        shape_for(case),
        [part if isinstance(part, str) else draw(part) for part in parts],
        system=system,
        check=lambda reply: _check(reply.model_dump(), case),
    ).model_dump()
    ranks = _RANKS[reply["verdict"]] if "verdict" in reply else [*reply["ranks"].values()]
    rows = sorted(reply.get("rubric", ()), key=lambda row: row["item"])
    places = [order.index(position) for position in range(len(order))]
    return Said(
        display_order=list(order),
        ranks=ranked([ranks[place] for place in places]),
        critique=storable(reply["critique"].strip()),
        rubric_marks=[[row[case.labels[at]] for row in rows] for at in places] if rows else [],
    )


def shape_for(case: Case) -> type[BaseModel]:
    """The verdict comes last, so that it follows from what is written before it."""
    fields: dict[str, Any] = {"critique": str}
    if case.is_scored:
        marks: dict[str, Any] = dict.fromkeys(case.labels, _Mark)
        row: Any = create_model("Marks", item=(_Whole, ...), **marks)
        fields["rubric"] = list[row]
    if len(case.labels) == 2:
        fields["verdict"] = Literal["A", "B", "tie"]
    else:
        ranks: dict[str, Any] = dict.fromkeys(case.labels, _Whole)
        fields["ranks"] = create_model("Ranks", **ranks)
    return create_model("Judgment", **fields)


def _check(reply: dict[str, Any], case: Case) -> None:
    if not reply["critique"].strip():
        raise ValueError("the critique is empty")
    if not all(1 <= rank <= len(case.labels) for rank in reply.get("ranks", {}).values()):
        raise ValueError(f"each rank must be from 1 to {len(case.labels)}")
    items = sorted(row["item"] for row in reply.get("rubric", ()))
    if case.is_scored and items != list(range(1, len(case.rubric) + 1)):
        raise ValueError(f"rubric must have each item from 1 to {len(case.rubric)} once")

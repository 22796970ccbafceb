"""What each action means, in words."""

from collections.abc import Mapping
from string import Formatter
from typing import Any

_WHILE = "while it was {study_state}, with {judgments:judgment}"

# Of several wordings, the first whose details the event has is used. `{n:task}` gives "3 tasks".
WORDINGS: dict[str, tuple[str, ...]] = {
    "results.viewed": (
        f"looked at the results of “{{study}}” {_WHILE}",
        "looked at the results of “{study}”",
    ),
    "results.exported": (
        f"exported the table {{table}} of “{{study}}” {_WHILE}",
        "exported the table {table} of “{study}”",
    ),
    "origins.exported": ("exported the table {table} of “{study}”, which says who made what",),
    "origins.viewed": ("saw who made what in “{study}”",),
    "table.exported": ("exported the table {table} of “{study}”",),
    "audit.exported": ("downloaded the audit log",),
}


def describe(action: str, *, actor: str, facts: Mapping[str, Any]) -> tuple[str, str]:
    """A sentence, and the facts that it leaves out."""
    wording = next(
        (one for one in WORDINGS.get(action, ()) if _fields_of(one) <= facts.keys()), None
    )
    who = actor or "Someone at the command line"
    if wording is None:
        rest = _remarks(facts)
        what = action.replace(".", " ").replace("-", " ").replace("_", " ")
        return f"{who}: {what}{f' ({rest})' if rest else ''}.", ""
    rest = _remarks({key: facts[key] for key in facts if key not in _fields_of(wording)})
    return f"{who} {_Wording().vformat(wording, (), facts)}.", rest


class _Wording(Formatter):
    def format_field(self, value: Any, format_spec: str) -> str:
        if not format_spec:
            return _plain(value)
        count = len(value) if isinstance(value, list) else value
        return f"{_plain(count)} {format_spec}{'' if count == 1 else 's'}"


def _fields_of(wording: str) -> set[str]:
    return {field for _, field, _, _ in Formatter().parse(wording) if field}


def _remarks(facts: Mapping[str, Any]) -> str:
    return "; ".join(
        f"{key.replace('_', ' ')}: {_plain(value)}"
        for key, value in facts.items()
        if value not in ("", None, [], {})
    )


def _plain(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list):
        return ", ".join(map(_plain, value))
    if isinstance(value, dict):
        return f"({_remarks(value)})"
    return "none" if value is None else str(value)

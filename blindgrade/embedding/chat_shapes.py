"""What the user asked, from one record of a chat log. No message here repeats any of a record."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

MOST_CHARACTERS = 6000
"""Of a chat. The encoder's windows hold fewer."""

_TURNS = ("messages", "conversations", "conversation")
_TEXTS = ("text", "prompt")
_USERS = ("user", "human")
FIELDS = (*_TURNS, *_TEXTS)


class NotAChat(Exception):
    """Its message completes "The line …"."""


def request_in(record: object, *, field: str = "") -> str:
    """The user's turns, in order. Replies and system prompts say less of what was wanted."""
    if not isinstance(record, dict):
        raise NotAChat("is not one JSON object")
    wanted = [_plain(field)] if field else FIELDS
    fields = _by_plain_name(record)
    if not (present := [name for name in wanted if name in fields]):
        raise NotAChat(f"has no field {field}" if field else "has no field that holds a chat")
    value = next((fields[name] for name in present if fields[name]), "")
    if isinstance(value, str) and value.lstrip().startswith("[{"):
        value = _turns_if_any(value)
    if not isinstance(value, str | list):
        raise NotAChat("holds neither text nor a list of messages")
    parts = [value] if isinstance(value, str) else _users_turns(value)
    if not (text := "\n".join(filter(None, map(str.strip, parts)))):
        raise NotAChat("has no text from the user")
    return text[:MOST_CHARACTERS]


def seems_english(record: Mapping[str, Any], text: str) -> bool:
    """By the log's own label, as WildChat and LMSYS give one, and otherwise by the script."""
    label = _by_plain_name(record).get("language")
    if isinstance(label, str) and label.strip().lower() not in ("", "unknown", "nolang"):
        return label.strip().lower().startswith("en")
    if text.isascii():
        return True
    letters = [letter for letter in text if letter.isalpha()]
    return 2 * sum(map(str.isascii, letters)) >= len(letters)


def _turns_if_any(text: str) -> object:
    """A database or a data frame may export the list as a string."""
    try:
        return json.loads(text, strict=False)
    except (ValueError, RecursionError):
        return text


def _users_turns(turns: list[object]) -> Iterator[str]:
    for turn in turns:
        fields = _by_plain_name(turn) if isinstance(turn, dict) else {}
        speaker = fields.get("role") or fields.get("from")
        if isinstance(speaker, str) and _plain(speaker) in _USERS:
            content = fields.get("content") or fields.get("value") or fields.get("text")
            for part in content if isinstance(content, list) else [content]:
                text = _by_plain_name(part).get("text") if isinstance(part, dict) else part
                if isinstance(text, str):  # not a picture or a tool's result
                    yield text


def _by_plain_name(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {_plain(name): value for name, value in fields.items()}


def _plain(name: str) -> str:
    return name.strip().lower()

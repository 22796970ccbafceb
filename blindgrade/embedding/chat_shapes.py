"""What the user asked, from one record of a chat log. No message here repeats any of a record."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

MOST_CHARACTERS = 6000
"""Of a chat. The encoder's windows hold fewer."""

_TURNS = ("messages", "conversations", "conversation")
_USERS = ("user", "human")
FIELDS = (*_TURNS, "prompt", "text")
_PRINTED_MESSAGES = re.compile(r"""\A[\[{].*?['"](?:role|from)\\?['"]\s*:""", re.DOTALL | re.I)
_ANOTHER_SPEAKER = re.compile(
    r"""(?:^|\#\#\#)[ \t]*(?:assistant|chatgpt|gpt|bot|ai)[ \t]*: | \Asystem[ \t]*:
    | \#\#\#[ \t]*response[ \t]*: | (?-i:\sASSISTANT:) | \[/INST\] | <<SYS>> | <start_of_turn>
    | <\|(?:im_start|start_header_id|assistant|system)\|>""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)


class NotAChat(Exception):
    """Its message completes "The line …"."""


@dataclass(frozen=True, repr=False)
class Request:
    field: str
    turns: list[str]
    """The user's, in order. Replies and system prompts say less of what was wanted."""

    @property
    def text(self) -> str:
        return "\n".join(self.turns)[:MOST_CHARACTERS]


def request_in(record: object, *, field: str = "") -> Request:
    if not isinstance(record, dict):
        raise NotAChat("is not one JSON object")
    fields = _by_plain_name(record)
    # Beside a prompt, even an empty one, `text` is the answer.
    usual = [name for name in FIELDS if name != "text" or "prompt" not in fields]
    if not (present := [name for name in ([_plain(field)] if field else usual) if name in fields]):
        raise NotAChat(f"has no field {field}" if field else "has no field that holds a chat")
    name = next((name for name in present if fields[name]), present[0])
    value = fields[name] or []
    if isinstance(value, str):
        parts = _in_a_string(value.strip(), must_be_turns=not field and name in _TURNS)
    elif isinstance(value, list):
        parts = list(_users_turns(value))
    else:
        raise NotAChat("holds neither text nor a list of messages")
    if not (turns := list(filter(None, map(str.strip, parts)))):
        raise NotAChat("has no text from the user")
    return Request(name, turns)


def seems_english(record: Mapping[str, Any], text: str) -> bool:
    """By the log's own label, as WildChat and LMSYS give one, and otherwise by the script."""
    label = _by_plain_name(record).get("language")
    if isinstance(label, str) and _plain(label) not in ("", "unknown", "nolang"):
        return _plain(label).startswith("en")
    if text.isascii():
        return True
    letters = [letter for letter in text if letter.isalpha()]
    return 2 * sum(map(str.isascii, letters)) >= len(letters)


def _in_a_string(text: str, *, must_be_turns: bool) -> list[str]:
    """A database or a data frame may export the messages as one. No reply may pass for a user's."""
    if must_be_turns or _PRINTED_MESSAGES.match(text):
        try:
            turns = json.loads(text, strict=False)
        except (ValueError, RecursionError):
            raise NotAChat("holds its messages as text that is not JSON") from None
        return list(_users_turns(turns if isinstance(turns, list) else [turns]))
    if _ANOTHER_SPEAKER.search(text[:MOST_CHARACTERS]):
        raise NotAChat("holds a transcript as one text, and not as a list of messages")
    return [text]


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

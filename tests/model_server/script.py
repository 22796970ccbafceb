"""What a scripted model is asked, and what it replies, whatever the wire format."""

import json
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Request:
    provider: str
    path: str
    headers: dict[str, str]
    body: dict[str, Any]
    model: str
    system: str
    prompts: list[str]
    """The user's messages."""
    tool_results: list[str]
    tools: list[str]
    pictures: int
    turn: int
    """How many replies the conversation already holds."""
    schema: dict[str, Any] | None

    @property
    def text(self) -> str:
        """All that was sent, to search for what must not be there."""
        return json.dumps(self.body, ensure_ascii=False)


@dataclass(frozen=True)
class Reply:
    text: str = ""
    calls: tuple[tuple[str, str], ...] = ()
    """Each tool's name, and its arguments as text."""
    thinking: str = ""
    """Comes with the signature "signed:" + thinking, where the format has one."""
    finish: str = "stop"
    """Or "length" or "refusal"."""
    usage: tuple[int, int] | None = (100, 20)
    """Input and output tokens."""
    cached: int = 0
    delay: float = 0
    cut: str = ""
    """Ends the stream half way: "drop" the connection, end it "cleanly", or "stall"."""
    stream_error: dict[str, Any] | None = None
    """An error object, sent half way through the stream."""
    status: int = 200
    body: Any = None
    """Sent in place of a stream: JSON, or a text as it is."""
    headers: dict[str, str] = field(default_factory=dict)


def say(text: str, **options: Any) -> Reply:
    return Reply(text=text, **options)


def answer(value: Any, **options: Any) -> Reply:
    """Structured output."""
    return Reply(text=json.dumps(value), **options)


def call(tool: str, arguments: dict[str, Any] | str, **options: Any) -> Reply:
    written = arguments if isinstance(arguments, str) else json.dumps(arguments)
    return Reply(calls=((tool, written),), **options)


def shell(command: str, **options: Any) -> Reply:
    return call("shell", {"command": command}, **options)


def error(status: int, message: str = "It failed.", **options: Any) -> Reply:
    """In the provider's own envelope, unless a `body` is given."""
    return Reply(status=status, text=message, **options)


def by_turn(*replies: Reply) -> Any:
    return lambda request: replies[min(request.turn, len(replies) - 1)]


def halves(text: str) -> list[str]:
    """So that every text arrives in more than one piece."""
    return [part for part in (text[: len(text) // 2], text[len(text) // 2 :]) if part]

"""Finding out, for a fraction of a cent, whether a configuration works."""

import dataclasses
import io
import time
from dataclasses import dataclass

from PIL import Image
from pydantic_ai.models import ModelRequestParameters

from blindgrade.agent.client import user_message
from blindgrade.agent.configuration import ModelConfiguration
from blindgrade.agent.events import Responded
from blindgrade.agent.failures import NoResult
from blindgrade.agent.journal import MemoryJournal
from blindgrade.agent.materials import Picture
from blindgrade.agent.sending import Request, send
from blindgrade.agent.tools import SHELL

PATIENCE_SECONDS = 60
OUTPUT_TOKENS = 1024


@dataclass(frozen=True)
class ConnectionCheck:
    works: bool
    message: str
    """What was found, or what is wrong and how to mend it."""
    calls_tools: bool | None = None
    """None if that was not tried, or could not be told."""


class _Impatient(MemoryJournal):
    def __init__(self) -> None:
        super().__init__()
        self.until = time.monotonic() + PATIENCE_SECONDS

    def why_stop(self) -> str | None:
        late = time.monotonic() > self.until
        return f"The model had not answered after {PATIENCE_SECONDS} s." if late else None


def check_connection(configuration: ModelConfiguration, *, tools: bool = True) -> ConnectionCheck:
    """Send one small request, with no retry. Never raises for what a server does.

    With `tools`, it is a request such as an agent makes: it offers a tool, which is never run,
    and holds a picture if the model is said to see them.
    """
    limit = configuration.max_output_tokens
    # A limit that was set is part of what is checked, and reasoning needs room.
    if limit is None and not configuration.reasoning_effort:
        limit = min(OUTPUT_TOKENS, (configuration.context_tokens or 2 * OUTPUT_TOKENS) // 2) or None
    trial = dataclasses.replace(configuration, max_attempts=1, max_output_tokens=limit)
    parts: list[str | Picture] = ["Reply with the word OK."]
    if tools:
        parts = ["Use the shell tool to run: echo OK"]
        if configuration.sees_images:
            parts += ["The picture is only a test.", _picture()]
    parameters = ModelRequestParameters(function_tools=[SHELL] if tools else [])
    try:
        response = send(Request([user_message(parts)], parameters, 200), trial, _Impatient())
    except NoResult as failure:
        return ConnectionCheck(False, str(failure))
    return _findings(response, configuration, tools)


def _findings(
    response: Responded, configuration: ModelConfiguration, tools: bool
) -> ConnectionCheck:
    found = [f"{configuration.model} answered in {response.seconds:.1f} s."]
    calls_tools = None
    if tools and response.tool_calls:
        calls_tools = True
        found.append("It calls tools.")
    elif tools and response.finish == "stop":
        calls_tools = False
        found.append(
            "It did not call the tool that it was asked to, so it may make no files. Turn on the "
            "server's tool calling, or run the model without tools."
        )
    elif tools:
        found.append("Its reply ended early, so whether it calls tools is not known.")
    if response.usage_is_estimated:
        found.append("The server counts no tokens, so they will be estimated.")
    if response.cost is None:
        found.append("Its price is not known: set one to see and to cap what is spent.")
    return ConnectionCheck(True, " ".join(found), calls_tools)


def _picture() -> Picture:
    content = io.BytesIO()
    Image.new("RGB", (64, 64), "white").save(content, "PNG")
    return Picture(content.getvalue())

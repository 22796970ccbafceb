"""A pydantic-ai response as an event, and back."""

import copy
import dataclasses
import json

from pydantic_ai.messages import (
    ModelMessagesTypeAdapter,
    ModelResponse,
    ModelResponsePart,
    TextPart,
    ThinkingPart,
    ToolCallPart,
)

from blindgrade.agent.cleaning import reply_without_key
from blindgrade.agent.configuration import ModelConfiguration
from blindgrade.agent.diagnosis import BrokenResponse
from blindgrade.agent.events import Finish, Responded, ToolCall, Usage
from blindgrade.agent.prices import cost_of_usage
from blindgrade.agent.tokens import tokens_in

_MALFORMED = {"MALFORMED_FUNCTION_CALL", "UNEXPECTED_TOOL_CALL", "TOO_MANY_TOOL_CALLS"}
# A server that gives one of these as its reason broke off by itself.
_BROKEN = {"error", "abort", "aborted", "cancelled", "insufficient_system_resource", "OTHER"}

# Its schema is built on first use, with no lock. A batch's threads would all build it at once, with
# responses in hand that have been paid for.
ModelMessagesTypeAdapter.dump_json([])


def as_event(
    response: ModelResponse, configuration: ModelConfiguration, key: str | None, input_guess: int
) -> Responded:
    """Raises BrokenResponse for one that the model did not get to end."""
    parts = [_cleaned(part, key) for part in response.parts]
    calls = tuple(
        ToolCall(part.tool_call_id, part.tool_name, _arguments(part))
        for part in parts
        if isinstance(part, ToolCallPart)
    )
    usage, estimated = usage_of(response, input_guess)
    refusal = reply_without_key(str((response.provider_details or {}).get("refusal") or ""), key)
    # Some servers fail on a conversation that holds arguments which are not JSON.
    kept = [
        dataclasses.replace(part, args="{}")
        if isinstance(part, ToolCallPart) and parse_arguments(_arguments(part)) is None
        else part
        for part in parts
    ]
    replay = ModelMessagesTypeAdapter.dump_json([dataclasses.replace(response, parts=kept)])
    return Responded(
        text=_joined(parts, TextPart) or refusal,
        thinking=_joined(parts, ThinkingPart),
        tool_calls=calls,
        finish=_finish(response, bool(calls), usage, configuration),
        usage=usage,
        usage_is_estimated=estimated,
        cost=cost_of_usage(configuration, usage),
        model=reply_without_key(response.model_name or "", key),
        replay=reply_without_key(replay.decode(), key),
    )


def as_message(event: Responded) -> ModelResponse:
    message = ModelMessagesTypeAdapter.validate_json(event.replay)[0]
    assert isinstance(message, ModelResponse)
    return message


def usage_of(response: ModelResponse | None, input_guess: int) -> tuple[Usage, bool]:
    """The tokens of a whole or broken response, and whether any had to be guessed."""
    if response is None:
        return Usage(input_guess), True
    counted = response.usage
    output_guess = sum(
        tokens_in(_arguments(part) if isinstance(part, ToolCallPart) else part.content)
        for part in response.parts
        if isinstance(part, TextPart | ThinkingPart | ToolCallPart)
    )
    is_whole = bool(counted.input_tokens and _reason(response))
    usage = Usage(
        counted.input_tokens or input_guess,
        counted.output_tokens if is_whole else max(counted.output_tokens, output_guess),
        counted.cache_read_tokens,
        counted.cache_write_tokens,
    )
    return usage, not is_whole


def parse_arguments(arguments: str) -> dict[str, object] | None:
    try:
        parsed = json.loads(arguments or "{}")
    except (ValueError, RecursionError):
        return None
    return parsed if isinstance(parsed, dict) else None


def _reason(response: ModelResponse) -> str | None:
    return (response.provider_details or {}).get("finish_reason") or response.finish_reason


def _finish(
    response: ModelResponse, has_calls: bool, usage: Usage, configuration: ModelConfiguration
) -> Finish:
    reason = _reason(response)
    if response.finish_reason == "content_filter":
        return "refusal"
    if reason in _MALFORMED:
        return "malformed"
    if reason is None:
        raise BrokenResponse("the stream ended with no finish reason")
    if reason in _BROKEN or response.finish_reason == "error" or response.state == "suspended":
        raise BrokenResponse(f"the stream ended with the reason {reason}")
    context, limit = configuration.context_tokens, configuration.max_output_tokens
    # Over Responses, llama.cpp calls a reply complete even when the limit cut it.
    if response.finish_reason == "length" or response.usage.output_tokens == limit:
        filled = context and usage.input_tokens + usage.output_tokens >= context - 8
        if reason == "model_context_window_exceeded" or (filled and usage.output_tokens != limit):
            return "context_full"
        return "length"
    return "tool_calls" if has_calls else "stop"


def _arguments(part: ToolCallPart) -> str:
    return part.args if isinstance(part.args, str) else json.dumps(part.args or {})


def _cleaned(part: ModelResponsePart, key: str | None) -> ModelResponsePart:
    if isinstance(part, TextPart | ThinkingPart):
        return dataclasses.replace(part, content=reply_without_key(part.content, key))
    if isinstance(part, ToolCallPart):
        arguments, name = (reply_without_key(t, key) for t in (_arguments(part), part.tool_name))
        call: ToolCallPart = copy.copy(part)
        call.args, call.tool_name = arguments, name
        return call
    return part


def _joined(parts: list[ModelResponsePart], kind: type[TextPart | ThinkingPart]) -> str:
    return "\n\n".join(part.content for part in parts if isinstance(part, kind) and part.content)

"""Anthropic's Messages API."""

from typing import Any

from tests.model_server.chat_completions import text_of
from tests.model_server.script import Reply, Request, halves

BASE_PATH = ""
ERROR_TYPES = {
    400: "invalid_request_error",
    401: "authentication_error",
    402: "billing_error",
    403: "permission_error",
    404: "not_found_error",
    413: "request_too_large",
    429: "rate_limit_error",
    529: "overloaded_error",
}


def serves(path: str) -> bool:
    return path.partition("?")[0] == "/v1/messages"


def _blocks(message: dict[str, Any]) -> list[dict[str, Any]]:
    content = message["content"]
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def read(path: str, body: dict[str, Any]) -> dict[str, Any]:
    from_user = [_blocks(message) for message in body["messages"] if message["role"] == "user"]
    blocks = [block for message in from_user for block in message]
    results = [block for block in blocks if block["type"] == "tool_result"]
    blocks += [block for result in results for block in _blocks(result)]
    return {
        "model": body["model"],
        "system": text_of(body.get("system", "")),
        "prompts": [text for message in from_user if (text := text_of(message))],
        "tool_results": [text_of(result["content"]) for result in results],
        "tools": [tool["name"] for tool in body.get("tools", [])],
        "pictures": sum(block["type"] == "image" for block in blocks),
        "turn": sum(message["role"] == "assistant" for message in body["messages"]),
        "schema": body.get("output_config", {}).get("format", {}).get("schema"),
    }


def fault_in(body: dict[str, Any]) -> str | None:
    if "max_tokens" not in body:
        return "max_tokens: Field required"
    waiting: list[str] = []
    for message in body["messages"]:
        blocks = _blocks(message)
        if not blocks or any(block.get("text") == "" for block in blocks):
            return "messages: text content blocks must be non-empty"
        if [block.get("tool_use_id") for block in blocks[: len(waiting)]] != waiting:
            return "messages: tool_use ids were found without tool_result blocks immediately after"
        waiting = [block["id"] for block in blocks if block["type"] == "tool_use"]
        for block in blocks:
            if block["type"] == "thinking" and block["signature"] != f"signed:{block['thinking']}":
                return "messages: Invalid `signature` in `thinking` block"
            if block["type"] == "tool_use" and not isinstance(block["input"], dict):
                return "messages: tool_use.input: Input should be a valid dictionary"
    return None


def events(request: Request, reply: Reply) -> tuple[list[Any], list[Any]]:
    input_tokens, output_tokens = reply.usage or (0, 0)
    message: dict[str, Any] = {
        "id": f"msg_{request.turn}",
        "type": "message",
        "role": "assistant",
        "model": request.model,
        "content": [],
        "stop_reason": None,
        "stop_sequence": None,
        # Unlike the other providers, this one leaves cached tokens out of the input.
        "usage": {
            "input_tokens": input_tokens - reply.cached,
            "cache_read_input_tokens": reply.cached,
            "output_tokens": min(output_tokens, 1),
        },
    }
    blocks: list[tuple[dict[str, Any], list[dict[str, str]]]] = []
    if reply.thinking:
        deltas = [{"type": "thinking_delta", "thinking": part} for part in halves(reply.thinking)]
        deltas.append({"type": "signature_delta", "signature": f"signed:{reply.thinking}"})
        blocks.append(({"type": "thinking", "thinking": "", "signature": ""}, deltas))
    if reply.text:
        deltas = [{"type": "text_delta", "text": part} for part in halves(reply.text)]
        blocks.append(({"type": "text", "text": ""}, deltas))
    for index, (tool, arguments) in enumerate(reply.calls):
        deltas = [{"type": "input_json_delta", "partial_json": part} for part in halves(arguments)]
        use = {"type": "tool_use", "id": f"toolu_{request.turn}_{index}", "name": tool, "input": {}}
        blocks.append((use, deltas))

    content: list[dict[str, Any]] = [
        {"type": "message_start", "message": message},
        {"type": "ping"},
    ]
    for index, (block, deltas) in enumerate(blocks):
        content.append({"type": "content_block_start", "index": index, "content_block": block})
        content += [{"type": "content_block_delta", "index": index, "delta": d} for d in deltas]
        content.append({"type": "content_block_stop", "index": index})
    reasons = {"stop": "tool_use" if reply.calls else "end_turn", "length": "max_tokens"}
    delta = {"stop_reason": reasons.get(reply.finish, reply.finish), "stop_sequence": None}
    return content, [
        {"type": "message_delta", "delta": delta, "usage": {"output_tokens": output_tokens}},
        {"type": "message_stop"},
    ]


def error_body(status: int, message: str) -> dict[str, Any]:
    return error_event({"type": ERROR_TYPES.get(status, "api_error"), "message": message})


def error_event(error: dict[str, Any]) -> dict[str, Any]:
    return {"type": "error", "error": error}

"""OpenAI's Chat Completions, with the reasoning field that vLLM and llama.cpp add."""

from typing import Any

from tests.model_server.script import Reply, Request, halves

BASE_PATH = "/v1"


def serves(path: str) -> bool:
    return path == "/v1/chat/completions"


def read(path: str, body: dict[str, Any]) -> dict[str, Any]:
    messages = body["messages"]

    def said(*roles: str) -> list[str]:
        return [text_of(message["content"]) for message in messages if message["role"] in roles]

    parts = [p for m in messages if isinstance(m.get("content"), list) for p in m["content"]]
    return {
        "model": body["model"],
        "system": "\n".join(said("system", "developer")),
        "prompts": said("user"),
        "tool_results": said("tool"),
        "tools": [tool["function"]["name"] for tool in body.get("tools", [])],
        "pictures": sum(part["type"] == "image_url" for part in parts),
        "turn": sum(message["role"] == "assistant" for message in messages),
        "schema": body.get("response_format", {}).get("json_schema", {}).get("schema"),
    }


def text_of(content: str | list[dict[str, Any]]) -> str:
    return content if isinstance(content, str) else "".join(p.get("text", "") for p in content)


def fault_in(body: dict[str, Any]) -> str | None:
    waiting: list[str] = []
    for message in body["messages"]:
        if message["role"] == "tool" and message["tool_call_id"] in waiting:
            waiting.remove(message["tool_call_id"])
        elif waiting or message["role"] == "tool":
            return "Each tool call must be followed by one tool message."
        else:
            waiting = [call["id"] for call in message.get("tool_calls", [])]
    return "A tool call has no tool message." if waiting else None


def events(request: Request, reply: Reply) -> tuple[list[Any], list[Any]]:
    """The stream's content, and the events that end it."""
    head = {
        "id": "chatcmpl-1",
        "object": "chat.completion.chunk",
        "created": 1_700_000_000,
        "model": request.model,
    }

    def chunk(finish: str | None = None, **delta: Any) -> dict[str, Any]:
        return head | {"choices": [{"index": 0, "delta": delta, "finish_reason": finish}]}

    refused = reply.finish == "refusal"
    content = [chunk(role="assistant", content="")]
    content += [chunk(reasoning_content=part) for part in halves(reply.thinking)]
    content += [chunk(refusal=p) if refused else chunk(content=p) for p in halves(reply.text)]
    for index, (tool, arguments) in enumerate(reply.calls):
        opening = {"index": index, "id": f"call_{request.turn}_{index}", "type": "function"}
        content.append(chunk(tool_calls=[opening | {"function": {"name": tool, "arguments": ""}}]))
        content += [
            chunk(tool_calls=[{"index": index, "function": {"arguments": part}}])
            for part in halves(arguments)
        ]
    if refused:
        finish = "stop" if reply.text else "content_filter"
    else:
        finish = "tool_calls" if reply.calls and reply.finish == "stop" else reply.finish
    ending: list[Any] = [chunk(finish)]
    if reply.usage and request.body.get("stream_options", {}).get("include_usage"):
        usage = {
            "prompt_tokens": reply.usage[0],
            "completion_tokens": reply.usage[1],
            "total_tokens": sum(reply.usage),
            "prompt_tokens_details": {"cached_tokens": reply.cached},
        }
        ending.append(head | {"choices": [], "usage": usage})
    return content, [*ending, "[DONE]"]


def error_body(status: int, message: str) -> dict[str, Any]:
    code = {401: "invalid_api_key", 404: "model_not_found", 429: "rate_limit_exceeded"}.get(status)
    kind = "server_error" if status >= 500 else "invalid_request_error"
    return {"error": {"message": message, "type": kind, "param": None, "code": code}}


def error_event(error: dict[str, Any]) -> dict[str, Any]:
    return {"error": error}

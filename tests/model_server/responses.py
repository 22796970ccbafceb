"""OpenAI's Responses API."""

from typing import Any

from tests.model_server import chat_completions
from tests.model_server.chat_completions import text_of
from tests.model_server.script import Reply, Request, halves

BASE_PATH = "/v1"
error_body = chat_completions.error_body


def serves(path: str) -> bool:
    return path == "/v1/responses"


def read(path: str, body: dict[str, Any]) -> dict[str, Any]:
    items = body["input"]

    def said(*roles: str) -> list[str]:
        return [text_of(item["content"]) for item in items if item.get("role") in roles]

    outputs = [item["output"] for item in items if item.get("type") == "function_call_output"]
    contents = outputs + [item.get("content") for item in items]
    parts = [part for content in contents if isinstance(content, list) for part in content]
    by_model = [
        item.get("role") == "assistant" or item.get("type") in ("function_call", "reasoning")
        for item in items
    ]
    return {
        "model": body["model"],
        "system": "\n".join(filter(None, [body.get("instructions"), *said("system", "developer")])),
        "prompts": said("user"),
        "tool_results": [text_of(output) for output in outputs],
        "tools": [tool["name"] for tool in body.get("tools", [])],
        "pictures": sum(part["type"] == "input_image" for part in parts),
        "turn": sum(
            now and not last for last, now in zip([False, *by_model], by_model, strict=False)
        ),
        "schema": body.get("text", {}).get("format", {}).get("schema"),
    }


def fault_in(body: dict[str, Any]) -> str | None:
    calls, outputs = (
        sorted(item["call_id"] for item in body["input"] if item.get("type") == kind)
        for kind in ("function_call", "function_call_output")
    )
    return None if calls == outputs else "No tool output found for a function call."


def events(request: Request, reply: Reply) -> tuple[list[Any], list[Any]]:
    response = {
        "id": f"resp_{request.turn}",
        "object": "response",
        "created_at": 1_700_000_000,
        "model": request.model,
        "status": "in_progress",
        "output": [],
        "parallel_tool_calls": True,
        "tool_choice": "auto",
        "tools": [],
    }
    content: list[dict[str, Any]] = [{"type": "response.created", "response": response}]
    output: list[dict[str, Any]] = []

    def add(item: dict[str, Any], inner: list[tuple[str, Any]], done: dict[str, Any]) -> None:
        place = {"output_index": len(output)}
        output.append(item | done)
        content.append({"type": "response.output_item.added", "item": item} | place)
        for kind, values in inner:
            content.append({"type": f"response.{kind}", "item_id": item["id"]} | place | values)
        content.append({"type": "response.output_item.done", "item": output[-1]} | place)

    if reply.thinking:
        at, summary = {"summary_index": 0}, {"type": "summary_text", "text": reply.thinking}
        add(
            {"type": "reasoning", "id": f"rs_{request.turn}", "summary": []},
            [("reasoning_summary_part.added", at | {"part": summary | {"text": ""}})]
            + [("reasoning_summary_text.delta", at | {"delta": p}) for p in halves(reply.thinking)],
            {"summary": [summary], "encrypted_content": f"signed:{reply.thinking}"},
        )
    if reply.text:
        refused = reply.finish == "refusal"
        kind, key = ("refusal", "refusal") if refused else ("output_text", "text")
        at, part = {"content_index": 0}, {"type": kind, key: reply.text, "annotations": []}
        add(
            {"type": "message", "id": f"msg_{request.turn}", "role": "assistant", "content": []},
            [("content_part.added", at | {"part": part | {key: ""}})]
            + [(f"{kind}.delta", at | {"delta": piece}) for piece in halves(reply.text)]
            + [(f"{kind}.done", at | {key: reply.text})],
            {"content": [part], "status": "completed"},
        )
    for index, (tool, arguments) in enumerate(reply.calls):
        ids = {"id": f"fc_{request.turn}_{index}", "call_id": f"call_{request.turn}_{index}"}
        add(
            {"type": "function_call", "name": tool, "arguments": ""} | ids,
            [("function_call_arguments.delta", {"delta": piece}) for piece in halves(arguments)],
            {"arguments": arguments, "status": "completed"},
        )
    ending = _ending(reply, response | {"output": output})
    for number, event in enumerate([*content, ending]):
        event["sequence_number"] = number
    return content, [ending]


def _ending(reply: Reply, response: dict[str, Any]) -> dict[str, Any]:
    response["status"] = "completed"
    if reply.finish == "length" or (reply.finish == "refusal" and not reply.text):
        reason = "max_output_tokens" if reply.finish == "length" else "content_filter"
        response |= {"status": "incomplete", "incomplete_details": {"reason": reason}}
    if reply.usage:
        response["usage"] = {
            "input_tokens": reply.usage[0],
            "input_tokens_details": {"cached_tokens": reply.cached},
            "output_tokens": reply.usage[1],
            "output_tokens_details": {"reasoning_tokens": 0},
            "total_tokens": sum(reply.usage),
        }
    return {"type": f"response.{response['status']}", "response": response}


def error_event(error: dict[str, Any]) -> dict[str, Any]:
    response = {"id": "resp_0", "object": "response", "status": "failed", "output": []}
    return {"type": "response.failed", "response": response | {"error": error}}

"""The Gemini API's streamGenerateContent."""

import json
import re
from base64 import b64encode
from typing import Any

from tests.model_server.chat_completions import text_of
from tests.model_server.script import Reply, Request, halves

BASE_PATH = ""
PATH = re.compile(r"/v1beta/models/(.+):streamGenerateContent\?alt=sse")
STATUSES = {
    400: "INVALID_ARGUMENT",
    401: "UNAUTHENTICATED",
    403: "PERMISSION_DENIED",
    404: "NOT_FOUND",
    429: "RESOURCE_EXHAUSTED",
    503: "UNAVAILABLE",
    504: "DEADLINE_EXCEEDED",
}


def serves(path: str) -> bool:
    return bool(PATH.fullmatch(path))


def read(path: str, body: dict[str, Any]) -> dict[str, Any]:
    from_user = [content["parts"] for content in body["contents"] if content["role"] == "user"]
    parts = [part for message in from_user for part in message]
    results = [part["functionResponse"] for part in parts if "functionResponse" in part]
    parts += [part for result in results for part in result.get("parts", [])]
    tools = [f for tool in body.get("tools", []) for f in tool["functionDeclarations"]]
    return {
        "model": PATH.findall(path)[0],
        "system": text_of(body.get("systemInstruction", {}).get("parts", [])),
        "prompts": [text for message in from_user if (text := text_of(message))],
        "tool_results": ["".join(map(str, result["response"].values())) for result in results],
        "tools": [tool["name"] for tool in tools],
        "pictures": sum("inlineData" in part or "inline_data" in part for part in parts),
        "turn": sum(content["role"] == "model" for content in body["contents"]),
        "schema": body.get("generationConfig", {}).get("responseJsonSchema"),
    }


def fault_in(body: dict[str, Any]) -> str | None:
    waiting = 0
    for content in body["contents"]:
        if not content.get("parts"):
            return "contents.parts must not be empty."
        if sum("functionResponse" in part for part in content["parts"]) != waiting:
            return "The number of function responses must equal the number of function calls."
        waiting = sum("functionCall" in part for part in content["parts"])
    return None


def events(request: Request, reply: Reply) -> tuple[list[Any], list[Any]]:
    def chunk(parts: list[Any], **candidate: str) -> dict[str, Any]:
        return {
            "candidates": [{"content": {"role": "model", "parts": parts}, "index": 0} | candidate],
            "modelVersion": request.model,
            "responseId": f"response-{request.turn}",
        }

    reasons = {"stop": "STOP", "length": "MAX_TOKENS", "refusal": "SAFETY"}
    finish = reasons.get(reply.finish, reply.finish)
    parts: list[dict[str, Any]] = [{"text": part} for part in halves(reply.text)]
    try:
        parts += [{"functionCall": {"name": t, "args": json.loads(a)}} for t, a in reply.calls]
    except ValueError:  # this provider parses the arguments itself, and keeps back what it cannot
        finish = "MALFORMED_FUNCTION_CALL" if finish == "STOP" else finish
    if reply.thinking and parts:
        signed = next((part for part in parts if "functionCall" in part), parts[0])
        signed["thoughtSignature"] = b64encode(f"signed:{reply.thinking}".encode()).decode()
    thoughts = [{"text": part, "thought": True} for part in halves(reply.thinking)]
    ending = chunk([{"text": ""}], finishReason=finish)
    if reply.usage:
        ending["usageMetadata"] = {
            "promptTokenCount": reply.usage[0],
            "cachedContentTokenCount": reply.cached,
            "candidatesTokenCount": reply.usage[1],
            "totalTokenCount": sum(reply.usage),
        }
    return [chunk([part]) for part in thoughts + parts], [ending]


def error_body(status: int, message: str) -> dict[str, Any]:
    return {
        "error": {"code": status, "message": message, "status": STATUSES.get(status, "INTERNAL")}
    }


def error_event(error: dict[str, Any]) -> dict[str, Any]:
    return {"error": error}

"""OpenAI's SDK, for servers that follow the Responses format loosely."""

from typing import Any

from openai import AsyncOpenAI


class LenientOpenAI(AsyncOpenAI):
    def _process_response_data(self, *, data: object, **rest: Any) -> Any:
        # llama.cpp gives a tool call no item id, and its arguments would then be lost: the events
        # that carry them name the call's id instead.
        item = data.get("item") if isinstance(data, dict) else None
        if isinstance(item, dict) and item.get("type") == "function_call" and not item.get("id"):
            item["id"] = item.get("call_id")
        return super()._process_response_data(data=data, **rest)

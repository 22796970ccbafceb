"""Asking a model one thing."""

import hashlib
import json
import re
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_ai.messages import BinaryContent, ModelRequest, UserContent, UserPromptPart
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.output import OutputObjectDefinition

from blindgrade.agent.cleaning import storable
from blindgrade.agent.configuration import ModelConfiguration
from blindgrade.agent.events import PICTURE_MARK, Noted, Prompted, Responded
from blindgrade.agent.failures import FatalFailure, RequestRejected, UnreadableReply
from blindgrade.agent.journal import Journal
from blindgrade.agent.materials import Picture
from blindgrade.agent.providers import model_for
from blindgrade.agent.sending import Request, send
from blindgrade.agent.tokens import PICTURE_TOKENS, tokens_in

Shape = TypeVar("Shape", bound=BaseModel)
Prompt = str | Sequence[str | Picture]

_SCHEMA_REJECTED = re.compile(r"response_?format|schema|structured output|output_config", re.I)


class ModelClient:
    """Cheap to make: make one for each journal. A question whose response the journal already
    holds is not paid for again.

    Both methods raise Stopped, FatalFailure, InfrastructureFailure or RequestTooLong.
    `is_proven` says that the server has taken such requests, so one that it rejects is not fatal.
    """

    def __init__(
        self,
        configuration: ModelConfiguration,
        journal: Journal,
        *,
        is_proven: bool = False,
        is_private: bool = False,
    ) -> None:
        self._is_proven, self._is_private = is_proven, is_private
        self.configuration = configuration
        self.journal = journal
        self.recorded = tuple(journal.recorded())
        self._unused = [event for event in self.recorded if isinstance(event, Responded)]
        self._server_takes_schemas = True

    def ask(self, prompt: Prompt, *, system: str = "") -> Responded:
        return self._ask(_parts(prompt), system, None)

    def ask_for(
        self,
        shape: type[Shape],
        prompt: Prompt,
        *,
        system: str = "",
        check: Callable[[Shape], None] | None = None,
        tries: int = 3,
    ) -> Shape:
        """A reply of this shape. `check` raises ValueError for one that makes no sense.

        A reply that cannot be read is asked for again, and at last raises UnreadableReply. Those
        replies replay too, so a new set of tries needs a new journal.
        """
        schema = shape.model_json_schema()
        # Many servers enforce a schema without showing it to the model.
        demand = "Reply with one JSON object that fits this schema, and nothing else."
        system = f"{system}\n\n{demand}\n{json.dumps(schema)}".strip()
        problem = ""
        for _ in range(tries):
            again = f"Your last reply could not be used: {problem}. Reply with the JSON alone."
            reply = self._ask(_parts(prompt) + ([again] if problem else []), system, schema)
            try:
                value = _read(reply, shape)
                if check:
                    check(value)
            except ValueError as error:
                problem = _describe(error)
            else:
                return value
        raise UnreadableReply(
            f"{self.configuration.model} gave no usable reply in {tries} tries: {problem}."
        )

    def _ask(
        self, parts: list[str | Picture], system: str, schema: dict[str, Any] | None
    ) -> Responded:
        question = _digest([system, *parts])
        for response in self._unused:
            if response.question == question:
                self._unused.remove(response)
                return response
        shown = "\n\n".join(part if isinstance(part, str) else PICTURE_MARK for part in parts)
        for event in (Prompted("system", storable(system)), Prompted("user", shown)):
            if event.text and event not in self.recorded:
                self.journal.record(event)
        if schema and self._can_enforce_schemas():
            try:
                return self._send(parts, system, schema, question)
            except (FatalFailure, RequestRejected) as failure:
                is_rejected = isinstance(failure, RequestRejected) or failure.cause == "rejected"
                if not (is_rejected and _SCHEMA_REJECTED.search(str(failure))):
                    raise
            self._server_takes_schemas = False
            self.journal.record(Noted("The server takes no schema, so only the prompt gives it."))
        return self._send(parts, system, None, question)

    def _can_enforce_schemas(self) -> bool:
        profile = model_for(self.configuration, self.configuration.read_key()).profile
        return self._server_takes_schemas and profile.get("supports_json_schema_output", False)

    def _send(
        self, parts: list[str | Picture], system: str, schema: dict[str, Any] | None, question: str
    ) -> Responded:
        parameters = ModelRequestParameters()
        if schema:
            parameters = ModelRequestParameters(
                output_mode="native",
                output_object=OutputObjectDefinition(schema, name="reply"),
                prompted_output_template=False,
            )
        guess = sum(
            tokens_in(part) if isinstance(part, str) else PICTURE_TOKENS
            for part in (system, *parts)
        )
        request = Request(
            [user_message(parts, system)],
            parameters,
            guess,
            question,
            self._is_proven,
            self._is_private,
        )
        return send(request, self.configuration, self.journal)


def user_message(parts: Sequence[str | Picture], system: str = "") -> ModelRequest:
    texts = [part for part in parts if isinstance(part, str)]
    content: list[UserContent] = [
        part if isinstance(part, str) else BinaryContent(part.content, media_type=part.media_type)
        for part in parts
    ]
    # A server for a model without vision may take nothing but a plain string.
    prompt = UserPromptPart("\n\n".join(texts) if len(texts) == len(parts) else content)
    return ModelRequest([prompt], instructions=storable(system) or None)


def _parts(prompt: Prompt) -> list[str | Picture]:
    parts = [prompt] if isinstance(prompt, str) else prompt
    return [storable(part) if isinstance(part, str) else part for part in parts if part]


def _digest(parts: Sequence[str | Picture]) -> str:
    digest = hashlib.sha256()
    for part in parts:
        content = part.encode(errors="replace") if isinstance(part, str) else part.content
        digest.update(hashlib.sha256(content).digest())
    return digest.hexdigest()[:32]


def _read(reply: Responded, shape: type[Shape]) -> Shape:
    if reply.finish == "refusal":
        raise ValueError("it was a refusal")
    if reply.finish in ("length", "context_full"):
        raise ValueError("it was cut off at the token limit")
    # JSON amid prose is not taken: it may be quoted from the very work that is being judged.
    fenced = re.fullmatch(r"```(?:json)?(.*)```", reply.text.strip(), re.DOTALL)
    return shape.model_validate_json(fenced[1] if fenced else reply.text)


def _describe(error: ValueError) -> str:
    if not isinstance(error, ValidationError):
        return str(error)
    faults = [(".".join(map(str, fault["loc"])), fault["msg"]) for fault in error.errors()[:5]]
    return "; ".join(f"{place}: {fault}" if place else fault for place, fault in faults)

"""Sending one request until it is answered, with leave to pay for each attempt."""

import concurrent.futures
import dataclasses
import random
import time
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from pydantic_ai.direct import model_request_stream
from pydantic_ai.messages import ModelMessage, ModelResponse
from pydantic_ai.models import Model, ModelRequestParameters, StreamedResponse

from blindgrade.agent import failures, network, providers
from blindgrade.agent.configuration import ModelConfiguration
from blindgrade.agent.diagnosis import BrokenResponse, Diagnosis, diagnose
from blindgrade.agent.events import AttemptFailed, Noted, Responded, Usage
from blindgrade.agent.journal import Journal, stop_if_told
from blindgrade.agent.prices import cost_of_usage, most_it_may_cost
from blindgrade.agent.responses import as_event, usage_of

FIRST_WAIT_SECONDS = 1.0
LONGEST_BACKOFF_SECONDS = 60.0
LOOK_UP_SECONDS = 1.0


@dataclass(frozen=True)
class Request:
    messages: Sequence[ModelMessage]
    parameters: ModelRequestParameters
    input_tokens: int
    """A guess."""
    question: str = ""
    is_follow_up: bool = False
    """The same settings have already been accepted, in this conversation or in one like it."""
    is_private: bool = False
    """The provider is asked not to store it."""


def send(request: Request, configuration: ModelConfiguration, journal: Journal) -> Responded:
    """The response, which the journal has stored. Otherwise raises a NoResult."""
    key = configuration.read_key()
    model = providers.model_for(configuration, key)
    at_most = most_it_may_cost(configuration, request.input_tokens)
    number = 0
    while True:
        number += 1
        stop_if_told(journal)
        if (reason := journal.why_not_pay(at_most)) is not None:
            raise failures.Stopped(reason)
        attempt = _Attempt(request, configuration, model, key)
        result = attempt.make(journal)
        if isinstance(result, failures.Stopped):
            cause = f"Stopped while waiting for the response: {result}"
            journal.record(AttemptFailed(cause, number, None, attempt.cost(), attempt.seconds))
            raise result
        if isinstance(result, Diagnosis) and result.kind == "policy":
            journal.record(Noted(result.message))
            result = Responded(finish="refusal", cost=attempt.cost(billed=result.may_be_billed))
        if isinstance(result, Diagnosis) and result.kind == "malformed":
            result = _malformed(result, attempt, journal)
        if isinstance(result, Responded):
            result = dataclasses.replace(result, seconds=attempt.seconds, question=request.question)
            journal.record(result)
            return result
        goes_on = result.kind == "passing" and number < configuration.max_attempts
        wait = wait_before_retry(number, result.retry_after) if goes_on else None
        cost = attempt.cost() if result.may_be_billed else Decimal(0)
        journal.record(AttemptFailed(result.message, number, wait, cost, attempt.seconds))
        if wait is None:
            # Not raised from the SDK's own error, which holds the request and so the key.
            raise _failure(result, number, request, configuration)
        _sleep(wait, journal)


def _malformed(
    diagnosis: Diagnosis, attempt: "_Attempt", journal: Journal
) -> Responded | Diagnosis:
    """A bad call costs the model a turn. Sending again would give it free tries, or excuse it."""
    if not attempt.request.parameters.function_tools:
        return dataclasses.replace(diagnosis, kind="passing")
    journal.record(Noted(diagnosis.message))
    return Responded(
        finish="malformed", usage=attempt.usage(), usage_is_estimated=True, cost=attempt.cost()
    )


def wait_before_retry(attempt: int, retry_after: float | None) -> float:
    backoff = min(FIRST_WAIT_SECONDS * 2 ** (attempt - 1), LONGEST_BACKOFF_SECONDS)
    # Jitter keeps the runs that were turned away together from coming back together.
    asked = (retry_after or 0) * random.uniform(1, 1.1)
    return round(max(backoff * random.uniform(0.5, 1), asked), 3)


def _sleep(seconds: float, journal: Journal) -> None:
    until = time.monotonic() + seconds
    while (left := until - time.monotonic()) > 0:
        stop_if_told(journal)
        time.sleep(min(left, LOOK_UP_SECONDS))


def _failure(
    diagnosis: Diagnosis, attempts: int, request: Request, configuration: ModelConfiguration
) -> failures.NoResult:
    message = diagnosis.message
    limit = configuration.max_output_tokens or 0
    match diagnosis.kind:
        # Some servers count the limit against the context, and every run would seem to fill it.
        case "too_long" if limit > request.input_tokens and not request.is_follow_up:
            return failures.FatalFailure(
                "rejected", f"{message} Lower the limit of {limit:,} output tokens."
            )
        case "too_long":
            return failures.RequestTooLong(message)
        case "too_large":
            return failures.RequestTooLarge(message)
        case "rejected" if request.is_follow_up:
            return failures.RequestRejected(message)
        case "no_images" | "moved":
            return failures.FatalFailure("rejected", message)
        case "bad_key" | "quota" | "unknown_model" | "rejected":
            return failures.FatalFailure(diagnosis.kind, message)
    return failures.InfrastructureFailure(
        f"{message} Gave up after {attempts} attempts." if attempts > 1 else message
    )


@dataclass
class _Attempt:
    request: Request
    configuration: ModelConfiguration
    model: Model
    key: str | None = dataclasses.field(repr=False)
    stream: StreamedResponse | None = None
    seconds: float = 0

    def make(self, journal: Journal) -> Responded | Diagnosis | failures.Stopped:
        started = time.monotonic()
        longest = max(
            providers.LONGEST_RESPONSE_SECONDS, self.configuration.request_timeout_seconds
        )
        future = network.start(self._receive())
        try:
            while not concurrent.futures.wait([future], LOOK_UP_SECONDS).done:
                if (reason := journal.why_stop()) is not None and not future.done():
                    return failures.Stopped(reason)
                if time.monotonic() - started > longest:  # keep-alive events are not silence
                    return self._diagnose(BrokenResponse(f"it had not ended after {longest:g} s"))
        finally:
            future.cancel()
            self.seconds = round(time.monotonic() - started, 3)
        try:
            response = future.result()
            return as_event(response, self.configuration, self.key, self.request.input_tokens)
        except Exception as error:  # a server can make an SDK raise anything
            return self._diagnose(error)

    def usage(self, *, billed: bool = True) -> Usage:
        """Of what had arrived when the response broke off."""
        partial = self.stream.get() if self.stream else None
        return usage_of(partial, self.request.input_tokens if billed else 0)[0]

    def cost(self, *, billed: bool = True) -> Decimal | None:
        return cost_of_usage(self.configuration, self.usage(billed=billed))

    async def _receive(self) -> ModelResponse:
        # Writing a cache costs extra, and pays only if the conversation goes on.
        cache = bool(self.request.parameters.function_tools)
        async with model_request_stream(
            self.model,
            self.request.messages,
            model_settings=providers.settings_for(
                self.configuration, cache=cache, is_private=self.request.is_private
            ),
            model_request_parameters=self.request.parameters,
            instrument=False,
        ) as stream:
            self.stream = stream
            async for _ in stream:
                pass
        return stream.get()

    def _diagnose(self, error: Exception) -> Diagnosis:
        return diagnose(error, self.configuration, self.key)

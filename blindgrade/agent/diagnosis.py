"""What a failed request means: try again, give up, or stop the whole batch."""

import re
from dataclasses import dataclass
from typing import Literal

from pydantic_ai import exceptions as errors

from blindgrade.agent.cleaning import error_without_key
from blindgrade.agent.configuration import ModelConfiguration
from blindgrade.agent.failures import FatalCause

Kind = (
    FatalCause
    | Literal["passing", "lasting", "too_long", "too_large", "no_images", "moved"]
    | Literal["policy", "malformed"]  # these two are the model's own doing
)

LONGEST_WAIT_SECONDS = 900

# Servers agree on no code for these, so their words decide.
_TOO_LONG = re.compile(
    r"exceed_context_size|context_length_exceeded|maximum context length|maximum model length"
    r"|prompt is too long|exceeds? (the )?(available |model's )?context (size|window|length|limit)",
    re.IGNORECASE,
)
_POLICY = re.compile(
    r"content[ _](filter|policy|management policy)|violating our usage polic|cyber_policy"
    r"|limited access to this content|input was flagged",
    re.IGNORECASE,
)
# As Ollama, Groq and llama.cpp say that the model wrote a tool call which they cannot read.
_MALFORMED = re.compile(r"error parsing tool call|tool_use_failed|Failed to parse input at pos")
_NO_IMAGES = re.compile(
    r"image(s| input|_url)?\S* (is |are )?(not|only) supported|support (image|vision|multimodal)"
    r"|not a multimodal model|unknown variant .image_url",
    re.IGNORECASE,
)


class BrokenResponse(Exception):
    """The server began a response and did not finish it."""


@dataclass(frozen=True)
class Diagnosis:
    kind: Kind
    message: str
    retry_after: float | None = None
    may_be_billed: bool = False


def diagnose(error: Exception, configuration: ModelConfiguration, key: str | None) -> Diagnosis:
    status, retry_after = _status(error), _retry_after(error)
    kind = _kind(error, status, retry_after or 0)
    words = " ".join(error_without_key(_own_words(error), key).split())[:500]
    detail = ": ".join(filter(None, [f"HTTP {status}" if status else "", words]))
    message = f"{_advice(kind, error, configuration)} ({detail})"
    return Diagnosis(kind, message, retry_after, kind != "moved" and _may_be_billed(error))


def _status(error: Exception) -> int | None:
    # The library gives no status to a redirect, which is never followed, but the SDKs do.
    answered = getattr(getattr(error.__cause__, "response", None), "status_code", 0)
    if 300 <= answered < 400:
        return int(answered)
    return error.status_code if isinstance(error, errors.ModelHTTPError) else None


def _retry_after(error: Exception) -> float | None:
    header = (getattr(error, "headers", None) or {}).get("retry-after", "")
    if re.fullmatch(r"\d+\.\d+", header):  # against the standard, so the library passes it over
        return float(header)
    return error.retry_after if isinstance(error, errors.ModelAPIError) else None


def _kind(error: Exception, status: int | None, retry_after: float) -> Kind:
    said = f"{error} {getattr(error, 'body', '')}"
    if status and 300 <= status < 400:
        return "moved"
    if _MALFORMED.search(said):  # early, since the model's own words follow
        return "malformed"
    if isinstance(error, errors.ModelQuotaExceededError):
        return "quota"
    if isinstance(error, errors.ModelRateLimitError):
        if retry_after > LONGEST_WAIT_SECONDS or re.search(r"\blimit: 0\b|per.day", said):
            return "quota"
        # This one request is more than the account may send in a minute.
        return "lasting" if "Request too large" in said else "passing"
    if isinstance(error, errors.ModelContextWindowExceededError) or _TOO_LONG.search(said):
        return "too_long"
    if status == 413:
        return "too_large"
    if _NO_IMAGES.search(said):
        return "no_images"
    if (status or 400) in (400, 403) and _POLICY.search(said):
        return "policy"
    if isinstance(error, errors.ModelAuthenticationError):
        return "bad_key"
    if isinstance(error, errors.ModelNotFoundError) or "not a valid model" in said:
        return "unknown_model"
    if isinstance(error, errors.ModelRequestRejectedError | errors.UserError):
        return "rejected"
    if status and 400 <= status < 499 and status not in (408, 409, 425):
        return "rejected"
    return "lasting" if retry_after > LONGEST_WAIT_SECONDS else "passing"


def _advice(kind: Kind, error: Exception, configuration: ModelConfiguration) -> str:
    host, model, variable = (
        configuration.provider_key,
        configuration.model,
        configuration.key_variable,
    )
    match kind:
        case "bad_key" if variable:
            return f"{host} refused the key in {variable}. Check it, and that it may use {model}."
        case "bad_key":
            return f"{host} wants a key, and none was sent. Name the variable that holds it."
        case "quota":
            return f"The quota or credit at {host} is used up. Add more or wait, then resume."
        case "unknown_model" if configuration.base_url:
            ends = "usually ends" if "openai" in configuration.provider else "does not end"
            return (
                f"There is no model {model} at {configuration.base_url}. "
                f"Check the name, and the base URL, which {ends} in /v1."
            )
        case "unknown_model":
            return f"{host} has no model {model}. Check the name."
        case "no_images":
            return f"{model} takes no images at {host}. Set it up as a model that cannot see them."
        case "moved":
            return f"{host} redirects to another address. Give that one as the base URL."
        case "rejected":
            return f"The request to {host} was rejected. Check the model's settings."
        case "too_long":
            return f"The request does not fit the context of {model}."
        case "too_large":
            return f"The request has more bytes than {host} takes."
        case "malformed":
            return f"{host} could not read the tool call that {model} wrote."
        case "policy":
            return f"The content filter of {host} blocked the request."
    if isinstance(error, errors.ModelRateLimitError):
        return f"{host} is limiting the rate of requests."
    if _was_never_sent(error):
        return f"{host} cannot be reached. Check the address, and that the server is running."
    if isinstance(error, errors.ModelTimeoutError):
        return f"{host} did not answer in time."
    if isinstance(error, errors.ModelHTTPError):
        return f"{host} is overloaded or failing."
    return f"The response from {host} broke off, or was not in the expected format."


def _own_words(error: Exception) -> str:
    body = getattr(error, "body", None)
    while isinstance(body, dict) and (inner := body.get("error") or body.get("message")):
        body = inner
    if body and isinstance(error, errors.ModelHTTPError):
        return str(body)
    if isinstance(error, errors.ModelConnectionError):
        root: BaseException = error
        while root.__cause__ and str(root.__cause__):  # an SDK says only "Connection error."
            root = root.__cause__
        return str(root)
    if isinstance(error, errors.AgentRunError | errors.UserError | BrokenResponse):
        return str(error)
    return f"{type(error).__name__}: {error}"


def _was_never_sent(error: Exception) -> bool:
    return isinstance(error, errors.ModelConnectionError) and error.phase in ("pool", "connect")


def _may_be_billed(error: Exception) -> bool:
    if isinstance(error, errors.ModelAPIError) and error.in_stream:
        return True
    turned_away = errors.ModelHTTPError | errors.ModelRequestRejectedError | errors.UserError
    return not (isinstance(error, turned_away) or _was_never_sent(error))

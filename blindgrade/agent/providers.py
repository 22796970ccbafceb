"""A configuration as a pydantic-ai model. Each SDK is loaded when it is first needed."""

# ruff: noqa: PLC0415

import functools
import os
import threading
from typing import Any, cast

import httpx2
from pydantic_ai.models import Model
from pydantic_ai.settings import ModelSettings

from blindgrade.agent import network
from blindgrade.agent.configuration import ModelConfiguration

LONGEST_RESPONSE_SECONDS = 3600
# Given no key, an SDK would take the vendor's from the environment. This one is never sent.
_NO_KEY = "no-key"
_building = threading.Lock()


def model_for(configuration: ModelConfiguration, key: str | None) -> Model:
    with _building:
        return _build(configuration, key, os.getpid())


def context_size(configuration: ModelConfiguration) -> int | None:
    if configuration.context_tokens or not configuration.is_vendors_host:
        return configuration.context_tokens
    return model_for(configuration, configuration.read_key()).context_window


@functools.lru_cache(maxsize=32)
def _build(configuration: ModelConfiguration, key: str | None, process: int) -> Model:
    http = network.http_client(
        address=configuration.address,
        key=key,
        is_vendors_host=configuration.is_vendors_host,
        silence_seconds=configuration.request_timeout_seconds,
    )
    build = {"anthropic": _anthropic, "google": _google}.get(configuration.provider, _openai)
    return build(configuration, key or _NO_KEY, http)


def _openai(configuration: ModelConfiguration, key: str, http: httpx2.AsyncClient) -> Model:
    from pydantic_ai.models.openai import OpenAIChatModel, OpenAIResponsesModel
    from pydantic_ai.profiles.openai import OpenAIModelProfile, openai_model_profile
    from pydantic_ai.providers.openai import OpenAIProvider
    from pydantic_ai.providers.openai_compatible import OpenAICompatibleProvider

    from blindgrade.agent.lenient_openai import LenientOpenAI

    sdk = LenientOpenAI(
        base_url=configuration.address, api_key=key, http_client=http, max_retries=0
    )
    provider: OpenAIProvider | OpenAICompatibleProvider
    profile = OpenAIModelProfile(openai_chat_streaming_requires_finish_reason=True)
    if configuration.is_vendors_host:
        provider = OpenAIProvider(openai_client=sdk)
    else:
        provider = OpenAICompatibleProvider("compatible", openai_client=sdk)
        # Every server knows max_tokens. Only OpenAI's reasoning models insist on the newer name.
        reasons = openai_model_profile(configuration.model).get("openai_supports_reasoning", False)
        profile["openai_chat_supports_max_completion_tokens"] = bool(reasons)
    kind = OpenAIChatModel if configuration.provider == "openai-chat" else OpenAIResponsesModel
    return kind(configuration.model, provider=provider, profile=profile)


def _anthropic(configuration: ModelConfiguration, key: str, http: httpx2.AsyncClient) -> Model:
    from anthropic import AsyncAnthropic
    from pydantic_ai.models.anthropic import AnthropicModel
    from pydantic_ai.providers.anthropic import AnthropicProvider

    samples = configuration.temperature is not None or configuration.top_p is not None
    sdk = AsyncAnthropic(
        base_url=configuration.address,
        api_key=key,
        http_client=http,
        max_retries=0,
        # Later versions of the API have no sampling settings.
        default_headers={"anthropic-version": "2023-06-01"} if samples else None,
    )
    provider = AnthropicProvider(anthropic_client=sdk)
    profile = _thinks(configuration) | {
        "anthropic_disallows_sampling_settings": False,
        "anthropic_disallows_temperature_with_top_p": False,
        "anthropic_restricts_sampling_with_thinking": False,
    }
    return AnthropicModel(configuration.model, provider=provider, profile=profile)


def _google(configuration: ModelConfiguration, key: str, http: httpx2.AsyncClient) -> Model:
    from google.genai import Client
    from google.genai.types import HttpOptions
    from pydantic_ai.models.google import GoogleModel
    from pydantic_ai.providers.google import GoogleProvider

    options = HttpOptions(
        base_url=configuration.address,
        api_version="v1beta",
        httpx_async_client=http,
        timeout=LONGEST_RESPONSE_SECONDS * 1000,  # the server takes this as its own deadline
    )
    provider = GoogleProvider(client=Client(vertexai=False, api_key=key, http_options=options))
    return GoogleModel(configuration.model, provider=provider, profile=_thinks(configuration))


def _thinks(configuration: ModelConfiguration) -> Any:
    """Or the library would drop the reasoning effort of a model that it does not know."""
    return {"supports_thinking": True} if configuration.reasoning_effort else {}


def settings_for(
    configuration: ModelConfiguration, *, cache: bool, is_private: bool = False
) -> ModelSettings:
    """A study reports its settings, so each is sent for the server to honour or refuse.

    The library's own names for them are dropped wherever it believes that a model lacks them.
    """
    settings: dict[str, Any] = {"cache": cache}
    if is_private and configuration.provider == "openai":
        settings["openai_store"] = False  # only this API stores a request unless told not to
    if configuration.max_output_tokens:
        settings["max_tokens"] = configuration.max_output_tokens
    asked = {"temperature": configuration.temperature, "top_p": configuration.top_p}
    if sampling := {name: value for name, value in asked.items() if value is not None}:
        settings |= sampling if configuration.provider == "google" else {"extra_body": sampling}
    if effort := configuration.reasoning_effort:
        if configuration.provider.startswith("openai"):
            settings["openai_reasoning_effort"] = effort
        else:
            settings["thinking"] = False if effort == "none" else effort
    return cast(ModelSettings, settings)

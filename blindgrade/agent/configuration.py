"""Which model to call, where, and with what settings."""

import os
import re
from dataclasses import dataclass
from typing import Any, Self
from urllib.parse import urlsplit

from blindgrade.agent.checks import check_number, check_switch, check_text
from blindgrade.agent.failures import FatalFailure
from blindgrade.agent.stored import Stored
from blindgrade.errors import Refusal


@dataclass(frozen=True)
class Provider:
    label: str
    base_url: str
    key_variables: tuple[str, ...]
    """The usual names. The first that is set is used."""


_OPENAI = "https://api.openai.com/v1"
PROVIDERS = {
    "openai": Provider("OpenAI (Responses)", _OPENAI, ("OPENAI_API_KEY",)),
    "openai-chat": Provider("OpenAI-compatible (Chat Completions)", _OPENAI, ("OPENAI_API_KEY",)),
    "anthropic": Provider("Anthropic", "https://api.anthropic.com", ("ANTHROPIC_API_KEY",)),
    "google": Provider(
        "Google Gemini",
        "https://generativelanguage.googleapis.com",
        ("GEMINI_API_KEY", "GOOGLE_API_KEY"),
    ),
}
ALIASES = {"gemini": "google", "openai-responses": "openai"}
REASONING_EFFORTS = ("none", "minimal", "low", "medium", "high", "xhigh", "max")


@dataclass(frozen=True)
class Prices(Stored):
    """US dollars for a million tokens. Cached tokens cost as input does, unless priced."""

    input_per_million: float
    output_per_million: float
    cache_read_per_million: float | None = None
    cache_write_per_million: float | None = None

    def __post_init__(self) -> None:
        check_number("The price of input", self.input_per_million, least=0)
        check_number("The price of output", self.output_per_million, least=0)
        if self.cache_read_per_million is not None:
            check_number("The price of cached input", self.cache_read_per_million, least=0)
        if self.cache_write_per_million is not None:
            check_number("The price of writing the cache", self.cache_write_per_million, least=0)


@dataclass(frozen=True)
class ModelConfiguration(Stored):
    """Holds no secret. An option left as None or "" is left to the provider."""

    provider: str
    model: str
    base_url: str = ""
    api_key_env: str = ""
    """The variable that holds the key. Left empty, the vendor's own host gets the key in the
    vendor's usual variable, and any other host gets none."""
    reasoning_effort: str = ""
    temperature: float | None = None
    top_p: float | None = None
    max_output_tokens: int | None = None
    context_tokens: int | None = None
    sees_images: bool = True
    request_timeout_seconds: float = 600
    """How long the server may stay silent, before or during a response."""
    max_attempts: int = 8
    """Of one request, the first included."""
    prices: Prices | None = None

    @classmethod
    def parse(cls, name: str, **options: Any) -> Self:
        """From `PROVIDER:MODEL`. The model's name may hold colons and slashes."""
        provider, colon, model = name.strip().partition(":")
        if not colon:
            raise Refusal(
                f"Name the model as PROVIDER:MODEL, not {name!r}. "
                f"The providers are {', '.join(PROVIDERS)}."
            )
        return cls(provider.strip().lower(), model.strip(), **options)

    def __post_init__(self) -> None:
        for name in ("provider", "model", "base_url", "api_key_env", "reasoning_effort"):
            check_text(name, getattr(self, name))
        object.__setattr__(self, "provider", ALIASES.get(self.provider, self.provider))
        object.__setattr__(self, "base_url", self.base_url.strip().rstrip("/"))
        if self.provider not in PROVIDERS:
            raise Refusal(
                f"There is no provider {self.provider!r}. Choose from {', '.join(PROVIDERS)}. "
                "For any server that speaks OpenAI's protocol, give openai-chat and a base URL."
            )
        if not self.model.strip() or not self.model.isprintable():
            raise Refusal(f"Give the model's name, on one line, after “{self.provider}:”.")
        if self.base_url:
            _check_base_url(self.base_url)
        if self.api_key_env:
            _check_variable_name(self.api_key_env)
        if self.reasoning_effort and self.reasoning_effort not in REASONING_EFFORTS:
            raise Refusal(
                f"The reasoning effort is one of {', '.join(REASONING_EFFORTS)}, "
                f"not {self.reasoning_effort!r}."
            )
        self._check_numbers()
        check_switch("Whether the model sees images", self.sees_images)
        if not isinstance(self.prices, Prices | None):
            raise Refusal("Prices need a price for input and one for output.")

    def _check_numbers(self) -> None:
        if self.temperature is not None:
            most = 1 if self.provider == "anthropic" else 2
            check_number("The temperature", self.temperature, least=0, most=most)
        if self.top_p is not None:
            check_number("top_p", self.top_p, least=0, most=1)
        if self.max_output_tokens is not None:
            check_number("The limit on output tokens", self.max_output_tokens, least=1, whole=True)
        if self.context_tokens is not None:
            check_number("The context size", self.context_tokens, least=1, whole=True)
            if (self.max_output_tokens or 0) >= self.context_tokens:
                raise Refusal("The limit on output tokens must be less than the context size.")
        check_number("The request time-out", self.request_timeout_seconds, least=0.01)
        check_number("The number of attempts", self.max_attempts, least=1, most=100, whole=True)

    @property
    def name(self) -> str:
        return f"{self.provider}:{self.model}"

    @property
    def address(self) -> str:
        return self.base_url or PROVIDERS[self.provider].base_url

    @property
    def is_vendors_host(self) -> bool:
        ours, vendors = urlsplit(self.address), urlsplit(PROVIDERS[self.provider].base_url)
        return (ours.scheme, ours.netloc.lower()) == (vendors.scheme, vendors.netloc)

    @property
    def provider_key(self) -> str:
        """The host, with its port if given: configurations that share it share a rate limit."""
        return urlsplit(self.address).netloc.lower()

    @property
    def key_variable(self) -> str | None:
        """The variable that the key is read from, or None if no key is sent."""
        if self.api_key_env or not self.is_vendors_host:
            return self.api_key_env or None
        usual = PROVIDERS[self.provider].key_variables
        return next((name for name in usual if os.environ.get(name, "").strip()), usual[0])

    def read_key(self) -> str | None:
        """The key, from this process's environment. Raises FatalFailure if it should be there."""
        if (variable := self.key_variable) is None:
            return None
        key = os.environ.get(variable, "").strip()
        if not key:
            raise FatalFailure(
                "missing_key",
                f"The variable {variable} is not set. Put the key for {self.provider_key} in it, "
                "and start Blindgrade again.",
            )
        if not re.fullmatch(r"[!-~]+", key):
            raise FatalFailure(
                "bad_key",
                f"The key in {variable} holds a space or a character that no key has. "
                "Copy it again.",
            )
        return key


def _check_base_url(url: str) -> None:
    # No message repeats the address: it may hold the secret that is being refused.
    try:
        parts = urlsplit(url)
        sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        sound = False
    if not sound or not url.isprintable() or " " in url:
        raise Refusal("The base URL must be a web address, such as http://127.0.0.1:8000/v1.")
    if "@" in parts.netloc or "?" in url or "#" in url:
        raise Refusal(
            "The base URL cannot hold a user name, a password or a query, since it is stored. "
            "Put the key in an environment variable, and give that variable's name."
        )
    if ending := re.search(r"/(chat/completions|responses|v1/messages)$", parts.path):
        raise Refusal(f"Leave {ending[0]} off the end of the base URL.")


def _check_variable_name(name: str) -> None:
    # Some keys are valid names too, but a name has no long run of mixed letters and digits.
    looks_random = any(
        len(word) >= 20 and re.search(r"\d", word) and re.search("[a-z]", word)
        for word in name.split("_")
    )
    if not re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII) or looks_random or name[:4] == "AIza":
        raise Refusal(
            "Give the name of the environment variable that holds the key, such as MY_API_KEY, "
            "and never the key itself."
        )

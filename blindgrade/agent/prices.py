"""What tokens cost. The price list is the one that ships with genai-prices: none is fetched."""

from decimal import Decimal

from blindgrade.agent.configuration import ModelConfiguration, Prices
from blindgrade.agent.events import Usage

ASSUMED_OUTPUT_TOKENS = 32_000
_PRICE_LIST_NAMES = {
    "openai": "openai",
    "openai-chat": "openai",
    "anthropic": "anthropic",
    "google": "google",
}


def cost_of(
    configuration: ModelConfiguration,
    input_tokens: int,
    output_tokens: int,
    *,
    cache_read_tokens: int = 0,
    cache_write_tokens: int = 0,
) -> Decimal | None:
    """US dollars for one request, or None if there is no price. Input includes cached tokens.

    Some models charge more for a long request, so price a typical request and multiply.
    """
    cache_read_tokens = min(cache_read_tokens, input_tokens)
    cache_write_tokens = min(cache_write_tokens, input_tokens - cache_read_tokens)
    if prices := configuration.prices:
        return _at(prices, input_tokens, output_tokens, cache_read_tokens, cache_write_tokens)
    if not configuration.is_vendors_host:
        return None  # a server may give any model a vendor's name

    import genai_prices  # noqa: PLC0415 (slow to load, and pages import this module)

    usage = genai_prices.Usage(
        input_tokens=input_tokens,
        output_tokens=output_tokens,
        cache_read_tokens=cache_read_tokens,
        cache_write_tokens=cache_write_tokens,
    )
    provider = _PRICE_LIST_NAMES[configuration.provider]
    try:
        return genai_prices.calc_price(usage, configuration.model, provider_id=provider).total_price
    except LookupError:
        return None


def cost_of_usage(configuration: ModelConfiguration, usage: Usage) -> Decimal | None:
    return cost_of(configuration, **usage.to_json())


def output_allowed_for(configuration: ModelConfiguration) -> int:
    """The tokens of a response that a cap keeps room for."""
    return configuration.max_output_tokens or min(
        ASSUMED_OUTPUT_TOKENS, configuration.context_tokens or ASSUMED_OUTPUT_TOKENS
    )


def may_write_more(configuration: ModelConfiguration) -> bool:
    """Than `output_allowed_for`."""
    limit = configuration.max_output_tokens or configuration.context_tokens
    return limit is None or limit > output_allowed_for(configuration)


def most_it_may_cost(configuration: ModelConfiguration, input_guess: int) -> Decimal | None:
    """Allows for dense text, a cold cache, and a response that runs to its limit."""
    input_tokens, output_tokens = input_guess * 2, output_allowed_for(configuration)
    plain = cost_of(configuration, input_tokens, output_tokens)
    cached = cost_of(configuration, input_tokens, output_tokens, cache_write_tokens=input_tokens)
    return None if plain is None or cached is None else max(plain, cached)


def _at(prices: Prices, input_tokens: int, output_tokens: int, read: int, written: int) -> Decimal:
    parts = (
        (input_tokens - read - written, prices.input_per_million),
        (output_tokens, prices.output_per_million),
        (read, prices.cache_read_per_million),
        (written, prices.cache_write_per_million),
    )
    total = sum(
        tokens * Decimal(str(prices.input_per_million if price is None else price))
        for tokens, price in parts
    )
    return total / Decimal(1_000_000)

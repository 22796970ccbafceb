"""What goes over the wire, in each provider's format."""

import json
import logging
import traceback
from decimal import Decimal

import pytest

from blindgrade.agent.client import ModelClient
from blindgrade.agent.configuration import Prices
from blindgrade.agent.events import Usage
from blindgrade.agent.failures import FatalFailure
from blindgrade.agent.materials import Picture
from tests.blindgrade.agent.runs import Ledger, ask, png
from tests.model_server import Reply, error, say

KEY = "sk-planted-0123456789abcdefghij"
KEY_HEADERS = {"google": "x-goog-api-key"}


def test_a_response_has_its_text_thinking_tokens_and_cost(serve, provider):
    server = serve(say("Grüße 🙂", thinking="Hmm.", usage=(1000, 100), cached=400))
    journal = Ledger()
    client = ModelClient(server.configuration(provider, prices=Prices(1, 10, 0.5)), journal)

    response = client.ask(["Hello?", Picture(png())], system="Be kind.")

    assert (response.text, response.thinking, response.finish) == ("Grüße 🙂", "Hmm.", "stop")
    assert (response.usage, response.cost) == (Usage(1000, 100, 400), Decimal("0.0018"))
    assert not response.usage_is_estimated
    assert journal.events[-1] == response
    assert journal.asked[0] > response.cost
    [request] = server.requests
    assert (request.system, request.prompts, request.pictures) == ("Be kind.", ["Hello?"], 1)


def test_a_server_that_counts_no_tokens_is_not_taken_to_be_free(serve, provider):
    server = serve(say("x" * 300, usage=None))
    response = ask(server.configuration(provider, prices=Prices(1, 1)))
    assert response.usage_is_estimated
    assert (response.usage, response.cost) == (Usage(2, 100), Decimal("0.000102"))


def test_a_model_with_a_vendors_name_at_another_host_has_no_price(serve):
    journal = Ledger()
    assert ask(serve(say("Hi")).configuration(model="gpt-4o"), journal).cost is None
    assert journal.asked == [None]


@pytest.mark.parametrize(
    ("provider", "model", "sent"),
    [
        ("openai-chat", "unheard-of", ['"reasoning_effort": "low"', '"max_tokens": 5000']),
        ("openai-chat", "gpt-5", ['"reasoning_effort": "low"', '"max_completion_tokens": 5000']),
        ("openai", "unheard-of", ['"effort": "low"', '"max_output_tokens": 5000']),
        ("openai", "gpt-5", ['"effort": "low"', "reasoning.encrypted_content"]),
        ("anthropic", "unheard-of", ['"thinking": {', '"max_tokens": 5000']),
        ("anthropic", "claude-opus-4-7", ['"effort": "low"', '"type": "adaptive"']),
        ("google", "unheard-of", ['"LOW"', '"maxOutputTokens": 5000']),
        ("google", "gemini-3-pro-preview", ['"LOW"']),
    ],
)
def test_no_setting_is_dropped_on_the_way(serve, provider, model, sent):
    server = serve(say("Hi"))
    options = {"temperature": 0.25, "top_p": 0.75, "max_output_tokens": 5000}
    ask(server.configuration(provider, model=model, reasoning_effort="low", **options))
    text = server.requests[0].text
    assert [part for part in [*sent, '"temperature": 0.25', ": 0.75"] if part not in text] == []


def test_nothing_from_a_vendors_variables_goes_to_another_host(serve, provider, monkeypatch):
    for name in (
        *("OPENAI_API_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID", "OPENAI_ADMIN_KEY"),
        *("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "GEMINI_API_KEY"),
    ):
        monkeypatch.setenv(name, KEY)
    for name in ("OPENAI_CUSTOM_HEADERS", "ANTHROPIC_CUSTOM_HEADERS"):
        monkeypatch.setenv(name, f"X-Secret: {KEY}")
    server = serve(say("Hi"))
    ask(server.configuration(provider))
    assert KEY not in repr(server.requests)
    assert not {"authorization", "x-api-key", "x-goog-api-key"} & set(server.requests[0].headers)


def test_a_named_key_is_sent_and_shown_nowhere(serve, provider, monkeypatch, caplog):
    monkeypatch.setenv("MY_KEY", f"{KEY}\n")
    caplog.set_level(logging.INFO)
    server = serve(say(f"You sent {KEY}."), error(401, f"Bad key {KEY}, or sk-pl*****ghij."))
    configuration, journal = server.configuration(provider, api_key_env="MY_KEY"), Ledger()

    assert ask(configuration, journal).text == "You sent [key]."
    with pytest.raises(FatalFailure, match="refused the key in MY_KEY") as failure:
        ModelClient(configuration, journal).ask("Again?")

    assert server.requests[0].headers[KEY_HEADERS.get(provider, "authorization")].endswith(KEY)
    shown = [*traceback.format_exception(failure.value), repr(journal.events), caplog.text]
    assert "ghij" not in json.dumps(shown)
    assert failure.value.__context__ is None


def test_a_key_does_not_follow_a_redirect(serve, provider, monkeypatch):
    monkeypatch.setenv("MY_KEY", KEY)
    elsewhere = serve(say("Hi"))
    server = serve(error(307, headers={"Location": f"{elsewhere.base_url()}/chat/completions"}))
    with pytest.raises(FatalFailure, match="HTTP 307"):
        ask(server.configuration(provider, api_key_env="MY_KEY"))
    assert elsewhere.requests == []


def test_a_plain_word_used_as_a_key_stays_in_the_work(serve, monkeypatch):
    monkeypatch.setenv("MY_KEY", "EMPTY")
    server = serve(say("The cell is EMPTY."))
    assert ask(server.configuration(api_key_env="MY_KEY")).text == "The cell is EMPTY."


@pytest.mark.parametrize(("value", "cause"), [(" ", "missing_key"), ("“sk-1”", "bad_key")])
def test_a_key_that_is_missing_or_mangled_is_fatal_before_any_request(
    serve, monkeypatch, value, cause
):
    monkeypatch.setenv("MY_KEY", value)
    server = serve(say("Hi"))
    with pytest.raises(FatalFailure, match="MY_KEY") as failure:
        ask(server.configuration(api_key_env="MY_KEY"))
    assert (failure.value.cause, server.requests) == (cause, [])


def test_text_that_a_database_would_refuse_is_mended(serve, provider):
    assert ask(serve(say("a\0b\ud83d")).configuration(provider)).text == "a\ufffdb\ufffd"


def test_a_call_that_llama_cpp_streams_with_no_item_id_keeps_its_arguments(serve):
    item = {"type": "function_call", "call_id": "fc_1", "name": "shell", "arguments": ""}
    whole = item | {"arguments": '{"command": "ls"}'}
    events = [
        {"type": "response.created", "response": {"id": "resp_1", "status": "in_progress"}},
        {"type": "response.output_item.added", "item": item},
        {"type": "response.function_call_arguments.delta", "item_id": "fc_1", "delta": "{"},
        {"type": "response.output_item.done", "item": whole},
        {"type": "response.completed", "response": {"status": "completed", "output": [whole]}},
    ]
    server = serve(Reply(body="".join(f"data: {json.dumps(event)}\n\n" for event in events)))
    [call] = ask(server.configuration("openai")).tool_calls
    assert (call.id, call.arguments) == ("fc_1", '{"command": "ls"}')

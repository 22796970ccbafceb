import json
import subprocess
import sys
from decimal import Decimal

import pytest

from blindgrade.agent.configuration import ModelConfiguration, Prices
from blindgrade.agent.events import event_from_json
from blindgrade.agent.prices import cost_of, most_it_may_cost
from blindgrade.agent.scaffold import SELF_CHECK_PROMPT, Scaffold
from blindgrade.errors import Refusal

LOCAL = "http://127.0.0.1:8000/v1"


@pytest.mark.parametrize(
    ("name", "provider", "model"),
    [
        ("openai-chat:org/model:8b-q4", "openai-chat", "org/model:8b-q4"),
        ("gemini:m", "google", "m"),
        (" Anthropic: m ", "anthropic", "m"),
    ],
)
def test_a_name_is_split_at_its_first_colon(name, provider, model):
    assert ModelConfiguration.parse(name) == ModelConfiguration(provider, model)


@pytest.mark.parametrize(
    "stored",
    [
        ModelConfiguration("openai", "m", LOCAL, "MY_KEY", "high", 0.5, prices=Prices(1, 2.5, 0.1)),
        Scaffold(system_prompt="Be brief.", self_check_prompt=SELF_CHECK_PROMPT, max_turns=3),
    ],
)
def test_settings_come_back_from_json_as_they_were(stored):
    assert type(stored).from_json(json.loads(json.dumps(stored.to_json()))) == stored


def test_a_missing_field_defaults_and_an_unknown_one_is_refused():
    assert Scaffold.from_json({}) == Scaffold()
    with pytest.raises(Refusal, match="no field 'turns'"):
        Scaffold.from_json({"turns": 3})
    with pytest.raises(Refusal, match="needs the field 'model'"):
        ModelConfiguration.from_json({"provider": "openai"})
    with pytest.raises(Refusal, match="unknown kind 'sang'"):
        event_from_json({"kind": "sang"})


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("m", {}, "PROVIDER:MODEL"),
        ("ollama:m", {}, "give openai-chat and a base URL"),
        ("openai:", {}, "Give the model's name"),
        ("openai:m", {"base_url": "localhost:8000"}, "must be a web address"),
        ("openai:m", {"base_url": "http://localhost:port"}, "must be a web address"),
        ("openai:m", {"base_url": "http://me:hunter2@localhost"}, "cannot hold a user name"),
        ("openai:m", {"base_url": "http://localhost/v1?key=hunter2"}, "or a query"),
        ("openai:m", {"base_url": f"{LOCAL}/chat/completions"}, "Leave /chat/completions off"),
        ("openai:m", {"api_key_env": "sk-hunter2"}, "never the key itself"),
        ("openai:m", {"api_key_env": "gsk_hunter2hunter2hunter2"}, "never the key itself"),
        ("openai:m", {"reasoning_effort": "lots"}, "is one of none"),
        ("openai:m", {"temperature": float("nan")}, "temperature must be a number"),
        ("anthropic:m", {"temperature": 1.5}, "from 0 to 1"),
        ("openai:m", {"top_p": "0.5"}, "top_p must be a number"),
        ("openai:m", {"max_output_tokens": 1.5}, "whole number"),
        ("openai:m", {"max_output_tokens": 9, "context_tokens": 9}, "less than the context"),
        ("openai:m", {"sees_images": "no"}, "true or false"),
    ],
)
def test_a_bad_setting_is_refused_with_its_cause_and_without_its_secret(name, options, cause):
    with pytest.raises(Refusal, match=cause) as refusal:
        ModelConfiguration.parse(name, **options)
    assert "hunter2" not in str(refusal.value)


def test_a_bad_limit_or_price_is_refused():
    with pytest.raises(Refusal, match="The turn limit"):
        Scaffold(max_turns=0)
    with pytest.raises(Refusal, match="The price of output"):
        Prices(1, -1)


def test_only_the_vendors_own_host_gets_the_usual_variable(monkeypatch):
    monkeypatch.delenv("GEMINI_API_KEY", raising=False)
    monkeypatch.setenv("GOOGLE_API_KEY", "set")
    assert ModelConfiguration("google", "m").key_variable == "GOOGLE_API_KEY"
    assert ModelConfiguration("openai", "m").key_variable == "OPENAI_API_KEY"
    assert ModelConfiguration("openai", "m", LOCAL).key_variable is None
    assert ModelConfiguration("openai", "m", "http://api.openai.com/v1").key_variable is None


def test_models_at_one_host_share_a_provider_key():
    assert ModelConfiguration("openai", "a").provider_key == "api.openai.com"
    assert ModelConfiguration("openai-chat", "b").provider_key == "api.openai.com"
    assert ModelConfiguration("openai-chat", "b", LOCAL).provider_key == "127.0.0.1:8000"


def test_a_price_is_ours_or_the_lists_or_unknown():
    def cost(*arguments, **options):
        return cost_of(ModelConfiguration(*arguments, **options), 1000, 100, cache_read_tokens=400)

    assert cost("openai", "gpt-4o") == Decimal("0.003")
    assert cost("openai", "gpt-4o", prices=Prices(1, 10, 0.5)) == Decimal("0.0018")
    assert cost("openai", "gpt-4o", prices=Prices(1, 10)) == Decimal("0.002")
    assert cost("openai", "gpt-4o", LOCAL) is None
    assert cost("openai", "gpt-4o", LOCAL, prices=Prices(0, 0)) == 0
    assert cost("openai", "not-on-the-list") is None


@pytest.mark.parametrize("name", ["anthropic:claude-sonnet-4-5", "google:gemini-2.5-pro"])
def test_the_upper_estimate_covers_a_listed_models_longest_reply(name):
    configuration = ModelConfiguration.parse(name, max_output_tokens=500)
    assert most_it_may_cost(configuration, 1000) > cost_of(configuration, 1000, 500) > 0


def loaded_by(code):
    code += "\nimport sys; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    heavy = {"pydantic_ai", "genai_prices", "openai", "anthropic", "google.genai", "django"}
    return heavy & set(loaded)


def test_the_modules_that_pages_use_load_no_model_library():
    light = "configuration, scaffold, events, journal, failures, outcome, prices, materials"
    assert loaded_by(f"from blindgrade.agent import {light}") == set()


def test_only_the_sdk_in_use_is_loaded():
    assert loaded_by(
        "from blindgrade.agent import best_of, configuration, connection, providers, running\n"
        f"providers.model_for(configuration.ModelConfiguration('openai', 'm', '{LOCAL}'), None)"
    ) - {"genai_prices"} == {"pydantic_ai", "openai"}

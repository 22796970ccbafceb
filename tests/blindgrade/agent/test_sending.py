"""Retries, and which failures are whose."""

import socket
from decimal import Decimal

import pytest

from blindgrade.agent import sending
from blindgrade.agent.configuration import ModelConfiguration, Prices
from blindgrade.agent.events import AttemptFailed, Noted, Responded
from blindgrade.agent.failures import (
    FatalFailure,
    InfrastructureFailure,
    RequestTooLong,
    Stopped,
)
from tests.blindgrade.agent.runs import Ledger, ask
from tests.model_server import Reply, error, say, shell

PRICED = {"prices": Prices(1, 1)}


def openai_error(status, code, message="It failed.", kind="invalid_request_error"):
    return error(status, body={"error": {"message": message, "type": kind, "code": code}})


def google_error(status, name, message, *details):
    fields = {"code": status, "message": message, "status": name, "details": details}
    return error(status, body={"error": fields})


def google_quota(period, limit=20):
    violation = {"quotaId": f"GenerateRequestsPer{period}PerProjectPerModel-FreeTier"}
    return google_error(
        429,
        "RESOURCE_EXHAUSTED",
        f"You exceeded your current quota, please check your billing details. limit: {limit}",
        {"@type": "type.googleapis.com/google.rpc.QuotaFailure", "violations": [violation]},
        {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "0.05s"},
    )


def test_passing_trouble_is_retried_and_each_attempt_is_asked_for_and_settled(serve, provider):
    server = serve(
        error(429, headers={"Retry-After": "0.05"}),
        error(500),
        error(529),
        error(502, body="<h1>Bad Gateway</h1>"),
        say("Half an ans", cut="drop"),
        say("Half an ans", cut="cleanly"),
        shell("rm -r half", cut="cleanly"),
        say("Whole."),
    )
    journal = Ledger()

    assert ask(server.configuration(provider, **PRICED), journal).text == "Whole."

    failed = journal.of(AttemptFailed)
    assert [event.attempt for event in failed] == [1, 2, 3, 4, 5, 6, 7]
    assert failed[0].wait_seconds >= 0.05
    assert [event.cost > 0 for event in failed] == [False] * 4 + [True] * 3
    assert len(server.requests) == len(journal.asked) == 8


@pytest.mark.parametrize(
    ("provider", "trouble"),
    [
        ("anthropic", say("Ha", stream_error={"type": "overloaded_error", "message": "Busy"})),
        ("openai", say("Ha", stream_error={"code": "server_error", "message": "Oops"})),
        ("openai-chat", say("Ha", stream_error={"code": 502, "message": "Provider gone"})),
        ("openai-chat", say("Ha", finish="error")),
        ("openai-chat", say("Ha", finish="abort")),
        ("google", say("Ha", stream_error={"code": 503, "status": "UNAVAILABLE", "message": "x"})),
        ("google", say("Ha", finish="OTHER")),
        ("google", google_quota("Minute")),
    ],
)
def test_each_providers_own_kind_of_passing_trouble_is_retried(serve, provider, trouble):
    journal = Ledger()
    assert ask(serve(trouble, say("Whole.")).configuration(provider), journal).text == "Whole."
    assert len(journal.of(AttemptFailed)) == 1


def test_the_wait_that_gemini_asks_for_in_its_body_is_kept(serve):
    journal = Ledger()
    ask(serve(google_quota("Minute"), say("Hi")).configuration("google"), journal)
    assert journal.of(AttemptFailed)[0].wait_seconds >= 0.05


@pytest.mark.parametrize("silent", [say("Late", delay=30), say("Ha", cut="stall")])
def test_a_silent_server_times_out(serve, provider, silent):
    options = {"request_timeout_seconds": 0.05, "max_attempts": 1}
    with pytest.raises(InfrastructureFailure, match="did not answer in time"):
        ask(serve(silent).configuration(provider, **options))


def test_spent_retries_are_an_infrastructure_failure(serve, provider):
    server, journal = serve(error(503, "Down for repairs.")), Ledger()
    with pytest.raises(InfrastructureFailure, match=r"Down for repairs.*after 3 attempts"):
        ask(server.configuration(provider, max_attempts=3), journal)
    assert len(server.requests) == 3
    assert journal.events[-1].wait_seconds is None


def test_a_web_page_in_place_of_a_response_is_not_the_models_answer(serve, provider):
    server = serve(Reply(body="<h1>Sign in to the network</h1>"))
    with pytest.raises(InfrastructureFailure, match="not in the expected format"):
        ask(server.configuration(provider, max_attempts=1))


def test_a_server_that_is_not_running_is_named_and_costs_nothing(provider):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unheard.getsockname()[1]}"
        journal = Ledger()
        with pytest.raises(InfrastructureFailure, match=f"{address} cannot be reached"):
            ask(ModelConfiguration(provider, "m", f"http://{address}", max_attempts=1), journal)
    assert journal.events[-1].cost == 0


@pytest.mark.parametrize(
    ("provider", "reply", "cause"),
    [
        *((name, error(401), "bad_key") for name in ("openai", "openai-chat", "anthropic")),
        *((name, error(404), "unknown_model") for name in ("openai", "anthropic", "google")),
        *((name, error(400), "rejected") for name in ("openai", "anthropic", "google")),
        ("openai", openai_error(429, "insufficient_quota", kind="insufficient_quota"), "quota"),
        ("openai", say("", stream_error={"code": "insufficient_quota", "message": "x"}), "quota"),
        ("openai-chat", openai_error(429, "insufficient_quota"), "quota"),
        ("openai-chat", error(402, "Insufficient credits."), "quota"),
        ("openai-chat", error(429, headers={"Retry-After": "40000"}), "quota"),
        ("openai-chat", error(400, "a/b is not a valid model ID"), "unknown_model"),
        ("openai-chat", error(500, "image input is not supported - hint: mmproj"), "rejected"),
        ("openai-chat", error(404, "No endpoints found that support image input"), "rejected"),
        ("anthropic", error(400, "Your credit balance is too low to access the API."), "quota"),
        ("google", google_quota("Day"), "quota"),
        ("google", google_quota("Minute", limit=0), "quota"),
        (
            "google",
            google_error(400, "INVALID_ARGUMENT", "Not valid.", {"reason": "API_KEY_INVALID"}),
            "bad_key",
        ),
    ],
)
def test_what_would_fail_every_run_is_fatal_at_once(serve, provider, reply, cause):
    server = serve(reply)
    with pytest.raises(FatalFailure) as failure:
        ask(server.configuration(provider))
    assert (failure.value.cause, len(server.requests)) == (cause, 1)


def test_a_request_above_the_accounts_rate_is_neither_retried_nor_fatal(serve):
    server = serve(error(429, "Request too large for m on tokens per min (TPM): Limit 30000."))
    with pytest.raises(InfrastructureFailure, match="Request too large"):
        ask(server.configuration("openai"))
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("provider", "reply"),
    [
        ("openai", openai_error(400, "context_length_exceeded")),
        ("openai-chat", error(400, "This model's maximum context length is 4096 tokens.")),
        ("openai-chat", openai_error(400, 400, kind="exceed_context_size_error")),
        ("anthropic", error(400, "prompt is too long: 210000 tokens > 200000 maximum")),
        ("anthropic", error(400, "input length and `max_tokens` exceed context limit: 9 + 9 > 9")),
        ("anthropic", error(413, "Request exceeds the maximum size")),
        ("google", error(400, "The input token count (9) exceeds the maximum allowed (8).")),
    ],
)
def test_a_full_context_is_told_from_a_rejected_setting(serve, provider, reply):
    with pytest.raises(RequestTooLong):
        ask(serve(reply).configuration(provider))


@pytest.mark.parametrize(
    ("provider", "message"),
    [
        ("openai", "Your prompt was flagged as potentially violating our usage policy."),
        ("anthropic", "Output blocked by content filtering policy"),
    ],
)
def test_a_content_filters_error_is_a_refusal_and_stops_no_batch(serve, provider, message):
    journal = Ledger()
    assert ask(serve(error(400, message)).configuration(provider), journal).finish == "refusal"
    assert message in journal.of(Noted)[0].text


def test_a_prompt_that_gemini_blocks_is_a_refusal(serve):
    blocked = 'data: {"promptFeedback": {"blockReason": "PROHIBITED_CONTENT"}}\n\n'
    assert ask(serve(Reply(body=blocked)).configuration("google")).finish == "refusal"


def test_nothing_is_sent_without_leave_to_pay(serve):
    server = serve(error(500))
    with pytest.raises(Stopped, match="The cap is reached"):
        ask(server.configuration(), Ledger(allowed=2))
    assert len(server.requests) == 2


@pytest.mark.parametrize(
    ("reply", "billed"),
    [(error(429, headers={"Retry-After": "300"}), False), (say("Ha", cut="stall"), True)],
)
def test_a_cancel_ends_a_wait(serve, reply, billed):
    class Cancelled(Ledger):
        def why_stop(self):
            waiting = server.requests if billed else self.of(AttemptFailed)
            return "Cancelled." if waiting else None

    server, journal = serve(reply), Cancelled()
    with pytest.raises(Stopped, match="Cancelled"):
        ask(server.configuration(**PRICED), journal)
    assert [event.cost > Decimal(0) for event in journal.of(AttemptFailed)] == [billed]
    assert journal.of(Responded) == []


def test_waits_double_up_to_a_limit_and_differ(monkeypatch):
    monkeypatch.setattr(sending, "FIRST_WAIT_SECONDS", 1)
    for attempt, longest in [(1, 1), (3, 4), (30, 60)]:
        waits = {sending.wait_before_retry(attempt, None) for _ in range(20)}
        assert longest / 2 <= min(waits) < max(waits) <= longest

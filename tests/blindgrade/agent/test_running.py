from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from decimal import Decimal

import pytest

from blindgrade.agent import conversation
from blindgrade.agent.configuration import PROVIDERS, Prices
from blindgrade.agent.events import ContextShortened, Noted, Responded, ToolRan, Usage
from blindgrade.agent.failures import FatalFailure, InfrastructureFailure, Stopped
from blindgrade.agent.outcome import Ending
from blindgrade.agent.prices import cost_of
from blindgrade.agent.prompts import MALFORMED_CALL
from blindgrade.agent.scaffold import SELF_CHECK_PROMPT
from blindgrade.sandbox import Output, Sandbox, SandboxFault, why_no_sandbox
from tests.blindgrade.agent.runs import Ledger, png, reference, run
from tests.model_server import Reply, by_turn, call, error, say, shell

TOO_LONG = error(400, "This model's maximum context length is 4096 tokens.")
LONG_OUTPUT = shell("seq 1000")


def test_the_model_works_from_reference_files_and_sees_a_picture(serve, provider):
    server = serve(
        Reply(
            calls=(
                ("shell", '{"command": "tr a-z A-Z < reference_files/n* > deliverable_files/m"}'),
                ("look", '{"path": "reference_files/a b.png"}'),
                ("shell", '{"command": "echo oops; exit 3"}'),
            )
        ),
        say(" Here it is.\n"),
    )
    done = run(
        server.configuration(provider, prices=Prices(1, 10)),
        references=[reference("notes.txt", b"hello"), reference("a b.png", png())],
        system_prompt="You are a clerk.",
        self_check_prompt=SELF_CHECK_PROMPT,
    )

    assert done.files == {"m": b"HELLO"}
    outcome = done.outcome
    assert (outcome.ending, outcome.text, outcome.turns) == (Ending.FINISHED, "Here it is.", 2)
    assert (outcome.usage, outcome.cost) == (Usage(200, 40), Decimal("0.0006"))
    assert [event.kind for event in done.journal.events] == [
        *("prompted", "prompted", "responded", "tool_ran", "tool_ran", "tool_ran"),
        *("responded", "ended"),
    ]
    assert "iVBOR" not in repr(done.journal.events)  # how a PNG begins in base 64
    first, second = server.requests
    assert first.system.startswith("You are a clerk.")
    assert first.tools == ["shell", "look"]
    assert "reference_files/a b.png" in first.prompts[0]
    assert first.prompts[0].endswith(SELF_CHECK_PROMPT)
    assert (second.system, second.pictures) == (first.system, 1)
    assert "a b.png, page 1 of 1." in second.tool_results[1]
    assert second.tool_results[2] == "oops\n[Exit code 3.]"


@pytest.mark.parametrize(
    ("provider", "model"),
    [
        ("openai-chat", "gpt-4o"),
        ("openai", "gpt-6.1-sol"),
        ("anthropic", "claude-sonnet-5-5"),
        ("google", "gemini-3.8-flash"),
    ],
)
def test_a_vendors_own_host_gets_the_usual_key_and_has_the_lists_price(
    serve, monkeypatch, provider, model
):
    server = serve(shell("true", thinking="Hmm."), say("Done."))
    stand_in = replace(PROVIDERS[provider], base_url=server.base_url(provider))
    monkeypatch.setitem(PROVIDERS, provider, stand_in)
    monkeypatch.setenv(stand_in.key_variables[0], "the-usual-key")
    configuration = server.configuration(provider, model=model)

    outcome = run(configuration).outcome

    assert outcome.text == "Done."
    assert outcome.cost == 2 * cost_of(configuration, 100, 20) > 0
    assert "the-usual-key" in str(server.requests[1].headers)


def test_anthropic_is_asked_to_cache_a_conversation(serve):
    server = serve(say("Done."))
    run(server.configuration("anthropic"))
    assert "cache_control" in server.requests[0].text


@pytest.mark.parametrize(
    ("reply", "ending"),
    [
        (say("I will not.", finish="refusal"), Ending.REFUSAL),
        (say("", finish="refusal"), Ending.REFUSAL),
        (say(""), Ending.EMPTY),
        (say("", thinking="Hmm, hmm", finish="length"), Ending.OUTPUT_CUT),
        (say("It begi", finish="length"), Ending.OUTPUT_CUT),
    ],
)
def test_a_poor_answer_is_the_models_result(serve, reply, ending):
    server = serve(reply)
    in_text = [run(server.configuration(provider), tools=False) for provider in PROVIDERS]
    for outcome in (done.outcome for done in [run(server.configuration()), *in_text]):
        assert (outcome.ending, outcome.text, outcome.turns) == (ending, reply.text, 1)


def test_a_reply_that_used_its_whole_limit_is_cut_whatever_the_server_says(serve):
    configuration = serve(say("It begi", usage=(9, 40))).configuration(
        "openai", max_output_tokens=40
    )
    assert run(configuration, tools=False).outcome.ending == Ending.OUTPUT_CUT


def test_files_with_no_message_are_not_an_empty_answer(serve):
    server = serve(shell("echo hi > deliverable_files/a"), say(""))
    assert run(server.configuration()).outcome.ending == Ending.FINISHED


def test_the_last_turns_command_still_runs(serve):
    server = serve(shell("echo x >> deliverable_files/a"))
    done = run(server.configuration(), max_turns=2)
    assert (done.outcome.ending, done.files) == (Ending.TURN_LIMIT, {"a": b"x\nx\n"})
    assert len(server.requests) == 2


def test_a_slow_command_is_stopped_and_the_model_goes_on(serve):
    server = serve(shell("sleep 60"), say("Done."))
    assert run(server.configuration(), max_command_seconds=0.1).outcome.text == "Done."
    assert server.requests[1].tool_results == ["[The command was stopped at its time limit.]"]


def test_a_command_gets_no_more_than_the_time_that_is_left(serve):
    server = serve(shell("sleep 60"))
    *prompts, response = run(server.configuration(), max_seconds=0.01, max_turns=1).journal.events[
        :3
    ]
    late = Ledger([*prompts, replace(response, seconds=599.9)])
    assert (
        run(server.configuration(), journal=late, max_seconds=600).outcome.ending
        == Ending.TIME_LIMIT
    )
    assert late.of(ToolRan)[0].timed_out


def test_a_providers_trouble_uses_none_of_the_models_time(serve):
    server = serve(error(503, delay=0.2, headers={"Retry-After": "0.2"}), say("Done."))
    done = run(server.configuration())
    assert done.outcome.seconds == done.journal.of(Responded)[0].seconds


def test_long_output_keeps_its_start_and_end_and_says_what_is_missing(serve):
    server = serve(LONG_OUTPUT, say("Done."))
    run(server.configuration(), max_tool_output_characters=1000)
    [result] = server.requests[1].tool_results
    assert result.startswith("1\n2\n")
    assert result.endswith("999\n1000")
    assert "[… 2,893 characters left out …]" in result


@pytest.mark.parametrize(
    ("mistake", "told"),
    [
        (call("python", {"code": "1"}), "There is no such tool"),
        (call("shell", {"cmd": "ls"}), 'needs the argument "command"'),
        (call("shell", {"command": ["ls"]}), 'needs the argument "command"'),
        (call("shell", "[1]"), "not a valid JSON object"),
        (call("look", {"path": "a.pdf", "page": 0}), "counted from 1"),
        (call("look", {"path": "missing.pdf"}), "missing.pdf cannot be shown"),
    ],
)
def test_a_mistaken_call_is_explained(serve, mistake, told):
    server = serve(mistake, say("Done."))
    assert run(server.configuration()).outcome.ending == Ending.FINISHED
    assert told in server.requests[1].tool_results[0]


def test_arguments_that_are_not_json_are_kept_out_of_the_conversation(serve, provider):
    server = serve(call("shell", '{"command": "echo "broken"'), say("Done."))
    assert run(server.configuration(provider)).outcome.text == "Done."
    assert "again." in server.requests[1].text
    assert "broken" not in server.requests[1].text


def test_a_call_cut_by_the_token_limit_is_never_run(serve, provider):
    server = serve(shell("touch deliverable_files/half", finish="length"))
    done = run(server.configuration(provider))
    assert (done.outcome.ending, done.outcome.turns, done.files) == (Ending.OUTPUT_CUT, 3, {})
    assert "smaller steps" in server.requests[1].tool_results[0]


def test_a_model_that_cannot_see_is_not_offered_pictures(serve):
    server = serve(call("look", {"path": "a.png"}), say("Done."))
    run(server.configuration(sees_images=False))
    assert server.requests[0].tools == ["shell"]
    assert server.requests[1].tool_results == ["There is no such tool. The tools are: shell."]


def test_a_full_context_shortens_the_oldest_results_first(serve):
    server = serve(LONG_OUTPUT, LONG_OUTPUT, TOO_LONG, say("Done."))
    assert run(server.configuration()).outcome.ending == Ending.FINISHED
    old, new = server.requests[-1].tool_results
    assert "Shortened to save room" in old
    assert len(old) < 400
    assert new == server.requests[-2].tool_results[1]


def test_a_known_context_is_kept_to_without_the_servers_error(serve):
    server = serve(*[shell("seq 1000", usage=None)] * 4, say("Done."))
    done = run(server.configuration(context_tokens=4096))
    assert done.journal.of(ContextShortened)
    assert max(len(request.text) for request in server.requests) < 4096 * 4


def test_a_reply_that_reaches_the_contexts_end_is_asked_for_again_with_more_room(serve):
    server = serve(LONG_OUTPUT, say("It beg", finish="model_context_window_exceeded"), say("Done."))
    assert run(server.configuration("anthropic")).outcome.text == "Done."
    assert "Shortened" in server.requests[2].tool_results[0]
    assert "It beg" not in server.requests[2].text


def test_a_context_that_cannot_be_made_to_fit_is_the_models_result(serve):
    server = serve(LONG_OUTPUT, TOO_LONG)
    assert run(server.configuration()).outcome.ending == Ending.CONTEXT_FULL
    assert len(server.requests) == 3


@pytest.mark.parametrize("tools", [True, False])
def test_an_output_limit_that_fills_the_context_is_not_the_models_result(serve, tools):
    with pytest.raises(FatalFailure, match="Lower the limit of 8,000 output tokens"):
        run(serve(TOO_LONG).configuration(max_output_tokens=8000), tools=tools)


@pytest.mark.parametrize("tools", [True, False])
def test_a_proxys_limit_on_bytes_is_not_the_models_result(serve, tools):
    with pytest.raises(InfrastructureFailure, match="more bytes"):
        run(serve(error(413, body="Request Entity Too Large")).configuration(), tools=tools)


def test_old_pictures_make_way_for_new_ones(serve, monkeypatch):
    monkeypatch.setattr(conversation, "MOST_PICTURES", 1)
    look = call("look", {"path": "reference_files/a.png"})
    server = serve(look, look, say("Done."))
    run(server.configuration(), references=[reference("a.png", png())])
    assert [request.pictures for request in server.requests] == [0, 1, 1]
    assert "no longer shown" in server.requests[2].tool_results[0]


def test_a_rejection_stops_the_batch_only_if_the_settings_never_worked(serve):
    with pytest.raises(FatalFailure):
        run(serve(error(400)).configuration())
    with pytest.raises(InfrastructureFailure):
        run(serve(shell("true"), error(400)).configuration())


def test_a_broken_sandbox_is_not_the_models_result(serve, monkeypatch):
    def fail(*arguments):
        raise SandboxFault("The disk is full.")

    monkeypatch.setattr(Sandbox, "picture", fail)
    with pytest.raises(InfrastructureFailure, match="The disk is full"):
        run(serve(call("look", {"path": "a.png"})).configuration())


def test_a_cancel_ends_a_command_and_records_no_half_result(serve):
    class CancelledLater(Ledger):
        asks = 0

        def why_stop(self):
            self.asks += bool(self.of(Responded))
            return "Cancelled." if self.asks > 1 else None

    journal = CancelledLater()
    with pytest.raises(Stopped, match="Cancelled"):
        run(serve(shell("sleep 60")).configuration(), journal=journal)
    assert isinstance(journal.events[-1], Responded)


def test_runs_in_many_threads_keep_apart(serve):
    def script(request):
        copy = shell("cp reference_files/* deliverable_files; cat reference_files/*", delay=0.1)
        return by_turn(copy, say("".join(request.tool_results)))(request)

    configuration = serve(script).configuration()
    with ThreadPoolExecutor(4) as pool:
        runs = list(
            pool.map(lambda n: run(configuration, references=[reference("n", b"%d" % n)]), range(4))
        )
    assert [(done.outcome.text, done.files) for done in runs] == [
        (str(n), {"n": b"%d" % n}) for n in range(4)
    ]


def test_without_tools_the_model_gets_the_files_text_and_hears_of_the_rest(serve):
    server = serve(say("The memo."))
    files = [reference("notes.txt", text="Sales rose."), reference("call.wav")]
    done = run(server.configuration(), references=files, tools=False)
    [request] = server.requests
    assert (done.outcome.ending, done.outcome.text) == (Ending.FINISHED, "The memo.")
    assert request.tools == []
    assert "=== notes.txt ===\nSales rose." in request.prompts[0]
    assert "=== call.wav ===\n[This file could not be given as text.]" in request.prompts[0]
    assert "call.wav" in done.journal.of(Noted)[0].text


def test_without_tools_long_files_are_cut_until_they_fit(serve):
    server = serve(lambda request: TOO_LONG if len(request.text) > 5000 else say("The memo."))
    files = [reference("long.txt", text="x" * 20_000), reference("short.txt", text="Keep me.")]
    assert run(server.configuration(), references=files, tools=False).outcome.text == "The memo."
    assert "characters left out" in server.requests[-1].prompts[0]
    assert "Keep me." in server.requests[-1].prompts[0]
    assert run(serve(TOO_LONG).configuration(), tools=False).outcome.ending == Ending.CONTEXT_FULL


@pytest.mark.parametrize(
    "trouble",
    [
        error(500, "error parsing tool call: raw='the prompt is too long', err=invalid character"),
        error(400, body={"error": {"message": "Failed to call it.", "code": "tool_use_failed"}}),
        say("<tool", stream_error={"code": 500, "message": "Failed to parse input at pos 5"}),
    ],
)
def test_a_call_that_the_server_cannot_read_costs_the_model_a_turn(serve, trouble):
    server = serve(trouble)
    done = run(server.configuration("openai-chat", prices=Prices(1, 1)), max_turns=2)
    assert (done.outcome.ending, len(server.requests)) == (Ending.TURN_LIMIT, 2)
    assert MALFORMED_CALL in server.requests[1].text
    assert done.outcome.cost > 0


def test_a_command_that_dies_with_its_worker_is_not_held_against_the_model(serve, monkeypatch):
    journal = Ledger()
    assert why_no_sandbox() is None  # tried now, while commands still run

    def killed(*_):
        journal.stop = "The worker was stopped."
        return Output("", 143)

    monkeypatch.setattr(Sandbox, "run", killed)
    with pytest.raises(Stopped):
        run(serve(shell("sleep 60")).configuration(), journal=journal)
    assert journal.of(ToolRan) == []

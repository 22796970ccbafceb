from base64 import b64encode

import pytest

from blindgrade.agent.events import Noted, Responded, ToolRan
from blindgrade.agent.failures import InfrastructureFailure, Stopped
from tests.blindgrade.agent.runs import Ledger, png, reference, run
from tests.model_server import Reply, by_turn, call, error, say, shell

APPEND = ("shell", '{"command": "echo x >> deliverable_files/a"}')


def test_a_run_killed_after_any_event_ends_the_same_and_pays_for_nothing_twice(serve):
    server = serve(by_turn(Reply(calls=(APPEND, APPEND)), call("nothing", {}), say("Done.")))
    whole = run(server.configuration())
    events, bodies = whole.journal.events, [request.body for request in server.requests]

    for count in range(len(events) + 1):
        server.requests.clear()
        paid = sum(isinstance(event, Responded) for event in events[:count])

        resumed = run(server.configuration(), journal=Ledger(events[:count]))

        assert [request.body for request in server.requests] == bodies[paid:]
        assert len(resumed.journal.asked) == 3 - paid
        assert resumed.files == {"a": b"x\nx\n"}
        assert (resumed.outcome.text, resumed.outcome.usage) == ("Done.", whole.outcome.usage)
        assert [e.kind for e in resumed.journal.events] == [e.kind for e in events]


@pytest.mark.parametrize(
    ("provider", "model", "signature"),
    [
        ("openai-chat", "scripted", '"reasoning_content": "Hmm."'),
        ("openai", "gpt-5", '"encrypted_content": "signed:Hmm."'),
        ("anthropic", "scripted", '"signature": "signed:Hmm."'),
        ("google", "scripted", b64encode(b"signed:Hmm.").decode()),
    ],
)
def test_a_resumed_request_is_the_same_with_its_signatures_and_pictures(
    serve, provider, model, signature
):
    look = call("look", {"path": "reference_files/a.png"}, thinking="Hmm.")
    server = serve(look, error(503), say("Done."))
    configuration = server.configuration(provider, model=model, max_attempts=1)
    journal, files = Ledger(), [reference("a.png", png())]
    with pytest.raises(InfrastructureFailure):
        run(configuration, references=files, journal=journal)

    assert run(configuration, references=files, journal=journal).outcome.text == "Done."

    _, failed, resumed = server.requests
    assert resumed.body == failed.body
    assert signature in resumed.text
    assert resumed.pictures == 1


def test_the_model_is_shown_the_recorded_output_as_shortened_before(serve):
    too_long = error(400, "The maximum context length is 9 tokens.")
    server = serve(shell("seq 1000"), too_long, shell("date +%N"), say("Done."))
    journal = Ledger(allowed=3)
    with pytest.raises(Stopped):
        run(server.configuration(), journal=journal)

    run(server.configuration(), journal=Ledger(journal.events))

    old, new = server.requests[-1].tool_results
    assert "Shortened" in old
    assert new == journal.of(ToolRan)[1].output


@pytest.mark.parametrize("tools", [True, False])
@pytest.mark.parametrize("lost", [0, 1])
def test_a_recorded_final_response_needs_no_key_and_no_request(serve, monkeypatch, tools, lost):
    monkeypatch.setenv("MY_KEY", "secret")
    server = serve(say("Done."))
    configuration = server.configuration(api_key_env="MY_KEY")
    first = run(configuration, tools=tools)
    monkeypatch.delenv("MY_KEY")

    events = first.journal.events
    again = run(configuration, tools=tools, journal=Ledger(events[: len(events) - lost]))

    assert (again.outcome, again.journal.events) == (first.outcome, events)
    assert len(server.requests) == 1


def test_files_that_cannot_be_made_again_are_not_the_models_loss(serve):
    server = serve(shell("cp reference_files/a deliverable_files"), say("Done."))
    journal = run(server.configuration(), references=[reference("a", b"1")]).journal
    with pytest.raises(InfrastructureFailure, match="made 0 of the 1 files"):
        run(server.configuration(), journal=journal)
    assert "failed though it had worked" in journal.of(Noted)[0].text

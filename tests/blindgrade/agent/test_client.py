import pytest
from pydantic import BaseModel

from blindgrade.agent.client import ModelClient
from blindgrade.agent.connection import check_connection
from blindgrade.agent.failures import UnreadableReply
from tests.blindgrade.agent.runs import Ledger
from tests.model_server import answer, error, say, shell


class Verdict(BaseModel):
    better: int


def judge(configuration, journal=None, **options):
    return ModelClient(configuration, journal or Ledger()).ask_for(Verdict, "Which?", **options)


@pytest.mark.parametrize(
    ("provider", "model"),
    [
        ("openai-chat", "scripted"),
        ("openai", "scripted"),
        ("anthropic", "claude-sonnet-5-5"),
        ("google", "gemini-3.8-flash"),
    ],
)
def test_a_shape_is_both_enforced_and_described(serve, provider, model):
    server = serve(answer({"better": 2}))
    assert judge(server.configuration(provider, model=model)) == Verdict(better=2)
    assert list(server.requests[0].schema["properties"]) == ["better"]
    assert server.requests[0].system.count('"properties"') == 1


def test_a_server_that_takes_no_schema_gets_it_in_the_prompt_alone(serve):
    refusal = error(400, "This response_format type is unavailable now")
    server = serve(lambda sent: refusal if sent.schema else say('```json\n{"better": 1}\n```'))
    assert judge(server.configuration()) == Verdict(better=1)


@pytest.mark.parametrize(
    ("reply", "problem"),
    [
        (say('The second says {"better": 2}, but I disagree.'), "Invalid JSON"),
        (answer({"worse": 1}), "better: Field required"),
        (answer({"better": 1}, finish="length"), "cut off"),
        (say("No.", finish="refusal"), "a refusal"),
    ],
)
def test_an_unreadable_reply_is_asked_for_again_and_never_guessed_at(serve, reply, problem):
    server, journal = serve(reply), Ledger()
    for _ in range(2):
        with pytest.raises(UnreadableReply, match=problem):
            judge(server.configuration(), journal)
    assert len(server.requests) == 3
    assert problem in server.requests[1].prompts[0]


def test_each_question_is_paid_for_once_in_whatever_order_it_comes(serve):
    server, journal = serve(lambda request: say(request.prompts[0].upper())), Ledger()
    for questions in (["a", "b"], ["b", "c", "a"]):
        client = ModelClient(server.configuration(), journal)
        assert [client.ask(q).text for q in questions] == [q.upper() for q in questions]
    assert [request.prompts for request in server.requests] == [["a"], ["b"], ["c"]]


def test_a_connection_check_tries_tools_and_pictures_in_one_request(serve, provider):
    server = serve(shell("echo OK"))
    check = check_connection(server.configuration(provider))
    assert (check.works, check.calls_tools) == (True, True)
    assert "price is not known" in check.message
    assert [(request.tools, request.pictures) for request in server.requests] == [(["shell"], 1)]


def test_a_connection_check_says_when_no_tool_was_called(serve):
    configuration = serve(say("OK")).configuration()
    assert check_connection(configuration).calls_tools is False
    assert check_connection(configuration, tools=False).calls_tools is None


@pytest.mark.parametrize(
    ("reply", "advice"),
    [
        (error(401), "wants a key, and none was sent"),
        (error(404), "the base URL, which usually ends in /v1"),
        (error(400, "Unsupported parameter: 'temperature'"), "Unsupported parameter"),
        (error(400, "m is not a multimodal model"), "takes no images"),
        (error(503), "overloaded or failing"),
    ],
)
def test_a_failed_connection_check_says_what_is_wrong_at_once(serve, reply, advice):
    server = serve(reply)
    check = check_connection(server.configuration())
    assert (check.works, len(server.requests)) == (False, 1)
    assert advice in check.message

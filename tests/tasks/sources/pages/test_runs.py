import json

from django.db import connection
from django.test.utils import CaptureQueriesContext

from accounts.models import AuditEvent
from blindgrade.agent import events
from tasks.inference.models import Event
from tests import cast
from tests.cast import page, words
from tests.generation import (
    A_DOLLAR_A_REPLY,
    generated,
    model_system,
    run_with_a_file,
    task_set_of,
)
from tests.model_server import answer, error, say
from tests.tasks.sources.pages.polling import poll, poll_url, swapped

MARKUP = "<script>alert(1)</script><img src=x> **bold** [link](https://example.org)"


def url_of(run):
    return f"/systems/runs/{run.pk}/"


def titles(response):
    return [title.text for title in page(response).select("#steps h3")]


def write(run, *written):
    conversation = run.item.conversations.get()
    Event.objects.bulk_create(
        Event(conversation=conversation, position=at, content=json.dumps(events.event_to_json(one)))
        for at, one in enumerate(written, start=conversation.events.count())
    )


def looks():
    return AuditEvent.objects.filter(action="origins.transcript-viewed")


def test_a_run_shows_its_end_its_cost_and_its_retries_and_the_look_is_audited(
    admin, server, tmp_path
):
    server.script = [error(429, "Slow down.", headers={"Retry-After": "0"}), say(MARKUP)]
    system = model_system(server, model={"prices": A_DOLLAR_A_REPLY, "max_attempts": 2})
    run = generated(task_set_of(tmp_path, "a"), system).runs.get()
    admin.get(f"/systems/batches/{run.generation_id}/")
    assert not looks().exists()

    shown = admin.get(url_of(run))
    assert "The model finished. Cost $1.00 Tokens in 100 Tokens out 20" in words(shown)
    assert titles(shown)[-3:] == ["Attempt 1 at a request failed", "Turn 1", "The model finished"]
    assert "Slow down." in words(shown)
    assert poll_url(shown) is None
    assert page(shown).select_one("[data-kind=turn] .typed").text == MARKUP
    assert not page(shown).select("main :is(script, img)")
    assert (looks().get().actor, looks().get().details["run"]) == (admin.person, run.pk)


def test_whatever_a_model_or_a_command_wrote_is_shown_as_text(admin, tmp_path):
    run, _ = run_with_a_file(task_set_of(tmp_path, "a"), name=MARKUP)
    calls = (
        events.ToolCall("1", "shell", json.dumps({"command": f"\ud800{MARKUP}"})),
        events.ToolCall("2", "look", '{"path": "a.pdf", "page": 2}'),
        events.ToolCall("3", MARKUP, "{not json"),
    )
    write(
        run,
        events.Responded(thinking=MARKUP, tool_calls=calls, finish="length"),
        events.ToolRan(calls[0], f"\0{MARKUP}", failed=True),
        events.ContextShortened(results=2, cause=MARKUP),
        events.Noted(MARKUP),
    )
    shown = admin.get(url_of(run))
    assert [block.text for block in page(shown).select("#steps pre")] == [
        f"\ufffd{MARKUP}",
        "a.pdf, page 2",
        "{not json",
        f"\ufffd{MARKUP}",
    ]
    assert "cost unknown" in words(shown)
    assert "cut at the limit on output" in words(shown)
    assert not page(shown).select("main :is(script, img)")


def test_a_live_transcript_gets_each_step_once(admin, tmp_path):
    run, _ = run_with_a_file(task_set_of(tmp_path, "a"))
    write(run, events.Noted("First."))
    shown = admin.get(url_of(run))
    assert swapped(poll(admin, shown)) == []

    write(run, events.Noted("Second."))
    more = poll(admin, shown)
    assert "Second." in words(more)
    assert "First." not in words(more)
    assert swapped(poll(admin, more)) == []
    assert looks().count() == 1


def test_a_long_transcript_comes_in_pages_and_a_long_output_in_part(admin, tmp_path):
    run, _ = run_with_a_file(task_set_of(tmp_path, "a"))
    output = f"start{'x' * 50_000}middle{'x' * 50_000}end"
    write(run, events.ToolRan(events.ToolCall("1", "shell", "{}"), output))
    with CaptureQueriesContext(connection) as short:
        admin.get(url_of(run))
    few = len(short)
    write(run, *(events.Noted(f"Note {number}.") for number in range(1, 250)))
    with CaptureQueriesContext(connection) as long:
        shown = admin.get(url_of(run))
    assert len(long) <= few
    assert len(titles(shown)) == 100
    assert len(shown.content) < 50_000
    cut = page(shown).select_one("#steps pre").text
    assert cut.startswith("start")
    assert cut.endswith("end")
    assert "middle" not in cut

    whole = admin.get(page(shown).select_one("#step-0 a")["href"])
    assert page(whole).select_one("main pre").text == output
    last = admin.get(url_of(run) + page(shown).select_one("#last")["href"].partition("#")[0])
    assert len(titles(last)) == 50
    assert "Note 249." in words(last)
    assert admin.get(url_of(run), {"step": 250}).status_code == 404
    assert len(titles(admin.get(url_of(run), {"step": "x", "take": "9", "page": "x"}))) == 100


def test_the_best_of_two_shows_each_take_and_the_judges_pick(admin, server, tmp_path):
    def script(request):
        if not request.schema:
            return say("Thorough." if len(server.requests) == 2 else "Thin.")
        is_first = request.text.index("Thorough.") < request.text.index("Thin.")
        return answer({"reason": "It covers more.", "best": 1 if is_first else 2})

    server.script = script
    system = model_system(server, best_of=2, judge=model_system(server, "judge"))
    url = url_of(generated(task_set_of(tmp_path, "a"), system).runs.get())
    shown = words(admin.get(url))
    assert "The judge chose take 2 It covers more." in shown
    assert "Take 1 Take 2 chosen Judge" in shown
    assert "Thorough." in shown
    assert "Thin." not in shown
    assert "Thin." in words(admin.get(url, {"take": 1}))
    assert "and chose 2." in words(admin.get(url, {"take": 3}))


def test_one_failed_run_is_retried_from_its_page(admin, server, tmp_path):
    server.script = [error(503, "Overloaded."), error(503, "Overloaded."), say("The work.")]
    run, other = generated(task_set_of(tmp_path, "a", "b"), model_system(server)).runs.all()
    assert "never counts as a loss. Retry this run" in words(admin.get(url_of(run)))
    admin.post(url_of(run))
    cast.run_jobs()
    assert "The model finished." in words(admin.get(url_of(run)))
    assert "Failed." in words(admin.get(url_of(other)))


def test_a_file_is_only_ever_a_download_and_is_audited(admin, tmp_path):
    run, file = run_with_a_file(task_set_of(tmp_path, "a"), "site/index.html", MARKUP.encode())
    response = admin.get(f"{url_of(run)}files/{file.pk}/")
    assert cast.body(response) == MARKUP.encode()
    assert looks().count() == 1
    assert response["Content-Disposition"] == 'attachment; filename="index.html"'
    assert response["Content-Type"] == "application/octet-stream"
    assert admin.get(f"/systems/runs/{run.pk + 1}/files/{file.pk}/").status_code == 404

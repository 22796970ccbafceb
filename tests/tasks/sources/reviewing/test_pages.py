"""What authors, reviewers and administrators each see."""

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from accounts.models import AuditEvent
from grading.results.audit_log.entries import entries_of
from grading.results.audit_log.selection import select_events
from tasks.sources.authoring.contributors import remove_contributor
from tasks.sources.authoring.models import Sighting
from tasks.sources.reviewing.holds import take
from tasks.sources.reviewing.models import Review, Round
from tasks.sources.reviewing.procedures import procedure_of
from tasks.sources.reviewing.stages import stages_of
from tests import cast
from tests.cast import LAWYERS, NURSES
from tests.reviewing import (
    EXPERT,
    FINAL,
    GENERALIST,
    Team,
    answers,
    edit,
    hand_in_again,
    review,
    where,
)


def cells(response, within):
    rows = cast.page(response).select(f"{within} tbody tr")
    return [[" ".join(cell.get_text(" ").split()) for cell in row.select("td")] for row in rows]


def test_the_queue_shows_no_word_of_a_task_and_only_taking_it_is_a_sighting(team):
    draft = team.handed_in(title="SECRET", prompt="SECRET", sector="SECRET")
    client = cast.signed_in(team.generalist)

    queue = client.get("/review/")

    assert b"SECRET" not in queue.content
    assert "1 task is waiting for your review" in cast.words(client.get("/write/"))
    assert cells(queue, "#waiting")[0][:2] == [f"{NURSES} Task {draft.pk} · Written", GENERALIST]
    assert not Sighting.objects.filter(person=team.generalist).exists()
    assert b"SECRET" in client.post(f"/review/take/{draft.pk}/", follow=True).content
    assert Sighting.objects.filter(person=team.generalist).exists()


def test_authors_and_reviewers_read_each_others_words_but_no_names_or_ratings(team):
    draft = team.handed_in(work={"Plan by Jo Doe.txt": b"A plan."})
    review(draft, team.generalist, comment="Clear <i>enough</i>.", quality="1")
    review(draft, team.expert, "returned", comment="", **{"on-rubric-2": "Which dose?"})
    author = cast.signed_in(team.author)
    returned = author.get(draft.get_absolute_url())
    edit(draft, hours="5", work={"Plan by Jo Doe.txt": b"A better plan."})
    author.post(f"/write/{draft.pk}/hand-in/", {"reply": "Any dose."})
    cast.run_jobs()

    hold = take(draft=draft, person=team.expert)
    again = cast.signed_in(team.expert).get(f"/review/{hold.pk}/")

    for response, own in ((returned, "author@"), (again, "expert@")):
        words = cast.words(response)
        assert "Generalist approved Clear <i>enough</i>." in words
        assert "Rubric item 2 [-3] Gives a wrong dose Which dose?" in words
        assert response.text.count("@example.org") == response.text.count(own) == 1
        assert "quality 1" not in words
    assert "Jo Doe" not in again.text
    for words in ("The author Any dose.", "What changed since round 1", "Hours 3 5"):
        assert words in cast.words(again)
    checked = cast.page(again).select(".review-form [checked]")
    assert [one["value"] for one in checked] == ["4", "3", "5"]
    steps = cast.page(author.get(draft.get_absolute_url())).select(".review-steps li")
    assert [step.text for step in steps] == [
        f"{GENERALIST} To confirm the changes",
        f"{EXPERT} Here now",
        f"{FINAL} To come",
    ]


def test_a_hold_opens_only_for_its_reviewer_and_shows_no_later_round(team):
    draft = team.handed_in()
    hold, client = take(draft=draft, person=team.generalist), cast.signed_in(team.generalist)
    review(draft, team.generalist, "returned")
    hand_in_again(draft, prompt="A later request.", reply="A later reply.")
    url = f"/review/{hold.pk}/"

    assert "A later" not in client.get(url, {"since": 2}).text
    assert cast.signed_in(team.author).get(url).status_code == 404
    assert client.post(f"/write/{draft.pk}/hand-in/").status_code == 404
    Team("Another")
    remove_contributor(task_set=team.task_set, person=team.generalist)
    assert client.get(url).status_code == 404


def test_administrators_see_no_word_that_was_not_handed_in(team):
    unsent = {"title": "UNSENT", "prompt": "UNSENT", "occupation": "UNSENT"}
    new, returned = team.draft(**unsent), team.handed_in()
    review(returned, team.generalist, "returned")
    edit(returned, **unsent)
    admin = cast.administrator()

    for page in ("", f"{new.pk}/", f"{returned.pk}/"):
        text = admin.get(f"/sets/{team.id}/review/{page}").text
        assert "UNSENT" not in text
        assert ("A discharge plan" in text) == (page != f"{new.pk}/")


def test_a_reply_and_a_review_outlast_the_end_of_a_sign_in(team, client):
    draft = team.draft()
    hold = take(draft=team.handed_in(), person=team.generalist)
    typed = answers(comment="Mine.", tab="t", saves="0")
    for person, url, form in (
        (team.author, f"/write/{draft.pk}/hand-in/", {"reply": "Mine."}),
        (team.generalist, f"/review/{hold.pk}/", typed),
    ):
        stale = Client(enforce_csrf_checks=True).post(url, form)
        assert cast.page(stale).select_one("textarea").text.strip() == "Mine."
        again = cast.page(client.post(url, form)).select_one("main form")
        fields = {one["name"]: one.get("value", one.text) for one in again.select("[name]")}

        back = cast.signed_in(person).post(again["action"], fields, follow=True)

        assert back.redirect_chain == [(url, 302)]
        assert cast.page(back).select_one("textarea").text.strip() == "Mine."
    assert (where(draft), Review.objects.count()) == ("writing", 0)


def test_a_browsers_old_copy_gives_way_and_a_changed_repeat_is_not_called_sent(team):
    hold = take(draft=team.handed_in(), person=team.generalist)
    client, url = cast.signed_in(team.generalist), f"/review/{hold.pk}/"
    client.post(f"{url}save/", answers(tab="desktop", saves="0"))
    client.post(f"{url}save/", {"comment": "Old.", "tab": "laptop", "saves": "0", "replay": "1"})
    hold.refresh_from_db()
    assert (hold.unsent, hold.set_aside) == (answers(), ["Old."])

    assert [client.post(url, answers()).status_code for _ in range(2)] == [302, 302]
    for change in ({"quality": "2"}, {"on-request": "One more thing."}):
        assert "This one differs" in cast.words(client.post(url, answers(**change)))


def test_an_incomplete_draft_is_not_handed_in_and_the_reply_comes_back(team):
    draft = team.draft(hours="")

    refused = cast.signed_in(team.author).post(f"/write/{draft.pk}/hand-in/", {"reply": "Mine."})

    assert "Give the hours that it took" in cast.words(refused)
    assert cast.page(refused).select_one("#reply").text.strip() == "Mine."
    assert (where(draft), Round.objects.count()) == ("writing", 0)


def test_the_board_shows_stages_holders_stuck_tasks_and_targets(team):
    team.approved()
    held, stuck = team.handed_in(), team.handed_in(occupation=LAWYERS)
    take(draft=held, person=team.final)
    review(stuck, team.generalist)
    admin, url = cast.administrator(), f"/sets/{team.id}/review/"
    admin.post(f"{url}target/", {"occupation": " registered  nurses", "tasks": 4})
    admin.post(f"{url}stages/", {"form": "rules", "hold_hours": 5, "target": 10})

    board = admin.get(url)

    rows = cells(board, "#tasks")
    assert [(row[1], row[2][:17], row[3]) for row in rows] == [
        (GENERALIST, "final@example.org", "under a minute"),
        (EXPERT, "Stuck It needs an", "under a minute"),
        ("Approved", "", ""),
    ]
    assert cells(admin.get(url, {"show": "stuck"}), "#tasks") == rows[1:2]
    assert cells(board, "#targets") == [
        [LAWYERS, "0 of 10", "1", "10"],
        [NURSES, "1 of 4 own target", "1", "3"],
    ]
    assert procedure_of(team.id).hold_hours == 5


@pytest.mark.parametrize("page", ["board", "queue"])
def test_more_tasks_and_people_take_no_more_queries(team, page):
    client = cast.administrator() if page == "board" else cast.signed_in(team.final)
    url = f"/sets/{team.id}/review/" if page == "board" else "/review/"
    counts = []
    for step in range(3):
        team.add(f"nurse{step}", NURSES)
        review(team.handed_in(occupation=f"Trade {step}"), team.generalist)
        take(draft=team.handed_in(), person=team.final)
        team.handed_in()
        with CaptureQueriesContext(connection) as queries:
            assert client.get(url).status_code == 200
        counts.append(len(queries))

    assert counts[1] == counts[2]


def test_the_history_and_the_table_hold_every_review_and_the_log_has_words_for_all(team):
    draft = team.handed_in()
    review(draft, team.generalist, "returned", comment="=1+1", **{"on-request": "For whom?"})
    hand_in_again(draft, prompt="A later request.", reply="For the ward.")
    review(draft, team.generalist)
    admin, url = cast.administrator(), f"/sets/{team.id}/review/"
    admin.post(f"{url}{draft.pk}/", {"comment": "We have no second nurse."})

    history = cast.words(admin.get(f"{url}{draft.pk}/"))
    first, second = cast.rows_of(cast.body(admin.get(f"{url}reviews.csv")).decode())

    for words in ("generalist@example.org", "quality 4", "For the ward.", "no second nurse"):
        assert words in history
    assert "goes home on Friday" in admin.get(f"{url}{draft.pk}/", {"round": 1}).text
    assert first | {"review": "", "created_at": ""} == {
        "review": "",
        "draft": str(draft.pk),
        "task_id": draft.external_id,
        "occupation": NURSES,
        "round": "1",
        "stage": GENERALIST,
        "reviewer": f"person-{team.generalist.pk}",
        "is_by_expert": "false",
        "decision": "returned",
        "quality": "4",
        "difficulty": "3",
        "representativeness": "5",
        "comment": "'=1+1",
        "remarks": "Request: For whom?",
        "created_at": "",
    }
    assert (second["round"], second["decision"], where(draft)) == ("2", "approved", "returned")
    ours = select_events().filter(action__contains="review")
    assert not [entry.sentence for entry in entries_of(ours) if ": review" in entry.sentence]
    assert AuditEvent.objects.filter(action="origins.review-viewed").count() == 1


def test_an_administrator_adds_moves_and_removes_a_stage(team):
    admin, url = cast.administrator(), f"/sets/{team.id}/review/stages/"
    admin.post(f"{url}new/", {"name": "Legal", "reviewers": [team.final.pk], "needs_expert": "on"})
    admin.post(f"{url}{team.stage('Legal').number}/move/", {"position": 1})
    admin.post(f"{url}{team.stage(FINAL).number}/remove/")
    twice = admin.post(f"{url}{team.stage(EXPERT).number}/", {"name": "legal"})

    assert "already has a stage" in cast.words(twice)
    assert [stage.name for stage in stages_of(team.id)] == ["Legal", GENERALIST, EXPERT]
    assert cells(admin.get(url), "#stages")[0][1] == "final@example.org of the task’s occupation"

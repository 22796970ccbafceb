"""From a draft into a study, in a browser. What is not approved gets nowhere."""

import io
import zipfile

from playwright.sync_api import expect

from grading.models import Comparison
from grading.studies.drafting import create_study
from grading.studies.opening import open_study
from tasks.sources.authoring.drafting import revise
from tasks.sources.authoring.models import Draft
from tasks.sources.importing import save_deliverable
from tasks.sources.reviewing.models import Hold, Review
from tests import cast
from tests.browser import accessibility_faults
from tests.generation import generated, model_system
from tests.model_server import ModelServer, say
from tests.reviewing import PROMPT, Team, hand_in_again, review


def write(page):
    page.get_by_role("button", name="Write a").click()
    page.locator("#prompt").fill("Write a discharge plan for Friday.")
    page.locator("#deliverable_text").fill("Take the tablets with food.")
    page.locator(".rubric-builder textarea").first.fill("Lists each medicine")
    page.locator(".rubric-builder [name^=score-]").first.fill("2")
    page.locator("#hours").fill("3")
    page.locator("#difficulty input").nth(2).check()


def hand_in(page, reply=""):
    page.locator(".save-bar .primary").click()
    page.get_by_role("link", name="Next: check it").click()
    page.get_by_role("link", name="Hand it in").click()
    page.locator("#reply").fill(reply)
    page.get_by_role("button", name="Hand in").click()
    expect(page.locator("#review [aria-current]")).to_contain_text("Generalist")


def send(page, decision):
    for scale in ("quality", "difficulty", "representativeness"):
        page.locator(f"[name={scale}][value='4']").check()
    page.locator(f"[name=decision][value={decision}]").check()
    page.get_by_role("button", name="Send the review").click()
    expect(page.locator("#waiting")).to_contain_text("Nothing is waiting for you")


def test_a_task_goes_from_draft_to_a_study_where_only_an_outsider_is_offered_it(browse):
    team = Team()
    author = browse(cast.signed_in(team.author), "/write/")
    write(author)
    hand_in(author)

    generalist = browse(cast.signed_in(team.generalist), "/review/")
    generalist.get_by_role("button", name="Take task").click()
    generalist.get_by_label("Overall comment").fill("Say who the patient is.")
    expect(generalist.locator(".review-status")).to_have_text("Saved.")
    # What cannot be saved stays in the browser, and the next visit brings it back.
    generalist.route("**/save/", lambda route: route.abort())
    generalist.get_by_text("Comment on a rubric item").click()
    generalist.locator("#about-rubric-1").click()
    generalist.get_by_label("Your comment on “Rubric item 1”").fill("Which medicines?")
    expect(generalist.locator(".review-status")).to_contain_text("Not saved yet")
    address, context = generalist.url, generalist.context
    generalist.close()
    assert Hold.objects.get().unsent == {"comment": "Say who the patient is."}
    generalist = context.new_page()
    generalist.goto(address)
    expect(generalist.locator("[name=on-rubric-1]")).to_have_value("Which medicines?")
    send(generalist, "returned")

    author.reload()
    expect(author.locator("#review")).to_contain_text("Which medicines?")
    author.locator("#prompt").fill("Write a discharge plan for a child for Friday.")
    hand_in(author, "It is a child.")

    generalist.reload()
    generalist.get_by_role("link", name="Open task").click()
    expect(generalist.locator("#changes ins")).to_contain_text("a child")
    expect(generalist.locator("#record")).to_contain_text("It is a child.")
    assert accessibility_faults(generalist) == []
    send(generalist, "approved")
    for person in (team.expert, team.final):
        assert not team.task_set.tasks.exists()
        review(Draft.objects.get(), person)
    decisions = list(Review.objects.values_list("decision", flat=True))
    assert decisions == ["returned", "approved", "approved", "approved"]

    task_id = Draft.objects.get().external_id
    save_deliverable(task_set=team.task_set, task_id=task_id, system_name="model", text="Rest.")
    study = open_study(study=create_study(name="Study", task_set=team.task_set))
    cast.run_jobs()
    for name in ("author", "generalist", "expert", "final"):
        assert cast.next_pair(insider := cast.grader(study, name)) is None
        assert not cast.page(insider.get("/grade/")).select("form[action='/grade/next/']")
    outsider = cast.grader(study, "outsider")
    assert "a discharge plan for a child" in cast.words(outsider.post("/grade/next/", follow=True))


def test_no_unapproved_draft_or_revision_is_in_a_generation_a_study_or_an_export(team):
    secret = {
        "prompt": "UNAPPROVED request",
        "deliverable_text": "UNAPPROVED work",
        "references": {"UNAPPROVED.txt": b"UNAPPROVED file"},
    }
    approved = team.approved()
    revise(draft=approved)
    hand_in_again(approved, **secret)
    for person in (team.generalist, team.expert):
        review(approved, person)
    team.draft(**secret)
    team.handed_in(**secret)
    for decision in ("returned", "rejected"):
        review(team.handed_in(**secret), team.generalist, decision)

    with ModelServer([say("Rest.")]) as server:
        generated(team.task_set, model_system(server))
    open_study(study=create_study(name="Study", task_set=team.task_set))
    export = cast.body(cast.administrator().get(f"/sets/{team.id}/set.zip"))

    (request,) = server.requests
    assert PROMPT in request.text
    assert "UNAPPROVED" not in request.text
    version = Comparison.objects.get().version
    assert (version.prompt, version.reference_files.count()) == (PROMPT, 0)
    with zipfile.ZipFile(io.BytesIO(export)) as archive:
        contents = b"".join(name.encode() + archive.read(name) for name in archive.namelist())
    assert PROMPT.encode() in contents
    assert b"UNAPPROVED" not in contents

"""Marks and notes survive what the critique does. tests/end_to_end has a real server's part."""

import pytest
from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from grading.models import Guess, Judgment
from grading.studies.blinding.choices import Choice
from grading.workspace.drafts import Draft
from grading.workspace.stages import WITHDRAWN
from tests import cast
from tests.browser import accessibility_faults
from tests.grading.studies.test_late_exclusions import decide
from tests.grading.workspace.grading_forms import every_mark, task_with_rubric

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def study(tmp_path):
    return cast.running_study(tmp_path, [task_with_rubric()], rubric="scored", ask_guess=True)


@pytest.fixture
def client(study):
    return cast.grader(study)


@pytest.fixture
def url(client):
    return cast.next_pair(client)


def mark(page, name, value="met"):
    return page.locator(f"[name={name}][value={value}]")


def tick(page, name, value="met"):
    page.get_by_role("tab", name="Rubric").click()
    mark(page, name, value).check()


def add_note(page, text):
    page.get_by_role("tab", name="Notes").click()
    page.get_by_role("button", name="Note on this whole file").click()
    page.locator(".note textarea").last.fill(text)


def says(page, words):
    expect(page.locator(".draft-status")).to_contain_text(words)


def another_tab(page, url):
    tab = page.context.new_page()
    tab.goto(url)
    return tab


def go_offline(page):
    page.evaluate("() => { window.fetch = () => Promise.reject(new TypeError()) }")


def saved_at(url):
    return Draft.saved_in(cast.assignment_at(url)).values


def test_marks_and_notes_survive_tabs_devices_accounts_and_a_withdrawal(browse, study, client, url):
    first, second, third, fourth = every_mark(client, url)
    laptop, tablet = browse(client, url), browse(client, url)

    # Two devices, neither of which has seen the other's work.
    tick(laptop, first)
    add_note(laptop, "From the laptop")
    says(laptop, "Draft saved")
    tick(tablet, second, "not-met")
    expect(tablet.locator(".note textarea")).to_have_value("From the laptop")
    expect(mark(tablet, first)).to_be_checked()
    says(tablet, "Draft saved")
    assert (saved_at(url)[first], saved_at(url)[second]) == ("met", "not-met")
    tablet.close()

    # The server takes a save, but its answer is lost, and then the tab is closed offline.
    laptop.route("**/draft/", lambda route: (route.fetch(), route.abort()))
    tick(laptop, third)
    says(laptop, "Not saved: no connection. Kept on this computer.")
    go_offline(laptop)
    tick(laptop, third, "cannot-judge")
    add_note(laptop, "On the train")
    assert accessibility_faults(laptop) == []
    cookies, tab = laptop.context.cookies(), laptop.context.new_page()
    laptop.close()

    # Someone else then grades in this browser.
    other = cast.grader(study, "other")
    session = next(cookie for cookie in cookies if cookie["name"] == "sessionid")
    tab.context.add_cookies([session | {"value": other.cookies["sessionid"].value}])
    tab.goto(theirs := cast.next_pair(other))
    assert tab.locator(".note, [name^=rubric-]:checked").count() == 0
    assert (tab.goto(url).status, saved_at(theirs)) == (404, {})

    tab.context.add_cookies(cookies)
    tab.goto(url)
    expect(tab.locator(".note textarea").last).to_have_value("On the train")
    says(tab, "Draft saved")
    assert (saved_at(url)[second], saved_at(url)[third]) == ("not-met", "cannot-judge")

    # The pair is withdrawn while one tab is at work and another holds unsent text.
    unsent = another_tab(tab, url)
    go_offline(unsent)
    unsent.get_by_label("Your critique").fill("Never sent")
    unsent.close()
    decide(study, Choice.EXCLUDE, "a")
    tick(tab, fourth)
    says(tab, WITHDRAWN)
    tab.reload()
    expect(tab.locator("#verdict .typed")).to_have_text("Never sent")
    assert saved_at(url)[fourth] == "met"
    assert tab.evaluate("Object.keys(localStorage).filter((key) => /^draft /.test(key))") == []


def test_a_reload_that_overtakes_the_last_save_still_shows_it(browse, client, url):
    mark_name, *_ = every_mark(client, url)
    page = browse(client, url)
    drawn_before_the_save = page.request.get(page.url)
    tick(page, mark_name)
    page.get_by_label("Your critique").fill("The last words")
    says(page, "Draft saved")

    page.route(page.url, lambda route: route.fulfill(response=drawn_before_the_save))
    page.reload()

    expect(page.get_by_label("Your critique")).to_have_value("The last words")
    expect(mark(page, mark_name)).to_be_checked()
    says(page, "Draft saved")


def test_a_correction_survives_a_lost_sign_in_and_then_the_guess_is_made(browse, client, url):
    marks = every_mark(client, url)
    client.post(url, marks | {"verdict": "A", "critique": "First"})
    page = browse(client, url)
    expect(page.locator("#guess-question")).to_be_focused()
    assert accessibility_faults(page) == []

    page.get_by_role("button", name="Correct my verdict").click()
    page.get_by_label("Your critique").fill("A false start")
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Discard my changes").click()
    page.get_by_role("button", name="Correct my verdict").click()
    expect(page.get_by_label("Your critique")).to_have_value("First")
    assert page.locator(".other-text").count() == 0

    sessions, cookies = list(Session.objects.all()), page.context.cookies()
    Session.objects.all().delete()
    page.get_by_label("B is better").check()
    tick(page, next(iter(marks)), "not-met")
    says(page, "Not saved: you are signed out")
    Session.objects.bulk_create(sessions)
    page.context.add_cookies(cookies)
    page.reload()
    expect(page.get_by_label("B is better")).to_be_checked()
    page.get_by_role("button", name="Submit the correction").click()

    page.get_by_role("link", name="Guess later").click()
    expect(page.get_by_text("Corrected")).to_be_visible()
    assert accessibility_faults(page) == []
    page.get_by_role("link", name="Make your guess").click()
    page.get_by_label("I can’t tell").check()
    page.get_by_role("button", name="Record my guess").click()
    expect(page.get_by_text("your guess are recorded")).to_be_visible()
    assert Guess.objects.get().answer == "cannot-tell"
    assert sorted(Judgment.standing().get().rubric_marks) == [["met", "met"], ["not-met", "met"]]


def test_reading_and_listening_are_reported_and_an_idle_page_is_not(browse, client, url):
    page = browse(client, "/grade/")
    page.clock.install()
    page.add_init_script(
        "reports = []; fetch = async (url) => (reports.push(url), new Response('{}'))"
    )

    def reports_after(seconds):
        page.clock.run_for(seconds * 1000)
        return set(page.evaluate("reports.splice(0)"))

    for address in (url, f"{url}A/1/"):
        page.goto(address)
        reports_after(60)
        assert reports_after(600) == set()
        for sign in ("scroll", "timeupdate"):
            page.locator(".pane").last.dispatch_event(sign)
            assert reports_after(30) == {f"{url}activity/"}
            assert reports_after(300) == set()

"""The Progress tab, the page for one grader, and the same actions at a terminal."""

import re

import pytest
from django.core.management import call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext
from playwright.sync_api import expect

from blindgrade.errors import Refusal
from grading.models import Enrollment, Study
from grading.studies.controls.excluding import exclude_grader
from grading.studies.controls.progress import progress_of
from grading.studies.controls.releasing import release_seat
from grading.studies.opening import lock_study
from tests import cast
from tests.browser import accessibility_faults
from tests.cast import LAWYERS, NURSES, task
from tests.grading.studies.controls.running import (
    claim,
    enrolled,
    expire,
    finish,
    hand_back,
    state_of,
    study_of,
    submit,
    task_of,
)

pytestmark = pytest.mark.django_db


def tab(study, path=""):
    return f"/studies/{study.pk}/progress/{path}"


def rows(response, section):
    return [
        [" ".join(cell.get_text(" ").split()) for cell in row.select("td")]
        for row in cast.page(response).select(f"#{section} tbody tr")
    ]


def test_progress_is_counted_by_occupation_system_and_grader(tmp_path):
    work = {"one": cast.work_by("one", "n", "l"), "two": cast.work_by("two", "n")}
    study = cast.running_study(
        tmp_path, [task("n"), task("l", LAWYERS)], work, graders_per_comparison=2
    )
    finish(enrolled(study, "nurse", NURSES))
    expire(claim(enrolled(study, "slow", LAWYERS)))
    hand_back(claim(enrolled(study, "torn", LAWYERS)), "conflict", "My <b>firm</b>")

    response = cast.administrator().get(tab(study))

    assert rows(response, "occupations") == [
        [LAWYERS, "0 of 2", "2", "1", "1 seat"],
        [NURSES, "2 of 4", "1", "0", "2 seats"],
    ]
    assert rows(response, "by-system") == [
        ["one", "1 of 4"],
        ["two", "1 of 2"],
        ["expert", "2 of 6"],
    ]
    assert [row[:4] for row in rows(response, "by-grader")] == [
        ["nurse@example.org", "2", "none", "0"],
        ["slow@example.org", "0", "none", "0"],
        ["torn@example.org", "0", "none", "1"],
    ]
    ((who, task_id, _, last_active, *_),) = rows(response, "in-hand")
    assert (who, task_id) == ("slow@example.org", f"{LAWYERS} l")
    assert last_active.endswith("overdue")
    assert rows(response, "handed-back") == [
        ["torn@example.org", f"{LAWYERS} l", "I have a conflict of interest My <b>firm</b>"]
    ]
    assert "3 seats cannot be filled" in cast.words(response)
    hours = cast.page(response).find("a", string="download their hours")["href"]
    assert b"active_hours" in cast.administrator().get(hours).getvalue()


def test_shortfalls_follow_strict_mode_releases_and_exclusions(tmp_path):
    study = study_of(tmp_path, "a", systems=("one", "two"), strict=True)
    x = enrolled(study, "x")
    assert progress_of(study).unfillable == 1
    release_seat(assignment=claim(x))
    assert progress_of(study).unfillable == 1
    finish(x)
    exclude_grader(enrollment=x, reason="Why")
    assert progress_of(study).unfillable == 2


def test_rankings_count_for_each_of_their_systems(tmp_path):
    study = study_of(tmp_path, "ab", systems=("one", "two"), design="ranking")
    assert [(row.name, row.wanted) for row in progress_of(study).systems] == [
        ("one", 2),
        ("two", 2),
        ("expert", 2),
    ]


def test_the_tab_reads_no_verdict_and_takes_the_same_queries_at_any_size(tmp_path):
    client, counts = cast.administrator(), []
    for name, task_ids in [("small", "abc"), ("large", "defghijkl")]:
        study = study_of(tmp_path, task_ids, name=name, quota=5)
        for number in range(len(task_ids) // 3):
            one = enrolled(study, f"{name}{number}", NURSES)
            submit(claim(one))
            hand_back(claim(one), "wont-open")
            claim(one)
        with CaptureQueriesContext(connection) as queries:
            client.get(tab(study, "live/"))
        assert [one["sql"] for one in queries if re.search("judgment|draft_", one["sql"])] == []
        counts.append(len(queries))
    assert counts[0] == counts[1]


def test_a_pair_in_hand_changes_nothing_under_any_system(tmp_path):
    study = study_of(tmp_path, "a", systems=("one", "two"))
    before = progress_of(study).systems
    claim(enrolled(study, "x"))
    assert progress_of(study).systems == before


def test_a_pair_that_would_not_open_is_shown_with_the_sides_that_its_grader_had(tmp_path):
    study, client = study_of(tmp_path, "a", graders=2), cast.administrator()
    graders = [cast.grader(study, name) for name in "xy"]
    urls = [cast.next_pair(one) for one in graders]
    sides = []
    for one, url in zip(graders, urls, strict=True):
        sides.append(cast.side_of("model", one, url))
        hand_back(cast.assignment_at(url), "wont-open")
        link = cast.page(client.get(tab(study))).select_one(f"#exit-{cast.assignment_at(url).pk} a")
        assert cast.side_of("model", client, client.get(link["href"]).url) == sides[-1]
    assert sides[0] != sides[1]


def test_bad_input_and_stale_pages_are_refused_with_their_cause(tmp_path):
    study, other = study_of(tmp_path, "a"), cast.draft_study(tmp_path, [task("b")], name="draft")
    x, client = enrolled(study, "x"), cast.administrator()
    pair, own = claim(x), tab(study, f"graders/{x.grader_id}/")
    submit(pair)

    for url, fields, cause in [
        (tab(study, "quota/"), {"quota": "0"}, "from 1 to 100,000"),
        (tab(study, "quota/"), {"quota": "9" * 5_000}, "A quota is a whole number"),
        (tab(study, f"release/{pair.pk}/"), {}, "nothing was released"),
        (tab(other, "pause/"), {}, "has not opened yet"),
        (own, {"action": "quota", "quota": "²"}, "A quota is a whole number"),
        (own, {"action": "declare", "task": "a\x00"}, "has no task"),
        (own, {"action": "lift"}, "Choose a task"),
        (own, {"action": "exclude", "reason": "kept " * 300}, "kept kept"),
        (own, {}, "did not say what to do"),
    ]:
        assert cause in cast.words(client.post(url, fields, follow=True))
    for url in [
        tab(other, f"release/{pair.pk}/"),
        tab(other, f"graders/{x.grader_id}/"),
        tab(study, f"release/{10**30}/"),
        tab(study, f"graders/{10**30}/"),
        f"/studies/{10**30}/progress/release/{pair.pk}/",
    ]:
        assert client.post(url).status_code == 404
    assert client.get(tab(study, f"handed-back/{pair.pk}/")).status_code == 404
    assert "Grading has not begun" in cast.words(client.get(tab(other)))

    lock_study(study=study)

    for url in (tab(study), own):
        assert cast.page(client.get(url)).select("main form, main button") == []


def test_every_control_is_also_a_command(tmp_path, capsys):
    study = study_of(tmp_path, "abc")
    x = enrolled(study, "x")
    graded = submit(claim(x)).assignment
    pair, graded_task = claim(x), task_of(graded).external_id

    def run(action, *words):
        call_command("study", action, "study", *words)
        return "".join(capsys.readouterr())

    run("pause")
    assert "(paused) has 1 of 3 judgments.\nIn hand: 1. Overdue: 0. Free: 1." in run("progress")
    run("resume")
    assert "nothing was released" in run("release", "--overdue")
    run("release", "X@example.org")
    hand_back(pair, "wont-open", "B is \x1b[2Jblank")
    run("quota", "5")
    run("quota", "2", "--grader", x.grader.pseudonym)
    assert "already given 1 judgment on it" in run("conflict", "x@example.org", graded_task)
    assert f"{graded_task}\tcan be lifted" in run("conflict", "x@example.org")
    assert "is lifted" in run("conflict", "x@example.org", graded_task, "--lift")
    run("exclude-grader", "x@example.org", "--reason", "Too quick")
    report = run("progress")
    assert "x@example.org (excluded)" in report
    assert "A file won’t open. B is [2Jblank" in report
    run("include-grader", "x@example.org")

    assert Study.objects.values_list("is_paused", "quota").get() == (False, 5)
    assert Enrollment.objects.values_list("quota", "exclusion_reason").get() == (2, "")
    for words, cause in [
        (["release"], "Name a grader"),
        (["release", "x@example.org"], "has no pair in hand"),
        (["release", "nobody@example.org"], "has no grader"),
        (["quota", "many"], "whole number"),
    ]:
        with pytest.raises(Refusal, match=cause):
            run(*words)


@pytest.mark.django_db(transaction=True)
def test_an_administrator_runs_a_study_from_a_tab_that_updates_under_their_hands(tmp_path, browse):
    study = study_of(tmp_path, "abcd")
    x, y, z = (enrolled(study, name) for name in "xyz")
    first, stuck = claim(x), claim(y)
    expire(stuck)
    page = browse(cast.administrator(), "about:blank")
    page.clock.install()
    page.goto(tab(study))
    page.on("dialog", lambda dialog: dialog.accept())
    quota = page.get_by_label("The most judgments")
    release = page.get_by_role("button", name="Release the seat of y@example.org")
    quota.fill("12")
    release.focus()

    submit(first)
    hand_back(claim(z), "wont-open", "B is blank.")
    page.clock.fast_forward(10_000)

    expect(page.locator("#figures")).to_contain_text("1 of 4")
    expect(page.locator("#handed-back")).to_contain_text("B is blank.")
    expect(page.locator("#pairs tbody tr")).to_have_count(1)
    expect(release).to_be_focused()
    expect(quota).to_have_value("12")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Released 1 seat")).to_be_visible()
    assert state_of(stuck) == "lapsed"

    expire(claim(x))
    page.get_by_role("button", name="Pause").click()
    expect(page.get_by_role("button", name="Resume")).to_be_visible()
    page.route("**/live/", lambda route: route.abort())
    page.clock.fast_forward(10_000)
    expect(page.get_by_text("the server cannot be reached")).to_be_visible()
    page.clock.resume()
    assert accessibility_faults(page) == []

    page.get_by_role("link", name="x@example.org").click()
    page.get_by_label("Task", exact=True).select_option("d")
    page.get_by_role("button", name="Add the conflict").click()
    expect(page.get_by_role("button", name="Lift the conflict with d")).to_be_visible()
    assert accessibility_faults(page) == []
    page.get_by_label("Reason").fill("Too quick")
    page.get_by_role("button", name="Exclude this grader").click()
    expect(page.get_by_text("is excluded, with 1 judgment")).to_be_visible()
    assert accessibility_faults(page) == []
    page.get_by_role("button", name="Include them again").click()
    expect(page.get_by_text("is included again")).to_be_visible()

import ast
from datetime import timedelta
from pathlib import Path

import pytest
from django.core.management import call_command

import accounts
from accounts import audit
from accounts.models import AuditEvent
from grading.results.audit_log.wordings import WORDINGS
from grading.results.looks import stages_of
from grading.studies import deciding
from grading.studies.blinding import choices
from grading.studies.opening import lock_study
from grading.studies.roster.leaving import erase
from tests import cast
from tests.cast import task
from tests.grading.results.judging import comparisons_of, export, judge, seat, study_of, viewer

pytestmark = pytest.mark.django_db

ADMINISTRATOR = "administrator@example.org"


@pytest.fixture
def study(tmp_path):
    return study_of(tmp_path, [task("a")], {"x": 1})


def vote(study, name="grader"):
    return judge(comparisons_of(study, "a")[0], name, {"x": 1, "expert": 2})


def sentences(**filters):
    shown = cast.page(cast.administrator().get("/audit/", filters))
    return [sentence.text for sentence in shown.select(".sentence")]


def test_the_log_reads_as_sentences_newest_first(study):
    audit.record("moon.landed-on", actor=None, study=study.pk, crew=[1, 2], is_safe=True, gone=None)
    audit.record("study.opened", actor=None, study=404)
    assert [line.removeprefix("Someone at the command line") for line in sentences()] == [
        ": study opened (study: #404).",
        ": moon landed on (crew: 1, 2; is safe: yes; study: study).",
        " opened “study” with 1 comparison.",
        " created the study “study”.",
        " imported sample 1 of x into the set “set”.",
        " imported tasks into the set “set”.",
    ]


def test_looks_say_how_far_the_study_was_and_the_results_page_counts_the_interim_ones(study):
    def notice(client):
        shown = cast.page(client.get(f"/studies/{study.pk}/results/"))
        return " ".join(shown.select_one("#looks").text.split())

    export(study, "win-rates")
    vote(study)
    assert "There has been 1 look at interim results, counting this one." in notice(viewer())
    vote(study, "second")
    export(study, "judgments")
    export(study, "hours")
    lock_study(study=study)
    final = notice(cast.administrator())
    assert "There were 2 looks at interim results" in final
    assert "taken at 2 different numbers of judgments" in final

    exported = "exported the table “judgments” of “study” while it was open, with 2 judgments."
    assert sentences(kind="interim-results") == [
        f"Someone at the command line {exported}",
        "viewer@example.org looked at the results of “study” while it was open, with 1 judgment.",
    ]
    assert sentences(kind="final-results") == [
        f"{ADMINISTRATOR} looked at the results of “study” while it was locked, with 2 judgments."
    ]
    assert sentences(kind="origins") == [f"Someone at the command line {exported}"]


def test_events_of_the_first_release_are_placed_by_their_time_and_their_assignment(study):
    given = seat(comparisons_of(study, "a")[0], "grader", state="handed-back")
    audit.record("assignment.handed-back", actor=given.grader.person, assignment=given.pk)
    locked_at = lock_study(study=study).locked_at
    for days in (-2, -1, 1):
        when = locked_at + timedelta(days=days)
        AuditEvent.objects.create(
            action="results.viewed", details={"study": study.pk}, created_at=when
        )
    assert [len(sentences(kind=f"{one}-results")) for one in ("interim", "final")] == [2, 1]
    assert sentences(study=study.pk, kind="grading") == [
        "grader@example.org handed back a comparison in “study”."
    ]


def test_a_person_has_the_events_by_and_about_them_and_erasing_takes_their_address_out(study):
    grader, other = vote(study).grader, vote(study, "other").grader
    audit.record("person.set-password", actor=grader.person)
    for one in (grader, other):
        audit.record("grader.excluded", actor=None, study=study.pk, grader=one.pk, judgments=1)
    erase(person=grader.person, actor=cast.administrator().person)
    name = f"{grader.pseudonym} (erased)"
    assert sentences(person=grader.person_id) == [
        f"{ADMINISTRATOR} erased {name}.",
        f"Someone at the command line excluded {name} from “study”, with 1 judgment.",
        f"{name} set their password.",
    ]
    assert b"grader@" not in cast.body(cast.administrator().get("/audit/log.csv"))


def test_pages_keep_the_filters_and_the_download_has_them_all(study, capsys):
    for _ in range(60):
        audit.record("study.paused", actor=None, study=study.pk)
    client = cast.administrator()
    first = cast.page(client.get("/audit/", {"study": study.pk}))
    second = cast.page(client.get("/audit/" + first.find("a", string="Older")["href"]))
    assert [len(one.select(".sentence")) for one in (first, second)] == [50, 12]
    rows = cast.rows_of(cast.body(client.get(second.select_one(".heading a")["href"])).decode())
    assert [row["action"] for row in rows[:2]] == ["audit.exported", "study.paused"]
    assert {row["study"] for row in rows} == {"study"}

    call_command("export", "study", "audit")
    written = capsys.readouterr()
    assert cast.rows_of(written.out)[1:] == rows
    assert "provisional" not in written.err


def test_a_bad_filter_is_named_and_shows_nothing():
    client = cast.administrator()
    audit.record("person.set-password", actor=client.person)
    for name, value, cause in [
        ("study", "9" * 30, "no such study"),
        ("person", "\x00", "no such person"),
        ("kind", "looks", "no such kind"),
    ]:
        for url in ("/audit/", "/audit/log.csv"):
            shown = cast.words(client.get(url, {name: value}, follow=True))
            assert cause in shown
            assert "set their password" not in shown
    assert len(sentences(page="9" * 30)) == 1


def test_every_action_that_the_code_records_has_a_wording():
    root = Path(accounts.__file__).parent.parent
    recorded = {f"file.{one}" for one in deciding.Choice}
    recorded |= {f"blinding.{one}" for one in choices.Choice}
    for package in ("accounts", "config", "grading", "tasks"):
        sources = (path.read_text() for path in (root / package).rglob("*.py"))
        for source in (one for one in sources if "audit.record" in one):
            recorded |= {
                node.args[0].value
                for node in ast.walk(ast.parse(source))
                if isinstance(node, ast.Call)
                and ast.unparse(node.func).startswith("audit.record")
                and isinstance(node.args[0], ast.Constant)
            }
    assert "study.locked" in recorded
    assert recorded - WORDINGS.keys() == set()


def test_a_look_at_the_automated_judges_is_no_new_stage():
    looks = [{"judgments": 3355}, {"judgments": 2400, "automated": True}]
    assert (stages_of(looks), stages_of([*looks, {"judgments": 3356}])) == (1, 2)

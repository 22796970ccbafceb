import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from accounts.models import AuditEvent
from blindgrade.documents import DocumentError
from config.management.blinding_report import removed_csv
from grading.models import Study
from grading.studies.blinding.report import report_of
from grading.studies.contents import contents_of
from grading.studies.opening import lock_study, open_study, prepare_study
from tasks.jobs.attempts import run_job
from tasks.models import Job
from tests import cast, marked_files
from tests.cast import grade_all, grader, page, task, words

pytestmark = pytest.mark.django_db

TELL = {"Memo.md": "Work by model on it.\n\nAs an AI, I cannot <b>sign</b>."}
PLAIN = {"Memo.md": "Work by model on it."}


def draft_of(tmp_path, *, columns=None, text="", options=None, **files_by_task):
    tasks = [task(name, **(columns or {})) for name in files_by_task]
    work = [
        {"task_id": name, "deliverable_files": files, "deliverable_text": text}
        for name, files in files_by_task.items()
    ]
    return cast.draft_study(tmp_path, tasks, {"model": work}, **(options or {}))


def scanned(draft):
    prepare_study(study=draft)
    cast.run_jobs()
    return draft


def rows(study):
    return {row.task_id: row for row in report_of(contents_of(study)).select(system="model")}


def statuses(study):
    return {name: row.standing.status for name, row in rows(study).items()}


def report(study, **query):
    return cast.administrator().get(f"/studies/{study.pk}/blinding/", query)


def choose(study, choice, *tasks, **fields):
    chosen = [rows(study)[name] for name in tasks]
    fields |= {"choice": choice, "deliverable": [row.id for row in chosen]}
    fields |= {f"findings-{row.id}": row.standing.findings for row in chosen}
    return cast.administrator().post(f"/studies/{study.pk}/blinding/decide/", fields, follow=True)


def graded_tasks(client):
    return sorted(one.comparison.version.task.external_id for one in grade_all(client))


def test_a_draft_shows_each_tell_with_its_place_and_the_words_around_it(tmp_path):
    study = scanned(draft_of(tmp_path, told=TELL, plain=PLAIN))
    shown = report(study)
    assert "1 of 4 deliverables may give its maker away" in words(shown)
    assert "Memo.md Speaks as an AI line 3 As an AI , I cannot <b>sign</b>." in words(shown)
    assert [mark.text for mark in page(shown).select("mark")] == ["As an AI"]
    notice = page(cast.administrator().get(f"/studies/{study.pk}/")).select_one("#blinding-notice")
    assert "1 deliverable may give its maker away" in notice.text


def test_the_report_is_for_administrators_only(tmp_path):
    study = scanned(draft_of(tmp_path, told=TELL))
    client, url = grader(study), f"/studies/{study.pk}/blinding/"
    gets = [client.get(url + end) for end in ("", "notice/", f"{rows(study)['told'].id}/")]
    assert {one.status_code for one in [*gets, client.post(f"{url}decide/")]} == {403}


def test_nothing_is_called_clean_before_it_is_scanned_or_if_it_is_not_read(tmp_path):
    marked_files.marked_png(tmp_path / "a.png", text="ChatGPT", marker="marker")
    study = draft_of(tmp_path, plain=PLAIN, picture={"a.png": tmp_path / "a.png"})
    assert "The scan is not finished" in words(report(study))
    assert "not scanned yet, so it cannot be accepted" in words(choose(study, "accept", "plain"))
    assert statuses(scanned(study)) == {"plain": "none-found", "picture": "partly-read"}
    assert "a.png Not read: a picture" in words(report(study))


@pytest.mark.parametrize("error", [DocumentError("It is odd."), OSError("It is odd.")])
def test_a_failure_to_read_holds_no_file_and_is_retried(tmp_path, monkeypatch, error):
    def fail(*_):
        raise error

    with monkeypatch.context() as patch:
        patch.setattr("tasks.sources.tells.reading.write_passages", fail)
        study = scanned(open_study(study=draft_of(tmp_path, told=TELL)))
    assert statuses(study) == {"told": "unscannable"}
    assert "It is odd." in words(report(study))
    assert graded_tasks(grader(study)) == ["told"]
    choose(study, "accept", "told")
    Job.objects.filter(kind="scan-packet").update(state="queued")
    assert statuses(scanned(study)) == {"told": "flagged"}


@pytest.mark.parametrize(
    ("columns", "doubt"),
    [
        ({"prompt": "As an AI buyer, assess chatgpt."}, "The request uses these words too"),
        ({"reference_files": {"a.txt": "On ChatGPT"}}, "A reference file uses these words too"),
    ],
)
def test_the_tasks_own_words_are_weak_evidence_and_bury_no_real_tell(tmp_path, columns, doubt):
    about = "ChatGPT is a product.\n" * 100
    files = {"about": {"a.md": about}, "told": {"a.md": f"{about}As an AI, I agree."}}
    study = scanned(draft_of(tmp_path, columns=columns, **files))
    assert statuses(study) == {"about": "weak", "told": "flagged"}
    tells = page(report(study)).select(".tells li")
    assert [tell.mark.text for tell in tells] == ["As an AI", "ChatGPT", "ChatGPT", "ChatGPT"]
    assert "and 97 more like it" in tells[-1].text
    assert doubt in tells[-1].text


@pytest.mark.parametrize(("shown", "status"), [(False, "none-found"), (True, "flagged")])
def test_text_counts_only_where_graders_see_it(tmp_path, shown, status):
    options = {"show_closing_text": shown}
    study = scanned(draft_of(tmp_path, text="CONFIDENCE[90]", options=options, a=PLAIN, alone={}))
    assert statuses(study) == {"a": status, "alone": "flagged"}


def test_a_removed_name_is_listed_and_is_a_tell_in_the_work(tmp_path):
    path = tmp_path / "a.pdf"
    marked_files.marked_pdf(path, text="Ask Example Person", marker="Example Person")
    study = scanned(draft_of(tmp_path, signed={"a.pdf": path}))
    shown = page(report(study))
    assert shown.select_one(".tells li").text.split()[:5] == ["Names", "its", "author", "page", "1"]
    assert "Example Person" in shown.select_one(".scrubbed").text
    whole = report_of(contents_of(study))
    listed = cast.rows_of("".join(removed_csv(whole, whole.rows)))
    assert ("a.pdf", "removed", "Example Person") in {
        (row["file"], row["fate"], row["value"]) for row in listed
    }


def test_undecided_tells_hold_nothing_unless_the_study_says_so(tmp_path):
    study = scanned(open_study(study=draft_of(tmp_path, told=TELL)))
    assert graded_tasks(grader(study)) == ["told"]


def test_a_holding_study_gives_out_only_what_is_scanned_and_unflagged_or_accepted(tmp_path):
    draft = draft_of(tmp_path, options={"hold_flagged": True}, told=TELL, plain=PLAIN)
    study = open_study(study=draft)
    for job in Job.objects.filter(kind="prepare-file"):
        run_job(job.pk)
    client = grader(study)
    assert graded_tasks(client) == []
    cast.run_jobs()
    assert graded_tasks(client) == ["plain"]
    assert cast.download(study, "win-rates")[0]["held_comparisons"] == "1"
    choose(study, "accept", "told")
    assert graded_tasks(client) == ["told"]
    choose(study, "undo", "told")
    assert graded_tasks(grader(study, "second")) == ["plain"]
    events = AuditEvent.objects.filter(action__startswith="blinding.").order_by("pk")
    assert [(one.action, one.actor.email) for one in events] == [
        (f"blinding.{action}", "administrator@example.org") for action in ("accept", "undo")
    ]


def test_a_late_exclusion_takes_its_grades_out_of_the_rates_and_loses_none(tmp_path):
    study = scanned(open_study(study=draft_of(tmp_path, told=TELL)))
    grade_all(grader(study))
    holder = grader(study, "holder")
    in_hand = cast.next_pair(holder)
    choose(study, "exclude", "told")
    holder.post(f"{in_hand}hand-back/", {"reason": "recognized"})
    assert graded_tasks(grader(study, "third")) == []

    def counts():
        (row,) = cast.download(study, "win-rates")
        return row["grades"], row["excluded_comparisons"], row["excluded_grades"]

    assert counts() == ("0", "1", "1")
    assert [row["excluded"] for row in cast.download(study, "judgments")] == ["true"]
    choose(study, "undo", "told")
    assert counts() == ("1", "0", "0")
    assert graded_tasks(grader(study, "third")) == ["told"]
    assert "is locked" in words(choose(lock_study(study=study), "exclude", "told"))


def test_accepting_all_covers_only_the_list_that_was_seen(tmp_path):
    study = scanned(draft_of(tmp_path, a=TELL, b=TELL, c=PLAIN))
    seen = page(report(study)).select_one("[name=all]")["value"]
    choose(study, "exclude", "a")
    assert "The list has changed" in words(choose(study, "accept", all=seen))
    choose(study, "undo", "a")
    assert "Accepted 2 deliverables" in words(choose(study, "accept", all=seen))
    assert statuses(study) == {"a": "accepted", "b": "accepted", "c": "none-found"}
    cast.administrator().post(f"/studies/{study.pk}/discard/")
    assert not Study.objects.exists()


def test_a_flagged_file_can_be_seen_as_a_grader_would(tmp_path):
    study = scanned(draft_of(tmp_path, told=TELL))
    for link in page(report(study)).select(".scanned a"):
        shown = words(cast.administrator().get(link["href"], follow=True))
        assert ("A-1.md" in shown, "As an AI" in shown, "Memo.md" in shown) == (True, True, False)


def test_the_report_is_paged_and_its_queries_do_not_grow(tmp_path, monkeypatch):
    monkeypatch.setattr("grading.studies.views.blinding.ROWS_A_PAGE", 3)
    study = scanned(draft_of(tmp_path, **{f"task{number}": TELL for number in range(4)}))

    def look(number):
        with CaptureQueriesContext(connection) as queries:
            return len(page(report(study, page=number)).select(".scanned")), len(queries)

    look(1), look(2)  # the first look at each is audited
    (first, first_queries), (second, second_queries) = look(1), look(2)
    assert (first, second, first_queries) == (3, 1, second_queries)

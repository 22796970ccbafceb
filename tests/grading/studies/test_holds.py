import io
import zipfile

import pytest

from accounts.models import AuditEvent
from blindgrade.documents import DocumentError, preview_file
from grading.studies.contents import contents_of
from grading.studies.drafting import Options, create_study
from grading.studies.holds import held_files
from grading.studies.opening import lock_study, open_study, prepare_study
from tasks import storage
from tasks.models import Job
from tests import cast
from tests.cast import body, grade_all, grader, next_pair, task, words, work_by

pytestmark = pytest.mark.django_db

BROKEN = {"Secret name.docx": b"PK\x03\x04 cut short"}
DRAWING = b"AC1032\0\0\0\0\0\1the author\0"


def submissions(files):
    return {"model": [{"task_id": "bad", "deliverable_files": files}, *work_by("model", "good")]}


def study_with(tmp_path, files=BROKEN, **options):
    return cast.running_study(tmp_path, [task("bad"), task("good")], submissions(files), **options)


def choose(study, choice):
    (file,) = held_files(contents_of(study))
    url = f"/studies/{study.pk}/held/{file.id}/"
    return cast.administrator().post(url, {"choice": choice}, follow=True)


def graded_tasks(client):
    return sorted(one.comparison.version.task.external_id for one in grade_all(client))


def counts(study):
    (row,) = cast.download(study, "win-rates")
    return row["comparisons"], row["held_comparisons"], row["excluded_comparisons"]


def test_a_broken_file_holds_its_own_comparison_and_is_shown_with_its_cause(tmp_path):
    study = study_with(tmp_path)
    (file,) = held_files(contents_of(study))
    shown = words(cast.administrator().get(f"/studies/{study.pk}/"))
    assert f"Secret name.docx holds 1 comparison {file.cause} By model, for task bad" in shown
    assert graded_tasks(grader(study)) == ["good"]
    assert counts(study) == ("2", "1", "0")


def test_a_file_passed_on_as_unopenable_is_graded_and_none_of_it_is_served(tmp_path):
    study = study_with(tmp_path)
    client = grader(study)
    grade_all(client)
    choose(study, "cannot-open")
    url = next_pair(client)
    side = {"A": "B", "B": "A"}[cast.side_of("expert", client, url)]
    assert f"{side}-1 cannot be opened" in words(client.get(url))
    assert client.get(f"{url}{side}/1/download/").status_code == 404
    assert counts(study) == ("2", "0", "0")


def test_an_exclusion_is_counted_beside_the_rates_and_can_be_undone(tmp_path):
    study = study_with(tmp_path)
    choose(study, "exclude")
    assert counts(study) == ("2", "0", "1")
    assert study.seats.filter(is_withdrawn=True).count() == 3
    choose(study, "include")
    choose(study, "cannot-open")
    assert graded_tasks(grader(study)) == ["bad", "good"]


def test_an_exclusion_made_in_the_draft_holds_after_opening(tmp_path):
    draft = cast.draft_study(tmp_path, [task("bad"), task("good")], submissions(BROKEN))
    prepare_study(study=draft)
    cast.run_jobs()
    choose(draft, "exclude")
    study = open_study(study=draft)
    client = grader(study)
    assert graded_tasks(client) == ["good"]
    assert "Nothing is left to grade" in words(client.get("/grade/"))
    assert counts(study) == ("2", "0", "1")


@pytest.fixture
def outage(tmp_path, settings):
    """A study whose file was out of reach when it was prepared, and is back now."""
    text = f"Only here: {tmp_path}"
    draft = cast.draft_study(tmp_path, [task("bad"), task("good")], submissions({"a.txt": text}))
    study = open_study(study=draft)
    (tmp_path / "copy").write_text(text)
    stored = settings.BLINDGRADE_HOME / "files" / storage.store_file(tmp_path / "copy").storage_name
    stored.unlink()
    cast.run_jobs()
    assert Job.objects.get(state="failed").attempts == 3
    stored.write_text(text)
    return study


def second_study(study, **options):
    draft = create_study(name="second", task_set=study.task_set, options=Options(**options))
    prepare_study(study=draft)
    cast.run_jobs()
    return open_study(study=draft)


@pytest.mark.parametrize("retry", [lambda s: choose(s, "retry"), lambda s: prepare_study(study=s)])
def test_a_retry_frees_the_comparison_once_the_cause_is_gone(outage, retry):
    retry(outage)
    cast.run_jobs()
    assert graded_tasks(grader(outage)) == ["bad", "good"]


def test_a_file_stays_unopenable_in_its_study_though_another_gets_it_prepared(outage):
    choose(outage, "cannot-open")
    second = second_study(outage)

    def seen(study, name):
        client = grader(study, name)
        return " ".join(words(client.get(f"/grade/{one.token}/")) for one in grade_all(client))

    assert "cannot be opened" in seen(outage, "first")
    assert "Only here" in seen(second, "second")
    unopenable = [
        cast.download(one, "win-rates")[0]["unopenable_comparisons"] for one in (outage, second)
    ]
    assert unopenable == ["1", "0"]


def test_a_locked_studys_counts_stay_when_its_file_is_prepared_for_another(outage):
    before = cast.download(lock_study(study=outage), "win-rates")
    assert counts(second_study(outage)) == ("2", "0", "0")
    assert cast.download(outage, "win-rates") == before
    assert before[0]["held_comparisons"] == "1"


def test_letting_a_file_out_unscrubbed_holds_for_that_study_only(tmp_path):
    study = study_with(tmp_path, {"part.dwg": DRAWING})
    choose(study, "download-only")
    second = second_study(study, allow_downloads=False)
    assert "downloads switched off" in words(choose(second, "download-only"))
    assert graded_tasks(grader(second)) == ["good"]


def test_a_drafts_exclusion_outlasts_a_new_pipeline(tmp_path, monkeypatch):
    draft = cast.draft_study(tmp_path, [task("bad"), task("good")], submissions(BROKEN))
    prepare_study(study=draft)
    cast.run_jobs()
    choose(draft, "exclude")
    monkeypatch.setattr("tasks.packets.assembly.PIPELINE_VERSION", 1000)
    assert counts(open_study(study=draft)) == ("2", "0", "1")


def test_a_held_file_is_named_rightly_though_packets_sort_their_files(tmp_path):
    study = study_with(tmp_path, {"Notes.txt": "Fine", **BROKEN})
    assert [file.name for file in held_files(contents_of(study))] == list(BROKEN)


def test_a_type_with_no_scrubber_is_served_only_by_an_audited_choice(tmp_path):
    study = study_with(tmp_path, {"Secret name.dwg": DRAWING})
    client = grader(study)
    assert graded_tasks(client) == ["good"]
    choose(study, "download-only")
    url = next_pair(client)
    side = {"A": "B", "B": "A"}[cast.side_of("expert", client, url)]
    response = client.get(f"{url}{side}/1/download/")
    assert response["Content-Disposition"] == f'attachment; filename="{side}-1.dwg"'
    assert body(response) == DRAWING
    event = AuditEvent.objects.get(action="file.download-only")
    assert event.actor.email == "administrator@example.org"
    assert event.details["lacks_scrubber"]


def test_files_with_one_cause_are_decided_together_and_stay_listed(tmp_path):
    study = study_with(tmp_path, {"a.dwg": DRAWING, "b.dwg": DRAWING + b"\n", "copy.dwg": DRAWING})
    shown = words(choose(study, "download-only"))
    assert "a.dwg, b.dwg, copy.dwg , as an unscrubbed download By model" in shown
    assert graded_tasks(grader(study)) == ["bad", "good"]


def test_a_file_that_failed_scrubbing_can_never_be_downloaded(tmp_path):
    study = study_with(tmp_path)
    assert "could not be scrubbed, so graders may not" in words(choose(study, "download-only"))
    assert graded_tasks(grader(study)) == ["good"]


def test_a_reference_file_needs_no_scrubber_but_that_frees_no_copy_in_a_deliverable(tmp_path):
    tasks = [task(name, reference_files={"Part.dwg": DRAWING}) for name in ("bad", "good")]
    study = cast.running_study(tmp_path, tasks, submissions({"Part.dwg": DRAWING}))
    client = grader(study)
    assert body(client.get(f"{next_pair(client)}reference/1/download/")) == DRAWING
    assert graded_tasks(client) == ["good"]


def test_a_broken_reference_file_holds_every_comparison_of_its_task(tmp_path):
    tasks = [task("bad", reference_files=BROKEN), task("good")]
    both = {system: work_by(system, "bad", "good") for system in ("one", "two")}
    study = cast.running_study(tmp_path, tasks, both)
    (file,) = held_files(contents_of(study))
    assert (file.system, file.comparisons) == ("", 2)
    assert graded_tasks(grader(study)) == ["good", "good"]


def test_a_locked_study_takes_no_decisions(tmp_path):
    study = lock_study(study=study_with(tmp_path))
    assert "is locked, so its comparisons cannot change" in words(choose(study, "exclude"))


def archive(**members):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as opened:
        for name, content in members.items():
            opened.writestr(name.replace("_", "."), content)
    return packed.getvalue()


MIXED = {"Plans.zip": archive(notes_txt="Read me first", floor_dwg=DRAWING)}


def own_side(client):
    url = next_pair(client)
    return url + {"A": "B", "B": "A"}[cast.side_of("expert", client, url)]


@pytest.mark.parametrize(
    ("choice", "status"), [("preview-and-download", 200), ("no-download", 404)]
)
def test_an_archive_with_unscrubbed_members_is_held_and_keeps_its_preview(tmp_path, choice, status):
    study = study_with(tmp_path, MIXED)
    client = grader(study)
    assert graded_tasks(client) == ["good"]
    assert "may name their maker: floor.dwg." in held_files(contents_of(study))[0].cause
    assert "Plans.zip , as a preview" in words(choose(study, choice))
    side = own_side(client)
    shown = cast.page(client.get(f"{side}/1/"))
    member = next(link for link in shown.select("a") if "notes.txt" in link.text)
    assert "Read me first" in words(client.get(member["href"]))
    assert client.get(f"{side}/1/download/").status_code == status
    parts = [client.get(f"{side}/1/parts/{index}/") for index in range(10)]
    assert not any(b"the author" in body(part) for part in parts)
    assert AuditEvent.objects.get(action=f"file.{choice}").details["lacks_scrubber"]
    assert cast.download(study, "win-rates")[0]["unopenable_comparisons"] == "0"


def test_an_archive_is_not_held_as_a_reference_or_when_every_member_is_scrubbed(tmp_path):
    tasks = [task("bad", reference_files=MIXED), task("good")]
    study = cast.running_study(tmp_path, tasks, submissions({"a.zip": archive(a_txt="Fine")}))
    assert graded_tasks(grader(study)) == ["bad", "good"]


def test_a_type_with_no_scrubber_can_be_shown_without_its_download(tmp_path):
    study = study_with(tmp_path, {"Plan.dwg": DRAWING})
    client = grader(study)
    grade_all(client)
    assert "has no preview to pass on" in words(choose(study, "preview-and-download"))
    choose(study, "no-download")
    side = own_side(client)
    assert "cannot be shown here" in words(client.get(f"{side}/1/"))
    assert client.get(f"{side}/1/download/").status_code == 404
    assert cast.download(study, "win-rates")[0]["unopenable_comparisons"] == "1"


def buttons(study):
    shown = cast.page(cast.administrator().get(f"/studies/{study.pk}/"))
    return [button["value"] for button in shown.select(".held button")]


def test_a_file_that_holds_unscrubbed_files_can_be_retried_for_its_preview(tmp_path, monkeypatch):
    def fail(scrubbed, folder):
        if not scrubbed.record.unscrubbed:
            return preview_file(scrubbed, folder)
        raise DocumentError("LibreOffice did not start.")

    with monkeypatch.context() as patch:
        patch.setattr("tasks.packets.preparing.preview_file", fail)
        study = study_with(tmp_path, MIXED)
    assert buttons(study) == ["retry", "exclude", "cannot-open", "no-download", "download-only"]
    for _ in range(2):  # the second time with a preview, in which a member's may have failed
        choose(study, "retry")
        cast.run_jobs()
        assert {"retry", "preview-and-download"} <= set(buttons(study))


def test_a_type_with_no_scrubber_is_offered_no_retry(tmp_path):
    offered = buttons(study_with(tmp_path, {"Plan.dwg": DRAWING}))
    assert offered == ["exclude", "cannot-open", "no-download", "download-only"]

import re
from pathlib import Path

import pytest
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.db import connection

from blindgrade.errors import Refusal
from config.operations.backups.backing_up import back_up
from config.operations.verifying import faults
from grading.models import Assignment, Guess, Judgment, PracticeAttempt
from grading.studies.adding import add_system
from grading.studies.autograding.controls import give_up
from grading.studies.controls.excluding import exclude_grader, include_grader
from grading.studies.controls.releasing import release_seat
from grading.studies.exclusions import set_excluded
from grading.studies.practice.offering import set_offered
from grading.studies.roster.leaving import erase
from grading.workspace.corrections import correct_judgment, start_correction
from grading.workspace.drafts import Draft
from grading.workspace.leases import claim_next, hand_back
from grading.workspace.practice.attempts import finish, next_practice_url
from tasks.models import Conflict, Job, PacketFile, ReferenceFile
from tasks.sources.models import TakeFile
from tests import cast, judging, reviewing
from tests.config.api.conftest import shared_world, world  # noqa: F401
from tests.config.api.world import rolled_back
from tests.model_server import ModelServer, error

pytestmark = pytest.mark.usefixtures("world")

# A change by hand, and words of the fault that it is found as.
EDITS = {
    "grading_seat SET state = 'taken' WHERE state = 'free'": "but nobody has it in hand",
    "grading_seat SET state = 'filled' WHERE state = 'taken'": "but nobody has submitted it",
    "grading_seat SET state = 'free'": "is marked as free, but is in hand or submitted",
    "grading_seat SET study_id = study_id + 1": "is for another study's comparison",
    "grading_seat SET display_order = '[0, 0]'": "does not show each of its deliverables once",
    "grading_seat SET comparison_id = {comparison}, number = 9 + id % 999": "has no seat",
    "grading_assignment SET comparison_id = {vote} WHERE state = 'active'": "than its seat",
    "grading_seat SET occupation_id = NULL": "has another occupation than its task",
    "tasks_taskversion SET occupation_id = NULL": "has another occupation than its task",
    "grading_assignment SET task_identity = ''": "repeats and conflicts can be missed",
    "grading_assignment SET state = 'submitted'": "was submitted, but has no judgment",
    "grading_assignment SET state = 'lapsed'": "an assignment that is not submitted",
    "grading_judgment SET comparison_id = {vote}": "another comparison or grader than its",
    "grading_judgment SET comparison_id = {vote} WHERE assignment_id IS NULL": "or judge.",
    "grading_judgment SET supersedes_id = {judgment} WHERE comparison_id = {vote}": "corrects a",
    "grading_judgment SET vote_import_id = NULL": "came from no assignment, import or",
    "grading_judgment SET ranks = '[1]'": "does not give a rank to each of its 2",
    "grading_judgment SET ranks = '[1, 3]'": "does not give a rank",
    "grading_judgment SET ranks = '[2, 2]'": "does not give a rank",
    "grading_judgment SET ranks = '\"A\"'": "does not give a rank",
    "grading_judgment SET display_order = '{swapped}' WHERE id = {judgment}": "order in which",
    "grading_judgment SET severities = '[\"bad\"]'": "has answers or rubric marks that do not fit",
    "grading_judgment SET rubric_marks = '[[], 3]'": "has answers or rubric marks that do not fit",
    "grading_candidate SET position = 2 WHERE position = 1": "lacks a deliverable",
    "grading_candidate SET packet_id = NULL": "does not have its own deliverable's packet",
    "grading_comparison SET version_id = {version}": "is work for another task than its",
    "grading_comparison SET version_id = {version} WHERE id = {vote}": "task from another set",
    "grading_comparison SET references_id = {references}": "has another task's reference files",
    "studies_studysystem SET system_id = {system} WHERE is_baseline": "none of the study's systems",
    "sources_origin SET version_id = {version}, sample = id + 9": "names another task than its",
    "sources_run SET system_id = (SELECT min(id) FROM sources_system)": "system than its batch",
    "tasks_packetfile SET source_position = 7": "was not prepared from the file",
    "tasks_rendition SET preparation_id = NULL": "has ended with no file for graders",
    "inference_call SET batch_id = (SELECT max(id) FROM inference_batch)": "to another batch",
    "grading_candidate SET comparison_id = {vote}, position = 9 + id % 999 "
    "WHERE comparison_id = {comparison}": "has no deliverables",
}


def test_whole_data_has_no_faults(capsys):
    call_command("verify")
    printed = capsys.readouterr()
    assert (printed.out, "No faults in" in printed.err) == ("", True)


@pytest.fixture
def no_earlier_jobs(world):  # noqa: F811
    """The world's connection test is for a server that has stopped."""
    Job.objects.filter(state="queued").update(state="paused")


@pytest.mark.usefixtures("no_earlier_jobs")
def test_what_people_do_in_a_study_leaves_no_fault(world):  # noqa: F811
    study, person = world.study, world.grader.person
    corrected, guessed = Assignment.objects.filter(state="submitted").order_by("pk")[:2]
    start_correction(assignment=corrected)
    correct_judgment(assignment=corrected, draft=Draft("B", "On reflection.", corrects=1))
    Guess.objects.create(assignment=guessed, answer="one", position=1)
    in_hand = Assignment.objects.get(state="active")
    hand_back(assignment=in_hand, person=in_hand.grader.person, reason="conflict")
    add_system(study=study, system_name="later")
    cast.run_jobs()
    set_offered(pair=study.practice_pairs.get(), offered=True)
    newcomer = cast.grader(study, "newcomer")
    next_practice_url(person=newcomer.person)
    finish(attempt=PracticeAttempt.objects.get(), person=newcomer.person, verdict="A")
    release_seat(assignment=claim_next(person=newcomer.person))
    enrollment = study.enrollments.get(grader__person=person)
    assert exclude_grader(enrollment=enrollment, reason="Too quick.")
    set_excluded(study=study, packet=guessed.comparison.candidates.first().packet, excluded=True)
    assert (Judgment.objects.exclude(supersedes=None).count(), list(faults())) == (1, [])
    include_grader(enrollment=enrollment)
    erase(person=person, actor=None)
    assert list(faults()) == []


@pytest.mark.usefixtures("no_earlier_jobs")
def test_a_judge_that_is_given_up_and_comes_back_leaves_no_fault(world):  # noqa: F811
    with ModelServer(lambda request: error(401)) as server:
        judge = judging.judge_at(server, "revoked")
        judging.judged(world.study, judge)
        assert give_up(study=world.study, configuration_ids=[judge.configuration_id])
        assert list(faults()) == []
        server.script = judging.prefers("new")
        assert {one.outcome for one in judging.judged(world.study, judge)} == {"judged"}
    assert list(faults()) == []


def test_each_broken_rule_is_found(world):  # noqa: F811
    judgment = Judgment.objects.get(pk=world.ids["judgment"])
    ids = world.ids | {
        "comparison": judgment.comparison_id,
        "version": judgment.comparison.version_id,
        "references": judgment.comparison.references_id,
        "swapped": judgment.display_order[::-1],
        "vote": world.votes.comparisons.earliest("pk").pk,
    }
    for edit, words in EDITS.items():
        with rolled_back(), connection.cursor() as cursor:
            cursor.execute(f"UPDATE {edit.format(**ids)}")
            assert any(words in fault for fault in faults()), edit


def test_a_guess_at_a_deliverable_that_is_not_there_is_found(world):  # noqa: F811
    guess = Guess.objects.create(assignment_id=world.ids["assignment"], answer="one", position=2)
    (fault,) = faults()
    assert fault.startswith(f"Guess {guess.pk} of the study “open” names a deliverable that its")


def test_an_author_or_reviewer_who_could_grade_their_task_is_found():
    team = reviewing.Team("Checked")
    draft = team.approved()
    Conflict.objects.filter(person__in=[team.author, team.expert], task=draft.task).delete()
    author, *sightings = faults()
    assert author.startswith(f"Draft {draft.pk} is of an approved task, but its author has no")
    assert ["the person who saw it has no conflict" in one for one in sightings] == [True, True]


def test_a_lost_grade_is_named_with_its_study_and_the_command_fails(world, capsys):  # noqa: F811
    judgment = Judgment.objects.get(pk=world.ids["judgment"])
    with connection.cursor() as cursor:
        cursor.execute("DELETE FROM grading_judgment WHERE id = %s", [judgment.pk])
    with pytest.raises(Refusal, match=r"Found 1 fault\."):
        call_command("verify")
    assert capsys.readouterr().out == (
        f"Assignment {judgment.assignment_id} of the study “open” was submitted, but has no "
        "judgment. A grade is missing from the results.\n"
    )


@pytest.mark.skipif(connection.vendor != "sqlite", reason="PostgreSQL always checks its keys")
def test_a_row_that_points_at_nothing_is_found():
    with rolled_back(), connection.cursor() as cursor:
        cursor.execute("DELETE FROM sources_origin")
        found = " ".join(faults())
    assert "has no record of who made it" in found
    with rolled_back(), connection.cursor() as cursor:
        cursor.execute("DELETE FROM accounts_occupation")
        found = " ".join(faults())
    assert "of tasks_taskversion refers to a row of accounts_occupation" in found


@pytest.mark.skipif(connection.vendor != "sqlite", reason="it damages a SQLite file")
def test_an_index_that_lacks_rows_is_found_and_makes_no_backup_that_would_be_refused(tmp_path):
    index = "CREATE INDEX spoilt ON grading_judgment (id)"
    with rolled_back(), connection.cursor() as cursor:
        cursor.execute(f"{index} WHERE id < 0")
        cursor.execute("PRAGMA writable_schema = ON")
        cursor.execute("UPDATE sqlite_master SET sql = %s WHERE name = 'spoilt'", [index])
        cursor.execute("PRAGMA writable_schema = RESET")
        assert re.search(r"^The database file is damaged \(.*index spoilt", " ".join(faults()))
        with pytest.raises(Refusal, match="grading_judgment counts 0 rows, and gives"):
            back_up(path=tmp_path / "new.tar")
        cursor.execute("REINDEX")
        assert back_up(path=tmp_path / "new.tar").rows_in("grading_judgment")


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (Path.unlink, "is missing"),
        (lambda path: path.write_bytes(b"A brief"), "has 7 bytes in place of 8"),
        (lambda path: path.write_bytes(b"A grief."), "does not match its checksum"),
    ],
)
def test_a_damaged_file_is_named_with_what_it_affects(spoil, words):
    blob = ReferenceFile.objects.get().blob
    assert PacketFile.objects.filter(preparation__rendition__download=blob).exists()
    path = Path(default_storage.path(blob.storage_name))
    content = path.read_bytes()
    try:
        spoil(path)
        assert list(faults()) == [
            f"The stored file {blob.storage_name} {words}. It is a reference file for the task t1 "
            "in “set”. Graders are given it in the study “open”."
        ]
    finally:
        path.write_bytes(content)


def test_a_damaged_file_that_no_study_shows_is_traced_to_its_row():
    made = TakeFile.objects.earliest("pk")
    with rolled_back(), connection.cursor() as cursor:
        cursor.execute("DELETE FROM tasks_deliverablefile WHERE blob_id = %s", [made.blob_id])
        cursor.execute("UPDATE tasks_blob SET size = 1 WHERE sha256 = %s", [made.blob_id])
        assert f"No study shows it. It belongs to take file {made.pk}" in list(faults())[-1]

import json

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from accounts.models import AuditEvent
from blindgrade.errors import Refusal
from grading.models import Grader, Judgment, Study
from grading.studies.contents import contents_of
from grading.studies.lineup import lineup_of, makers_in
from grading.studies.opening import lock_study, open_study
from grading.studies.votes import import_judgments, saving
from tasks.models import TaskSet, TaskVersion
from tasks.sources.models import System
from tests import cast
from tests.real_data import DATA

pytestmark = pytest.mark.django_db

WON, LOST, TIED = "1,new,old,model_a,ana", "1,old,new,model_a,ben", "2,old,new,tie (bothbad),ana"
WITH_SAMPLE = "task_id,model_a,model_b,winner,grader,sample"


def votes_in(study, *, automated=False):
    """Each as a row of a file, rebuilt from the judgments."""
    makers, names = makers_in(study), dict(System.objects.values_list("pk", "name"))
    rows = []
    for one in Judgment.standing(automated=automated).filter(comparison__study=study):
        sides = [names[makers[one.comparison_id][at].system_id] for at in one.display_order]
        left, right = (one.ranks[at] for at in one.display_order)
        tie = f"tie ({one.tie_kind})" if one.tie_kind else "tie"
        winner = tie if left == right else "model_a" if left < right else "model_b"
        task_id = one.comparison.version.task.external_id
        rows.append(",".join([task_id, *sides, winner, one.grader.pseudonym]))
    return sorted(rows)


def test_every_row_becomes_a_judgment_with_its_sides_as_shown(bring):
    rows = [WON, WON, LOST, TIED, "2,third,new,model_b,ben"]
    report = bring(*rows)

    study = report.study
    assert (study.is_imported, study.state, lineup_of(study).baseline.name) == (True, "open", "old")
    assert (votes_in(study), study.comparisons.count()) == (sorted(rows), 3)
    assert not Judgment.objects.exclude(assignment=None).exists()
    assert report.lines == (
        "Added 5 human votes by 2 graders, on 2 tasks and 3 systems, to the new study “arena”.",
    )
    assert report.warnings == (
        "With no vote against the baseline, there is no win rate for “third”.",
    )
    details = {"study": study.pk, "file": "votes.csv", "judgments": 5, "automated": False}
    assert AuditEvent.objects.get(action="judgments.imported").details == details


def test_samples_critiques_and_labels_are_kept(bring):
    header = f"{WITH_SAMPLE},critique,occupation,category"
    critique = "Tab\there, \\N and\n100%s"
    rows = [f'{WON},2,"{critique}",Lawyers,Law', f"{WON},1,NA,,", f"{TIED},1,,lawyers,LAW"]
    study = bring(*rows, header=header).study

    assert [sides[0].sample for _, sides in sorted(makers_in(study).items())] == [2, 1, 1]
    assert [one.critique for one in Judgment.objects.order_by("pk")] == [critique, "", ""]
    assert set(TaskVersion.objects.values_list("sector", "occupation__title")) == {
        ("Law", "Lawyers")
    }
    (warning,) = bring(f"{LOST},1,,,Health", header=header).warnings
    assert warning.startswith("A task keeps the sector that it first came with")


def test_the_same_file_adds_nothing_the_second_time(bring):
    study = bring(WON, WON, TIED).study
    for again in (
        bring(TIED, WON, WON, study_name="ARENA", baseline_name=""),
        bring(TIED, WON, WON, keep_repeats=True),
        bring("1.0,NEW,old,a,Ana", "1.0,NEW,old,a,Ana", "2.0,old,NEW,tie,Ana"),
    ):
        assert again.lines == ("Skipped 3 votes that are already in the study.", "Nothing changed.")
    assert (votes_in(study), study.vote_imports.count()) == ([WON, WON, TIED], 1)


def test_a_file_that_has_grown_adds_its_new_rows_and_repeats(bring):
    bring(WON, TIED)
    report = bring(WON, TIED, WON, LOST)
    assert votes_in(report.study) == [WON, WON, LOST, TIED]
    assert report.warnings[0].startswith("The skipped votes (row 2 and row 3) match earlier ones")


def test_skipped_votes_can_be_added_afterwards_and_only_once(bring):
    study = bring(WON).study
    assert [bring(WON, LOST, keep_repeats=keep).added for keep in (False, True, True)] == [1, 1, 0]
    assert votes_in(study) == [WON, WON, LOST]


def test_a_changed_verdict_counts_beside_the_first_with_a_warning(bring):
    bring(WON)
    report = bring("1,new,old,tie,ana")
    assert votes_in(report.study) == [WON, "1,new,old,tie,ana"]
    assert report.warnings[0].startswith("In row 2, the grader gave another verdict")


def test_later_files_bring_new_systems_and_keep_known_spellings(bring):
    bring("007,old,new,tie,ana")
    report = bring("7,OLD,newer,tie,gpt-4o")
    assert [system.name for system in lineup_of(report.study).systems] == ["new", "newer"]
    clues = ("“OLD” as “old”", "misspelled: “newer”", "“7” beside “007”", "like a model’s")
    assert all(clue in warning for clue, warning in zip(clues, report.warnings, strict=True))


def test_a_grader_named_by_address_gets_a_warning(bring):
    (warning,) = bring("1,new,old,tie,ana@example.org", dry_run=True).warnings
    assert "as the file names them: “ana@example.org”" in warning


def test_automated_votes_are_never_pooled_with_peoples(bring):
    study = bring(WON).study
    bring("3,old,new,model_a,judge", automated=True)

    assert (votes_in(study), votes_in(study, automated=True)) == (
        [WON],
        ["3,old,new,model_a,judge"],
    )
    for automated, task_id in ((False, "1"), (True, "3")):
        (entry,) = contents_of(study, automated=automated).entries
        assert entry.version.task.external_id == task_id
    with pytest.raises(Refusal, match="Row 2, column grader: “ana” is a person in this study"):
        bring(WON, automated=True)
    with pytest.raises(Refusal, match="“judge” is an automated judge in this study"):
        bring("3,old,new,model_a,judge")


def test_voters_of_different_studies_are_different_graders(bring):
    assert (bring(WON).added, bring(WON, study_name="other").added) == (1, 1)
    assert Grader.objects.filter(name="ana").count() == 2


def test_the_baseline_must_be_in_the_first_file_and_then_stays(bring):
    for name, cause in (("", "Name the baseline"), ("older", "No vote is on the baseline “older”")):
        with pytest.raises(Refusal, match=f"{cause}. The file’s systems are “new” and “old”"):
            bring(WON, baseline_name=name)
    bring(WON, baseline_name=" OLD")
    with pytest.raises(Refusal, match="The baseline of “arena” is “old”, not “new”"):
        bring(LOST, baseline_name="new")
    assert bring("1,new,third,tie,ana").added == 1


def test_a_dry_run_or_a_failure_stores_nothing(bring, monkeypatch):
    report = bring(WON, dry_run=True)
    assert (report.study, report.added) == (None, 1)
    assert report.lines[0].startswith("Would add 1 human vote")
    monkeypatch.setattr(saving, "_judgment_rows", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        bring(WON)
    assert not any(model.objects.exists() for model in (Study, TaskSet, System, Grader, AuditEvent))


def test_a_locked_study_takes_only_automated_votes_and_its_results_stay(bring):
    study = lock_study(study=bring(WON, LOST, TIED).study)
    tables = ("win-rates", "head-to-head", "judgments", "rankings")
    before = [cast.download(study, table) for table in tables]

    with pytest.raises(Refusal, match="is locked, so it takes only automated votes"):
        bring("3,old,new,tie,ana")
    with pytest.raises(Refusal, match="its systems are fixed, and it lacks “third”"):
        bring("1,old,third,tie,judge", automated=True)
    assert bring("1,old,new,tie,judge", "3,old,new,tie,judge", automated=True).added == 2
    assert [cast.download(study, table) for table in tables] == before
    assert [len(rows) for rows in before] == [1, 1, 3, 6]


def test_a_blinded_study_takes_only_automated_votes_on_its_own_comparisons(bring, tmp_path):
    work = {"new": cast.work_by("new", "1", "2"), "other": cast.work_by("other", "1")}
    study = cast.draft_study(tmp_path, [cast.task("1"), cast.task("2")], work, name="arena")
    judged = {"baseline_name": "expert", "automated": True}
    good = ["1,expert,new,model_a,judge", "1,new,expert,model_a,judge"]
    with pytest.raises(Refusal, match="no comparisons to vote on until it opens"):
        bring(*good, **judged)
    study = open_study(study=study)
    with pytest.raises(Refusal, match="is blinded here, so people’s votes from elsewhere cannot"):
        bring(*good, baseline_name="expert")
    bad = ["3,expert,new,a,j,", "1,old,new,a,j,", "1,new,other,a,j,", "1,expert,new,a,j,2"]
    with pytest.raises(Refusal) as refusal:
        bring(*bad, header=WITH_SAMPLE, **judged)
    assert str(refusal.value).splitlines()[:-1] == [
        "Row 2, column task_id: The study has no task “3”.",
        "Row 3, column model_a: The study has no system “old”.",
        "Row 4, column model_b: The study does not compare these two systems on this task.",
        "Row 5, column sample: The study has no sample 2 of this pair.",
    ]

    assert [bring(*good, **judged).added for _ in range(2)] == [2, 0]
    assert (votes_in(study, automated=True), votes_in(study)) == (good, [])
    assert (study.comparisons.count(), study.enrollments.count()) == (3, 0)


def test_the_queries_do_not_grow_with_the_votes(bring):
    def queries(name, size):
        with CaptureQueriesContext(connection) as captured:
            bring(*(f"{n},old,new,tie,voter {n}" for n in range(size)), study_name=name)
        return sum(not one["sql"].startswith("ANALYZE") for one in captured)

    queries("makes the systems", 1)
    assert queries("small", 2) == queries("large", 1500)


@pytest.mark.real_data
def test_mt_bench_gives_the_expected_win_rates():
    folder = DATA / "mt-bench"
    for name, automated in (("human", False), ("gpt4_pair", True)):
        study = import_judgments(
            path=folder / f"{name}.jsonl",
            study_name="mt-bench",
            baseline_name="gpt-3.5-turbo",
            automated=automated,
        ).study

    judges = Judgment.standing(automated=True)
    assert (Judgment.standing().count(), judges.count()) == (3355, 2400)
    assert judges.filter(tie_kind="inconsistent").count() == 380
    expected = json.loads((folder / "expected.json").read_text())["win_rates"]["value"]
    rows = {row["system"]: row for row in cast.download(study, "win-rates")}
    assert rows.keys() == expected.keys()
    for system, own in expected.items():
        assert all(
            int(rows[system][key]) == own[key] for key in ("grades", "wins", "ties", "tasks")
        )
        assert float(rows[system]["win_rate"]) == pytest.approx(own["win"]["task_mean"], abs=1e-6)

"""Import one system's deliverables for the tasks of a set."""

from dataclasses import dataclass
from pathlib import Path

from accounts import audit
from accounts.models import Person
from blindgrade.errors import Refusal
from blindgrade.tables.problems import Problems, counted, quoted, some_of
from tasks.models import TaskSet, TaskVersion
from tasks.sources.importing import saving, stored
from tasks.sources.importing.columns import (
    RUBRIC_COLUMNS,
    SUBMISSION_COLUMNS,
    WORK_COLUMNS,
    misnamed_columns,
)
from tasks.sources.importing.copies import copy_warnings
from tasks.sources.importing.drafts import Blobs, DeliverableDraft
from tasks.sources.importing.finding import open_source
from tasks.sources.importing.intake import Intake, Progress
from tasks.sources.importing.report import ImportReport, closing, done, is_or_are
from tasks.sources.importing.rows import note_repeated_ids, placeholder_warnings, row_readers
from tasks.sources.importing.source import Source
from tasks.sources.models import EXPERT, System

MOST_SAMPLES = 10_000


@dataclass(frozen=True)
class _Submission:
    deliverables: list[DeliverableDraft]
    outside_set: list[str]
    not_run: list[str]
    without_row: int
    warnings: list[str]


@dataclass(frozen=True)
class _Plan:
    system_name: str
    sample: int
    versions: dict[str, TaskVersion]
    changes: stored.DeliverableChanges


def import_deliverables(
    *,
    path: Path,
    task_set: TaskSet,
    system_name: str,
    sample: int = 1,
    replace: bool = False,
    actor: Person | None = None,
    dry_run: bool = False,
    progress: Progress | None = None,
) -> ImportReport:
    """Attach a submission to the current version of each task: all of it, or none."""
    system_name = stored.stored_system_name(system_name)
    _refuse_generated(system_name)
    if not 1 <= sample <= MOST_SAMPLES:
        raise Refusal(f"The sample number must be from 1 to {MOST_SAMPLES:,}.")
    with open_source(path, telling_columns=WORK_COLUMNS) as source:
        submission = _read(source, task_set)
        drafts = submission.deliverables
        intake = Intake(source, (f for draft in drafts for f in draft.files), progress, dry_run)
        problems = Problems()
        intake.measure(problems)
        problems.refuse_if_any()
        plan = _plan(drafts, intake.blobs, task_set, system_name, sample, replace)
        copies = copy_warnings(drafts, intake.blobs, task_set, plan.system_name, sample)
        mix_up = _mix_up_warnings(source, plan.system_name)
        if not dry_run:
            intake.store()
    if not dry_run:
        with saving.import_transaction():
            # Again, since another import may have finished while the files were copied.
            plan = _plan(drafts, intake.blobs, task_set, system_name, sample, replace)
            if plan.changes.new:
                _save(plan=plan, task_set=task_set, blobs=intake.blobs, actor=actor)
    return ImportReport(
        task_set=task_set,
        system_name=plan.system_name,
        dry_run=dry_run,
        deliverables_added=len(plan.changes.added),
        deliverables_changed=len(plan.changes.changed),
        deliverables_unchanged=plan.changes.unchanged,
        skipped_outside_set=len(submission.outside_set),
        skipped_not_run=len(submission.not_run),
        lines=tuple(_lines(plan, submission, task_set, dry_run)),
        warnings=(*mix_up, *copies, *submission.warnings),
    )


def _refuse_generated(system_name: str) -> None:
    if System.objects.filter(name=system_name, kind=System.Kind.MODEL).exists():
        raise Refusal(
            f"The deliverables of “{system_name}” are generated here, each with its transcript. "
            "Import these under another name."
        )


def _read(source: Source, task_set: TaskSet) -> _Submission:
    misnamed = misnamed_columns(source.columns, wanted=SUBMISSION_COLUMNS)
    if not set(WORK_COLUMNS) & set(source.columns):
        cause = "The table has no deliverable_files or deliverable_text column."
        hints = ["If it is a task set, import it as tasks."] if "prompt" in source.columns else []
        raise Refusal("\n".join([cause, *(misnamed or hints)]))
    known = dict.fromkeys(task_set.tasks.order_by("pk").values_list("external_id", flat=True))
    problems = Problems()
    deliverables, outside_set, not_run = [], [], []
    for row in row_readers(source, problems):
        if row.task_id not in known:
            outside_set.append(row.task_id)
        elif deliverable := row.deliverable():
            deliverables.append(deliverable)
        else:
            not_run.append(row.task_id)
    note_repeated_ids(
        [(draft.task_id, draft.place) for draft in deliverables],
        problems,
        advice="Give each sample a table of its own.",
    )
    problems.refuse_if_any()
    if not deliverables and not not_run:
        raise _no_row_in_set(outside_set, list(known), task_set)
    if not deliverables:
        cause = (
            f"No row for a task in “{task_set}” has a deliverable: "
            "deliverable_text and deliverable_files are empty in all of them."
        )
        raise Refusal("\n".join([cause, *misnamed]))
    without_row = len(known.keys() - {draft.task_id for draft in deliverables} - set(not_run))
    warnings = [
        *source.warnings,
        *misnamed,
        *_respelled_ids(outside_set, list(known)),
        *placeholder_warnings(deliverables),
    ]
    return _Submission(deliverables, outside_set, not_run, without_row, warnings)


def _mix_up_warnings(source: Source, system_name: str) -> list[str]:
    columns = set(source.columns)
    if system_name == EXPERT or "deliverable_text" in columns or not columns & set(RUBRIC_COLUMNS):
        return []
    return [
        "This table looks like a task set, whose deliverables are the experts' own. "
        f"Check that they are the work of “{system_name}” before you use it in a study."
    ]


def _no_row_in_set(ids: list[str], known: list[str], task_set: TaskSet) -> Refusal:
    lines = [
        f"No row is for a task in “{task_set}”. The table has ids like {quoted(ids[0])}, "
        + (f"and the set has ids like {quoted(known[0])}." if known else "and the set is empty."),
        *_respelled_ids(ids, known),
    ]
    holders = TaskSet.listed().filter(tasks__external_id__in=ids[:500])
    if names := sorted(set(holders.values_list("name", flat=True))):
        lines.append(f"These tasks are in {some_of([f'“{name}”' for name in names])}.")
    return Refusal("\n".join(lines))


def _respelled_ids(outside_set: list[str], known: list[str]) -> list[str]:
    """Spreadsheets turn 007 into 7, and pandas turns 7 into 7.0."""

    def loosely(task_id: str) -> str:
        return task_id.casefold().removesuffix(".0").lstrip("0")

    meant = {loosely(task_id): task_id for task_id in known}
    return [
        f"The set has no task {quoted(task_id)}, but it has {quoted(meant[loosely(task_id)])}. "
        "Ids must match exactly."
        for task_id in outside_set
        if loosely(task_id) in meant
    ][:3]


def _plan(
    drafts: list[DeliverableDraft],
    blobs: Blobs,
    task_set: TaskSet,
    system_name: str,
    sample: int,
    replace: bool,
) -> _Plan:
    system_name = stored.stored_system_name(system_name)
    versions = stored.current_versions(task_set)
    origins = stored.current_origins(task_set).filter(system__name=system_name)
    changes = stored.compare_deliverables(
        drafts, origins=origins.filter(sample=sample), versions=versions, blobs=blobs
    )
    if changes.changed and not replace:
        problems = Problems()
        for item in changes.changed:
            problems.add(
                f"{item.draft.place}: “{system_name}” already has a different deliverable for "
                f"task {quoted(item.draft.task_id)} as sample {sample}."
            )
        unused = max(origins.values_list("sample", flat=True)) + 1
        advice = (
            f"If this is another run, import it as sample {unused}. If it is another model, give "
            "it another system name. If it corrects the earlier import, choose to replace that."
        )
        problems.advise(advice)
        raise problems.refusal()
    return _Plan(system_name, sample, versions, changes)


def _save(*, plan: _Plan, task_set: TaskSet, blobs: Blobs, actor: Person | None) -> None:
    _refuse_generated(plan.system_name)
    system = saving.save_system(plan.system_name)
    saving.save_deliverables(
        system=system, sample=plan.sample, new=plan.changes.new, versions=plan.versions, blobs=blobs
    )
    audit.record(
        "deliverables.imported",
        actor=actor,
        task_set=task_set.pk,
        system=system.pk,
        sample=plan.sample,
        deliverables_added=len(plan.changes.added),
        deliverables_changed=len(plan.changes.changed),
    )


def _lines(plan: _Plan, submission: _Submission, task_set: TaskSet, dry_run: bool) -> list[str]:
    changes = plan.changes
    add, replace, skip = (done(verb, dry_run=dry_run) for verb in ("add", "replace", "skip"))
    whose = f"of “{plan.system_name}”" + (f" (sample {plan.sample})" if plan.sample > 1 else "")
    lines = []
    if changes.added:
        lines.append(f"{add} {counted(len(changes.added), 'deliverable')} {whose} to “{task_set}”.")
    if changes.changed:
        ids = some_of([item.draft.task_id for item in changes.changed])
        lines.append(f"{replace} {counted(len(changes.changed), 'deliverable')} {whose}: {ids}.")
    if count := changes.unchanged:
        lines.append(f"{counted(count, 'deliverable')} {whose} {is_or_are(count)} unchanged.")
    if rows := submission.outside_set:
        lines.append(
            f"{skip} {counted(len(rows), 'row')} for tasks outside the set: {some_of(rows)}."
        )
    if rows := submission.not_run:
        lines.append(f"{skip} {counted(len(rows), 'row')} with no text or files: {some_of(rows)}.")
    if count := submission.without_row:
        lines.append(f"The table has no row for {counted(count, 'task')} of the set.")
    return lines + closing(changes_anything=bool(changes.new), dry_run=dry_run)

"""Import a task set, with the expert's deliverables."""

from dataclasses import dataclass
from pathlib import Path

from accounts import audit
from accounts.models import Person
from accounts.names import clean_name
from blindgrade.errors import Refusal
from blindgrade.tables.problems import Problems, counted, some_of
from tasks.models import TaskSet, TaskVersion
from tasks.sources.importing import saving, stored
from tasks.sources.importing.columns import (
    RUBRIC_COLUMNS,
    TASK_COLUMNS,
    WORK_COLUMNS,
    misnamed_columns,
)
from tasks.sources.importing.drafts import Blobs, DeliverableDraft, TaskDraft
from tasks.sources.importing.finding import open_source
from tasks.sources.importing.intake import Intake, Progress
from tasks.sources.importing.report import ImportReport, closing, done, is_or_are
from tasks.sources.importing.rows import note_repeated_ids, placeholder_warnings, row_readers
from tasks.sources.importing.saving import NewVersion
from tasks.sources.importing.source import Source
from tasks.sources.models import EXPERT

_LIKE_A_SUBMISSION = (
    "This table looks like a model's submission. If it is one, import it as deliverables: "
    "in a task set, the deliverables count as the expert's."
)


@dataclass(frozen=True)
class _Contents:
    tasks: list[tuple[TaskDraft, str]]
    """With their fingerprints, which are slow enough to keep out of the transaction."""
    deliverables: list[DeliverableDraft]
    blobs: Blobs
    warnings: list[str]


@dataclass(frozen=True)
class _Plan:
    added: list[NewVersion]
    changed: list[NewVersion]
    unchanged: dict[str, TaskVersion]
    absent: int
    deliverables: stored.DeliverableChanges
    systems_left_behind: list[str]


def import_tasks(
    *,
    path: Path,
    set_name: str,
    actor: Person | None = None,
    dry_run: bool = False,
    progress: Progress | None = None,
) -> ImportReport:
    """Add or update the tasks of a folder, zip or table: all of them, or none."""
    set_name = clean_name(set_name, of="task set")
    with open_source(path, telling_columns=["prompt"]) as source:
        contents, intake = _read(source, progress, dry_run)
        if dry_run:
            task_set = stored.find_task_set(set_name)
            return _report(_plan(contents, task_set), contents, task_set, set_name, dry_run=True)
        intake.store()
    with saving.import_transaction():
        task_set = stored.find_task_set(set_name) or TaskSet.objects.create(name=set_name)
        plan = _plan(contents, task_set)
        if plan.added or plan.changed or plan.deliverables.new:
            _save(plan=plan, task_set=task_set, blobs=contents.blobs, actor=actor)
    return _report(plan, contents, task_set, set_name, dry_run=False)


def _read(source: Source, progress: Progress | None, dry_run: bool) -> tuple[_Contents, Intake]:
    columns = set(source.columns)
    misnamed = misnamed_columns(source.columns, wanted=TASK_COLUMNS)
    if "prompt" not in columns:
        hints = [_LIKE_A_SUBMISSION] if columns & set(WORK_COLUMNS) else []
        raise Refusal("\n".join(["The table has no prompt column.", *misnamed, *hints]))
    problems = Problems()
    rows, tasks, deliverables = [], [], []
    for row in row_readers(source, problems):
        rows.append(row)
        tasks.append(row.task())
        if deliverable := row.deliverable():
            deliverables.append(deliverable)
    note_repeated_ids(
        [(row.task_id, row.place) for row in rows], problems, advice="Give each task its own id."
    )
    like_a_submission = (
        bool(deliverables) and columns >= set(WORK_COLUMNS) and not columns & set(RUBRIC_COLUMNS)
    )
    hints = [_LIKE_A_SUBMISSION] if like_a_submission else []
    problems.refuse_if_any(likely_cause=hints if any(row.lacks_references for row in rows) else [])

    files = [file for task in tasks for file in task.reference_files]
    files += [file for deliverable in deliverables for file in deliverable.files]
    intake = Intake(source, files, progress, dry_run)
    intake.measure(problems)
    problems.refuse_if_any()
    warnings = [*hints, *source.warnings, *misnamed, *placeholder_warnings(deliverables)]
    fingerprinted = [(task, task.fingerprint(intake.blobs)) for task in tasks]
    return _Contents(fingerprinted, deliverables, intake.blobs, warnings), intake


def _plan(contents: _Contents, task_set: TaskSet | None) -> _Plan:
    current = stored.current_versions(task_set)
    added, changed, unchanged = [], [], {}
    for task, fingerprint in contents.tasks:
        version = current.get(task.task_id)
        if version is None:
            added.append(NewVersion(task, fingerprint, follows=None))
        elif version.fingerprint != fingerprint:
            changed.append(NewVersion(task, fingerprint, follows=version))
        else:
            unchanged[task.task_id] = version
    origins = stored.current_origins(task_set)
    deliverables = stored.compare_deliverables(
        contents.deliverables,
        origins=origins.filter(system__name=EXPERT, sample=1),
        versions=unchanged,
        blobs=contents.blobs,
    )
    outdated = {item.draft.task_id for item in changed}
    renewed = {(draft.task_id, EXPERT, 1) for draft in contents.deliverables}
    held = origins.values_list("version__task__external_id", "system__name", "sample")
    left_behind = {
        system
        for task_id, system, sample in (held if outdated else [])
        if task_id in outdated and (task_id, system, sample) not in renewed
    }
    absent = len(current) - len(changed) - len(unchanged)
    return _Plan(added, changed, unchanged, absent, deliverables, sorted(left_behind))


def _save(*, plan: _Plan, task_set: TaskSet, blobs: Blobs, actor: Person | None) -> None:
    versions = saving.save_versions(task_set=task_set, new=plan.added + plan.changed, blobs=blobs)
    if plan.deliverables.new:
        saving.save_deliverables(
            system=saving.save_system(EXPERT),
            sample=1,
            new=plan.deliverables.new,
            versions=plan.unchanged | versions,
            blobs=blobs,
        )
    audit.record(
        "tasks.imported",
        actor=actor,
        task_set=task_set.pk,
        tasks_added=len(plan.added),
        tasks_changed=len(plan.changed),
        deliverables_added=len(plan.deliverables.added),
        deliverables_changed=len(plan.deliverables.changed),
    )


def _report(
    plan: _Plan, contents: _Contents, task_set: TaskSet | None, set_name: str, *, dry_run: bool
) -> ImportReport:
    work = plan.deliverables
    add, change, replace = (done(verb, dry_run=dry_run) for verb in ("add", "change", "replace"))
    lines, warnings = [], list(contents.warnings)
    if plan.added:
        name = task_set.name if task_set else set_name
        lines.append(f"{add} {counted(len(plan.added), 'task')} to “{name}”.")
    if plan.changed:
        ids = some_of([item.draft.task_id for item in plan.changed])
        lines.append(f"{change} {counted(len(plan.changed), 'task')} to a new version: {ids}.")
    if count := len(plan.unchanged):
        lines.append(f"{counted(count, 'task')} {is_or_are(count)} unchanged.")
    if count := plan.absent:
        lines.append(f"{counted(count, 'task')} that this table lacks {is_or_are(count)} kept.")
    if work.added:
        lines.append(f"{add} {counted(len(work.added), 'expert deliverable')}.")
    if work.changed:
        ids = some_of([item.draft.task_id for item in work.changed])
        lines.append(f"{replace} {counted(len(work.changed), 'expert deliverable')}: {ids}.")
    if count := work.unchanged:
        lines.append(f"{counted(count, 'expert deliverable')} {is_or_are(count)} unchanged.")
    if count := len(contents.tasks) - len(contents.deliverables):
        lines.append(f"The table has no expert deliverable for {counted(count, 'task')}.")
    lines += closing(changes_anything=bool(plan.added or plan.changed or work.new), dry_run=dry_run)
    if plan.systems_left_behind:
        systems = some_of([f"“{name}”" for name in plan.systems_left_behind], most=10)
        warnings.append(
            f"Deliverables stay with the old version of a changed task. Import those of {systems} "
            "again to grade them on the new version."
        )
    return ImportReport(
        task_set=task_set,
        system_name=EXPERT,
        dry_run=dry_run,
        tasks_added=len(plan.added),
        tasks_changed=len(plan.changed),
        tasks_unchanged=len(plan.unchanged),
        deliverables_added=len(work.added),
        deliverables_changed=len(work.changed),
        deliverables_unchanged=work.unchanged,
        lines=tuple(lines),
        warnings=tuple(warnings),
    )

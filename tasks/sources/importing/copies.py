"""Notice a submission that is someone else's work, which would be graded against itself."""

from blindgrade.tables.problems import counted, some_of
from tasks.models import DeliverableFile, ReferenceFile, TaskSet
from tasks.sources.importing.drafts import Blobs, DeliverableDraft
from tasks.sources.importing.stored import current_origins
from tasks.sources.models import EXPERT


def copy_warnings(
    drafts: list[DeliverableDraft], blobs: Blobs, task_set: TaskSet, system_name: str, sample: int
) -> list[str]:
    warnings = []
    if system_name != EXPERT and (ids := _sharing_the_experts_files(drafts, blobs, task_set)):
        warnings.append(
            f"Files are identical to the expert's in {counted(len(ids), 'task')}: {some_of(ids)}. "
            "Check that this is a model's submission, and not the task set."
        )
    others = current_origins(task_set).exclude(system__name=system_name, sample=sample)
    # Only a sample that has the first deliverable can have them all.
    with_first = others.filter(
        version__task__external_id=drafts[0].task_id, fingerprint=drafts[0].fingerprint(blobs)
    )
    for name, number in sorted(with_first.values_list("system__name", "sample")):
        sampled = others.filter(system__name=name, sample=number)
        theirs = dict(sampled.values_list("version__task__external_id", "fingerprint"))
        is_copy = all(theirs.get(draft.task_id) == draft.fingerprint(blobs) for draft in drafts)
        if is_copy and not (name == EXPERT and warnings):
            warnings.append(f"Every deliverable is identical to sample {number} of “{name}”.")
    return warnings


def _sharing_the_experts_files(
    drafts: list[DeliverableDraft], blobs: Blobs, task_set: TaskSet
) -> list[str]:
    if not blobs:
        return []
    experts = current_origins(task_set).filter(system__name=EXPERT)
    files = DeliverableFile.objects.filter(
        deliverable__in=experts.values("deliverable"), blob__size__gt=0
    )
    # Both may hand back a reference file untouched.
    references = ReferenceFile.objects.filter(version__in=experts.values("version"))
    own_work = set(files.values_list("deliverable__version__task__external_id", "blob")) - set(
        references.values_list("version__task__external_id", "blob")
    )
    return [
        draft.task_id
        for draft in drafts
        if any((draft.task_id, blobs[file.path].sha256) in own_work for file in draft.files)
    ]

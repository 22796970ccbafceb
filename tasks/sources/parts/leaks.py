"""What an export would give away. The Parts page says it too, before any download."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from django.db.models import Exists, OuterRef, Q, QuerySet

from blindgrade.tables.problems import counted, quoted, some_of
from tasks.models import DeliverableFile, ReferenceFile, Split, Task, TaskSet, TaskVersion
from tasks.sources.models import EXPERT, Origin
from tasks.sources.parts.standing import PRIVATE, PUBLIC, in_part
from tasks.sources.reviewing.studies import studies


class Copy(NamedTuple):
    """A task of another set that has the id of one here, and has had one of its prompts."""

    task_id: str
    identity: str
    set_name: str
    is_private: bool


def public_warnings(task_set: TaskSet, *, system: str = EXPERT, sample: int = 1) -> list[str]:
    """On the public part of a split set, with that system's work."""
    public = task_set.current_versions().filter(in_part(PUBLIC))
    private = task_set.newest_versions().filter(in_part(PRIVATE))
    work = Origin.current().filter(
        version__in=public.values("pk"), system__name=system, sample=sample
    )
    return [
        *_shared(public, private, work, has_references=system == EXPERT),
        *private_elsewhere(task_set, set(public.values_list("task__external_id", flat=True))),
        *(
            f"The study “{name}” is open on these tasks. Once they are published, its graders can "
            "look up who made what, so lock it first."
            for name in studies().open_on(work.values_list("version__task__identity", flat=True))
        ),
    ]


def copies_of(task_set: TaskSet) -> list[Copy]:
    """A copy of an edited task starts from its last prompt, so identities alone would miss it."""
    own = TaskVersion.objects.filter(task__task_set=task_set)
    same = own.filter(task__external_id=OuterRef("task__external_id")).filter(
        Q(task__identity=OuterRef("task__identity")) | Q(prompt=OuterRef("prompt"))
    )
    others = Task.objects.filter(external_id__in=task_set.tasks.values("external_id"))
    versions = TaskVersion.objects.filter(Exists(same), task__in=others.exclude(task_set=task_set))
    is_split = Exists(Split.objects.filter(task_set=OuterRef("task__task_set")))
    rows = versions.annotate(is_private=Q(is_split) & in_part(PRIVATE)).values_list(
        "task__external_id", "task__identity", "task__task_set__name", "is_private"
    )
    return [Copy(*row) for row in sorted(set(rows))]


def private_elsewhere(task_set: TaskSet, task_ids: Collection[str]) -> list[str]:
    if not Split.objects.exclude(task_set=task_set).exists():
        return []
    copies = [one for one in copies_of(task_set) if one.is_private and one.task_id in task_ids]
    return [
        f"It holds {counted(len(names), 'task')} that the set “{set_name}” keeps private: "
        f"{_listed(names)}."
        for set_name in sorted({one.set_name for one in copies})
        if (names := [one.task_id for one in copies if one.set_name == set_name])
    ]


def _shared(
    public: QuerySet[TaskVersion],
    private: QuerySet[TaskVersion],
    work: QuerySet[Origin],
    *,
    has_references: bool,
) -> list[str]:
    """Tasks are chained, so one's reference file can be another's deliverable."""
    references, files = ReferenceFile.objects.order_by(), DeliverableFile.objects.order_by()
    is_sent = Q(blob__in=files.filter(deliverable__in=work.values("deliverable")).values("blob"))
    if has_references:
        is_sent |= Q(blob__in=references.filter(version__in=public.values("pk")).values("blob"))
    by_experts = Origin.objects.filter(system__name=EXPERT).values("deliverable")
    answers = files.filter(is_sent, deliverable__in=by_experts).values("deliverable__version")
    alike = {
        "the prompt": private.filter(prompt__in=public.values("prompt")),
        "a reference file": private.filter(pk__in=references.filter(is_sent).values("version")),
        "a file of the expert’s deliverable": private.filter(pk__in=answers),
    }
    return [
        f"It holds {what} of the private {_listed(names)}, since a public task has the same."
        for what, found in alike.items()
        if (names := list(found.values_list("task__external_id", flat=True)))
    ]


def _listed(task_ids: Iterable[str]) -> str:
    return some_of([quoted(name) for name in task_ids], most=10)

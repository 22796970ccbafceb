"""Looking at what a deletion would take, and carrying it out."""

from dataclasses import dataclass

from django.db import IntegrityError, OperationalError, connection, transaction

from accounts import audit
from accounts.models import Person
from blindgrade.errors import Refusal
from config.operations.deleting import keepsakes
from config.operations.deleting.files import discard_files
from config.operations.deleting.losses import Losses, Subject, losses_in, why_in_use
from config.operations.deleting.selection import Selection, selecting
from config.operations.snapshot import snapshot
from grading.models import Study
from tasks.discards import lock_shared_rows, remove_unused_files
from tasks.inference.models import Batch, Item
from tasks.models import Job, Lane, Packet, Rendition, TaskSet
from tasks.sources.importing.saving import import_transaction

_TRIES = 3
_DEADLOCK = "40P01"


@dataclass(frozen=True)
class Deletion:
    losses: Losses
    job: Job | None
    """It removes the files, if there are any."""


def noun_for(subject: Subject) -> str:
    return "study" if isinstance(subject, Study) else "set"


def losses_of(subject: Subject) -> Losses:
    """It keeps no writer waiting."""
    if obstacle := why_in_use(subject):
        return Losses(obstacle=obstacle)
    # PostgreSQL makes no temporary table in a transaction that only reads.
    reading = snapshot() if connection.vendor == "sqlite" else transaction.atomic(savepoint=False)
    with reading, selecting() as selection:
        _select(subject, selection)
        return losses_in(selection)


def delete(*, subject: Subject, typed_name: str, actor: Person | None) -> Deletion:
    if typed_name.split() != subject.name.split():
        raise Refusal(f"Nothing was deleted. To confirm, give the name exactly: {subject.name}")
    for _ in range(_TRIES):
        try:
            with import_transaction(), selecting() as selection:
                return _delete(subject, selection, actor)
        except IntegrityError:
            pass  # a row was added meanwhile, and the next try sees it
        except OperationalError as error:
            if getattr(error.__cause__, "sqlstate", None) != _DEADLOCK:
                raise
    raise Refusal(
        f"Nothing was deleted, since “{subject}” kept changing. Stop the work on it, and try again."
    )


def _delete(subject: Subject, selection: Selection, actor: Person | None) -> Deletion:
    noun = noun_for(subject)
    lock_shared_rows(to_delete=True)
    if not type(subject).objects.select_for_update().filter(pk=subject.pk, name=subject.name):
        raise Refusal(f"The {noun} “{subject}” no longer exists.")
    if obstacle := why_in_use(subject):
        raise Refusal(obstacle)
    _select(subject, selection)
    # No job can be claimed from here on, so none begins to spend after the look for obstacles.
    startable = selection.rows(Job).filter(lane=Lane.MODELS, state=Job.State.QUEUED)
    startable.update(state=Job.State.PAUSED)
    losses = losses_in(selection)
    if losses.obstacle:
        raise Refusal(losses.obstacle)
    counts = ("tasks", "deliverables", "drafts", "judgments", "automated_judgments", "files")
    audit.record(
        f"{noun}.deleted",
        actor=actor,
        name=subject.name,
        **{"study" if isinstance(subject, Study) else "task_set": subject.pk},
        **{name: count for name in counts if (count := getattr(losses, name))},
        **({"grader_hours": round(losses.grader_hours, 2)} if losses.grader_hours else {}),
        **keepsakes.for_the_audit_log(selection),
    )
    keepsakes.keep_exposures(selection)
    keepsakes.keep_conflicts(selection)
    set_id = subject.task_set_id if isinstance(subject, Study) else subject.pk
    keepsakes.keep_later_wordings(selection, set_id=set_id)
    keepsakes.keep_tasks_in_conflict(selection, set_id=set_id)
    job = remove_unused_files() if discard_files(selection) else None
    selection.delete()
    return Deletion(losses, job)


def _select(subject: Subject, selection: Selection) -> None:
    selection.add(type(subject).objects.filter(pk=subject.pk))
    # A draft, and a study that gains a system, find packets that no key leads to. And a file's own
    # rendition stays for as long as its preparation.
    sparing = (Packet, Rendition)
    selection.follow(sparing=sparing)
    if isinstance(subject, Study):
        set_id = subject.task_set_id
        if subject.is_imported:
            selection.add(TaskSet.objects.filter(pk=set_id))
        elif not Study.objects.filter(task_set=set_id).exclude(pk=subject.pk).exists():
            selection.add_unheld(Packet.objects.filter(deliverable__version__task__task_set=set_id))
            selection.add_unheld(Packet.objects.filter(references_of__task__task_set=set_id))
    # Work that a judge gave up is in a batch of no round.
    selection.add_unheld(Batch.objects.filter(pk__in=selection.rows(Item).values("batch")))
    selection.follow(sparing=sparing)
    # Substitutes and held previews, with any that a retry or a discarded draft left behind.
    selection.add_unheld(Rendition.objects.filter(preparation=None))
    selection.follow(sparing=sparing)

"""What a deletion takes, and what stands in its way."""

from dataclasses import dataclass

from django.db.models import Count, Sum
from django.template.defaultfilters import filesizeformat
from django.utils import timezone

from blindgrade.tables.problems import counted, some_of
from config.operations.deleting.selection import Selection
from grading.models import Assignment, Comparison, Judgment, PracticeAttempt, Study
from tasks.inference.models import Call, Conversation
from tasks.inference.spend import Spend, spend_of
from tasks.jobs.attempts import ABANDONED_AFTER
from tasks.models import Blob, Deliverable, Job, Lane, Task, TaskSet
from tasks.sources.authoring.models import Draft
from tasks.sources.models import Upload
from tasks.sources.uploads.standing import standing_of

Subject = Study | TaskSet


@dataclass(frozen=True)
class Losses:
    obstacle: str = ""
    """Why it cannot be deleted now."""
    tasks: int = 0
    deliverables: int = 0
    drafts: int = 0
    """Authors' tasks, approved or not."""
    comparisons: int = 0
    judgments: int = 0
    """People's, without those that a correction replaced."""
    automated_judgments: int = 0
    graders: int = 0
    grader_hours: float = 0
    transcripts: int = 0
    spend: Spend = Spend()  # noqa: RUF009 (it is frozen)
    files: int = 0
    file_bytes: int = 0

    def in_words(self) -> list[str]:
        hours, size = f"{self.grader_hours:,.1f}", filesizeformat(self.file_bytes)
        lines = [
            (self.judgments, "judgment", f"by {counted(self.graders, 'grader')}"),
            (self.automated_judgments, "automated judgment", ""),
            (self.comparisons, "comparison", ""),
            (self.tasks, "task", ""),
            (self.deliverables, "deliverable", ""),
            (self.drafts, "draft", "by authors, with every revision and review"),
            (self.transcripts, "transcript", f"of model calls. Cost: {self.spend.cost_in_words}"),
            (self.files, "stored file", f"that nothing else uses ({size})"),
        ]
        words = [f"{counted(count, noun)} {more}".strip() for count, noun, more in lines if count]
        if self.grader_hours:
            time = f"{hours} hours" if self.grader_hours >= 0.1 else "Under 0.1 hours"
            words.insert(bool(self.judgments), f"{time} of experts’ recorded work")
        return words


def losses_in(selection: Selection) -> Losses:
    rows = selection.rows
    standing = rows(Judgment).filter(correction=None)
    people = standing.filter(grader__is_automated=False).aggregate(
        judgments=Count("pk"), graders=Count("grader", distinct=True)
    )
    seconds = sum(
        worksheets.aggregate(seconds=Sum("active_seconds", default=0))["seconds"]
        for worksheets in (rows(Assignment), rows(PracticeAttempt))
    )
    files = rows(Blob).aggregate(count=Count("pk"), size=Sum("size", default=0))
    listed = TaskSet.listed()
    return Losses(
        obstacle=_obstacle_in(selection),
        tasks=rows(Task).filter(task_set__in=listed).count(),
        deliverables=rows(Deliverable).filter(version__task__task_set__in=listed).count(),
        drafts=rows(Draft).count(),
        comparisons=rows(Comparison).count(),
        automated_judgments=standing.filter(grader__is_automated=True).count(),
        grader_hours=seconds / 3600,
        transcripts=rows(Conversation).count(),
        spend=spend_of(rows(Call)),
        files=files["count"],
        file_bytes=int(files["size"]),
        **people,
    )


def why_in_use(subject: Subject) -> str:
    if isinstance(subject, Study):
        return ""
    studies = Study.objects.filter(task_set=subject).order_by("name")
    if not (names := [f"“{name}”" for name in studies.values_list("name", flat=True)]):
        return ""
    noun, them = ("study", "it") if len(names) == 1 else ("studies", "them")
    return f"The set “{subject}” is used by the {noun} {some_of(names)}. Delete {them} first."


def _obstacle_in(selection: Selection) -> str:
    in_hand = selection.rows(Assignment).filter(
        state=Assignment.State.ACTIVE, seat__study__state=Study.State.OPEN
    )
    if count := in_hand.count():
        return (
            f"Graders have {counted(count, 'pair')} in hand. Pause the study and let them finish, "
            "or lock it, and then delete it."
        )
    # A request on its way is paid for, and its cost would be recorded nowhere.
    calling = selection.rows(Job).filter(
        state=Job.State.RUNNING,
        lane=Lane.MODELS,
        heartbeat_at__gt=timezone.now() - ABANDONED_AFTER,
    )
    if count := calling.count():
        return (
            f"Models are at work on it, in {counted(count, 'job')}. Stop their batch or let it "
            "end, and then delete it. The jobs page links to it."
        )
    for upload in selection.rows(Upload).select_related("job").defer("report"):
        if standing_of(upload).is_busy:
            return f"The import of “{upload.label}” is under way. Let it end, or discard it."
    return ""

"""No row stands for a chat, and no field holds anything that a chat said."""

from django.db import models
from django.utils import timezone

from accounts.names import NAME_LENGTH
from tasks.inference.models import Batch
from tasks.occupations.models import CODE_LENGTH, OnetTask


class ChatLog(models.Model):
    class Filter(models.TextChoices):
        EXAMPLES = "examples"
        MODEL = "model"
        NONE = "none"

    name = models.CharField(max_length=NAME_LENGTH, unique=True)
    method = models.PositiveSmallIntegerField()
    """The version of the mapping. Chats are not kept, so a log cannot be mapped again."""
    onet_release = models.TextField()
    embedding_model = models.TextField()
    embedding_digest = models.CharField(max_length=64)
    work_filter = models.CharField(max_length=10, choices=Filter)
    filter_system = models.CharField(max_length=NAME_LENGTH, blank=True)
    batch = models.ForeignKey(Batch, models.PROTECT, null=True, related_name="+")
    task_counts = models.JSONField()
    """By O*NET's code, the tasks that chats could be mapped to. A later release changes none."""
    chats = models.PositiveIntegerField()
    not_english = models.PositiveIntegerField()
    any_language = models.BooleanField(default=False)
    """Without it, the chats that are not in English are in no figure."""
    repeats = models.PositiveIntegerField(default=0)
    """Chats that open as an earlier one does."""
    bad_lines = models.PositiveIntegerField()
    chats_done = models.PositiveIntegerField(default=0)
    work_chats = models.PositiveIntegerField(default=0)
    unmapped = models.PositiveIntegerField(default=0)
    """Work chats for which the filter's model found no task."""
    undecided = models.PositiveIntegerField(default=0)
    """Chats that the filter's model would not judge. They are in no figure."""
    last_line = models.PositiveIntegerField(default=0)
    recipe = models.CharField(max_length=64, blank=True)
    """A digest of the log and the method, which must be the same to go on. Emptied at the end."""
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["name"]
        constraints = [
            models.CheckConstraint(
                condition=models.Q(
                    chats_done__lte=models.F("chats"),
                    chats_done__gte=models.F("work_chats") + models.F("undecided"),
                    unmapped__lte=models.F("work_chats"),
                ),
                name="chat_counts_add_up",
            )
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def is_finished(self) -> bool:
        return self.chats_done == self.chats

    @property
    def judged_chats(self) -> int:
        """Of a finished log."""
        return self.chats - self.undecided - (0 if self.any_language else self.not_english)

    @property
    def mapped_chats(self) -> int:
        return self.work_chats - self.unmapped


class TaskUse(models.Model):
    log = models.ForeignKey(ChatLog, models.CASCADE, related_name="uses")
    onet_task = models.ForeignKey(OnetTask, models.PROTECT, related_name="+")
    onet_code = models.CharField(max_length=CODE_LENGTH)
    """Its occupation when it was mapped. A later release can move a task."""
    chats = models.PositiveIntegerField()
    """Those that have this task among their nearest."""
    weight = models.FloatField()
    """Their part of it. A log's weights add up to its mapped chats."""

    class Meta:
        constraints = [models.UniqueConstraint(fields=["log", "onet_task"], name="task_use_once")]

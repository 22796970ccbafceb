from functools import cached_property

from django.db import models
from django.utils import timezone

from accounts.models import Evidence
from blindgrade.agent.configuration import ModelConfiguration
from tasks.models import Job, Throttle
from tasks.models.jobs import Cause


class Configuration(Evidence):
    """A `ModelConfiguration` without its prices. It names a key's variable, never a key."""

    host = models.TextField()
    model = models.TextField()
    settings = models.JSONField()
    throttle = models.ForeignKey(Throttle, models.PROTECT, related_name="+")

    @cached_property
    def unpriced(self) -> ModelConfiguration:
        return ModelConfiguration.from_json(self.settings)


class Price(models.Model):
    """An administrator's `Prices` for a model at a host. They outrank the built-in list."""

    host = models.TextField()
    model = models.TextField()
    values = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["host", "model"], name="price_once")]


class Batch(models.Model):
    class Stop(models.TextChoices):
        CANCELLED = "cancelled"
        CAP = "cap"
        FAULT = "fault"

    cost_cap = models.DecimalField(max_digits=18, decimal_places=9, null=True)
    item_cost_cap = models.DecimalField(max_digits=18, decimal_places=9, null=True)
    token_cap = models.PositiveBigIntegerField(null=True)
    item_token_cap = models.PositiveBigIntegerField(null=True)
    stop = models.CharField(max_length=20, choices=Stop, blank=True)
    """While it is set, no request is sent."""
    cause = Cause(blank=True)
    created_at = models.DateTimeField(default=timezone.now)


class Item(models.Model):
    """One thing that a batch makes. Its conversations share a cap."""

    batch = models.ForeignKey(Batch, models.PROTECT, related_name="items")


class Conversation(models.Model):
    item = models.ForeignKey(Item, models.PROTECT, related_name="conversations")
    number = models.PositiveIntegerField()
    configuration = models.ForeignKey(Configuration, models.PROTECT, related_name="+")
    job = models.OneToOneField(Job, models.PROTECT, related_name="+")

    class Meta:
        ordering = ["item_id", "number"]
        constraints = [models.UniqueConstraint(fields=["item", "number"], name="conversation_once")]


class Event(Evidence):
    """A line of a transcript. A resumed conversation is rebuilt from these."""

    conversation = models.ForeignKey(Conversation, models.PROTECT, related_name="events")
    position = models.PositiveIntegerField()
    content = models.TextField()
    """JSON as ASCII text, since PostgreSQL's JSON refuses the NUL that a command may print."""
    seconds = models.FloatField(default=0)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["position"]
        constraints = [
            models.UniqueConstraint(fields=["conversation", "position"], name="event_once")
        ]


class Call(models.Model):
    """A line of the ledger, written before its request is sent."""

    class State(models.TextChoices):
        OPEN = "open"
        """Under way. It stays so if its worker dies, and then may or may not have been billed."""
        ANSWERED = "answered"
        TURNED_AWAY = "turned-away"
        BROKEN_OFF = "broken-off"

    batch = models.ForeignKey(Batch, models.PROTECT, related_name="calls")
    conversation = models.ForeignKey(Conversation, models.PROTECT, related_name="calls")
    attempt_token = models.CharField(max_length=32)
    event = models.OneToOneField(Event, models.PROTECT, null=True, related_name="call")
    state = models.CharField(max_length=20, choices=State, default=State.OPEN)
    input_tokens = models.PositiveBigIntegerField(default=0)
    output_tokens = models.PositiveBigIntegerField(default=0)
    cache_read_tokens = models.PositiveBigIntegerField(default=0)
    cache_write_tokens = models.PositiveBigIntegerField(default=0)
    usage_is_estimated = models.BooleanField(default=False)
    cost = models.DecimalField(max_digits=18, decimal_places=9, null=True)
    """In US dollars. Empty when it is unknown."""
    held_cost = models.DecimalField(max_digits=18, decimal_places=9, null=True)
    """What counts against a cap: the cost where it is known, and otherwise a guess from above."""
    held_tokens = models.PositiveBigIntegerField()
    created_at = models.DateTimeField(default=timezone.now)


class ConnectionTest(models.Model):
    """A job, so that it is tried by the process that would make the runs, with that one's key."""

    configuration = models.ForeignKey(Configuration, models.PROTECT, related_name="+")
    with_tools = models.BooleanField()
    job = models.OneToOneField(Job, models.PROTECT, related_name="+")
    works = models.BooleanField(null=True)
    calls_tools = models.BooleanField(null=True)
    message = Cause(blank=True)

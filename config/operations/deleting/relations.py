"""What a deletion does along each foreign key. The keys are read from the models.

By default a row goes with the row that it points to. A row that points to a shared one holds it
instead, and the shared row goes with its last holder. People, systems and the like are never
reached. tests/config/operations/deleting/relations.txt lists each key with its rule.
"""

from enum import StrEnum
from functools import cache
from typing import Any, NamedTuple

from django.apps import apps
from django.db import models

from tasks.inference.models import Batch, Item
from tasks.models import Blob, Job, Packet, Preparation, Rendition

Model = type[models.Model]


class Rule(StrEnum):
    GOES_WITH = "goes-with"
    HOLDS = "holds"
    IS_CLEARED = "is-cleared"
    OUTLIVES = "outlives"
    """The row stays, and `keepsakes` keeps what it points to."""


SHARED: frozenset[Model] = frozenset({Batch, Blob, Item, Job, Packet, Preparation, Rendition})

_EXCEPTIONS = {
    "tasks.Conflict.task": Rule.OUTLIVES,
    # Its report quotes the work, and with no set it would make a new one.
    "sources.Upload.task_set": Rule.GOES_WITH,
    # These are parts of a shared row, and no reason to keep it.
    "inference.Call.batch": Rule.GOES_WITH,
    "inference.Item.batch": Rule.GOES_WITH,
    "inference.Conversation.item": Rule.GOES_WITH,
    "sources.Reading.file": Rule.GOES_WITH,
    "sources.Scan.packet": Rule.GOES_WITH,
    "sources.Scrubbing.preparation": Rule.GOES_WITH,
    "tasks.Job_follows.from_job": Rule.GOES_WITH,
    "tasks.Job_follows.to_job": Rule.GOES_WITH,
    "tasks.PacketFile.packet": Rule.GOES_WITH,
    "tasks.Rendition.preparation": Rule.GOES_WITH,
    "tasks.RenditionPart.rendition": Rule.GOES_WITH,
}


class Relation(NamedTuple):
    model: Model
    field: "models.ForeignKey[Any]"
    target: Model
    rule: Rule


@cache
def relations() -> list[Relation]:
    return [
        Relation(model, field, field.target_field.model, _rule_for(model, field))
        for model in apps.get_models(include_auto_created=True)
        for field in model._meta.local_fields
        if isinstance(field, models.ForeignKey)
    ]


def _rule_for(model: Model, field: "models.ForeignKey[Any]") -> Rule:
    if rule := _EXCEPTIONS.get(f"{model._meta.label}.{field.name}"):
        return rule
    if field.related_model in SHARED:
        return Rule.HOLDS
    return Rule.IS_CLEARED if field.remote_field.on_delete is models.SET_NULL else Rule.GOES_WITH

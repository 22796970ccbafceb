"""A set's stages with the people who may review in them."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field

from tasks.sources.authoring.models import Contributor
from tasks.sources.reviewing.models import Procedure, Stage


@dataclass
class Panel:
    procedure: Procedure
    stages: dict[int, Stage] = field(default_factory=dict)
    """By id, in order."""
    named: dict[int, set[int]] = field(default_factory=dict)
    """The people of each stage that names any."""
    occupations: dict[int, set[int]] = field(default_factory=dict)
    """Of each contributor who can sign in, by the person's id."""
    _admitted: dict[tuple[int, int], list[int]] = field(default_factory=dict)

    def admits(self, person_id: int, stage_id: int, occupation_id: int) -> bool:
        if person_id not in self.occupations or stage_id not in self.stages:
            return False
        if stage_id in self.named and person_id not in self.named[stage_id]:
            return False
        is_expert = occupation_id in self.occupations[person_id]
        return is_expert or not self.stages[stage_id].needs_expert

    def admitted(self, stage_id: int, occupation_id: int) -> list[int]:
        key = stage_id, occupation_id
        if key not in self._admitted:
            self._admitted[key] = [one for one in self.occupations if self.admits(one, *key)]
        return self._admitted[key]


def panels_of(set_ids: Collection[int]) -> dict[int, Panel]:
    """In four queries. A set that has no procedure yet is left out."""
    panels = {one.pk: Panel(one) for one in Procedure.objects.filter(pk__in=set_ids)}
    stages = Stage.objects.filter(task_set__in=panels, is_removed=False)
    named = defaultdict(set)
    links = Stage.reviewers.through.objects.filter(stage__in=stages)
    for stage_id, person_id in links.values_list("stage", "person"):
        named[stage_id].add(person_id)
    for stage in stages:
        panels[stage.task_set_id].stages[stage.pk] = stage
        if stage.pk in named:
            panels[stage.task_set_id].named[stage.pk] = named[stage.pk]
    active = Contributor.objects.filter(task_set__in=panels, person__is_active=True)
    for set_id, person_id, occupation_id in active.values_list("task_set", "person", "occupations"):
        held = panels[set_id].occupations.setdefault(person_id, set())
        if occupation_id:
            held.add(occupation_id)
    return panels

"""For the pages of a lower package, which cannot import studies and yet lead to them."""

from django import template
from django.db.models import Exists, OuterRef

from grading.models import Study
from grading.studies.models import StudySystem
from tasks.models import TaskSet
from tasks.sources.models import System

register = template.Library()


@register.simple_tag
def unlocked_studies(task_set: TaskSet, system: System) -> list[Study]:
    """Each says whether it `has_system`."""
    studies = Study.objects.filter(task_set=task_set).exclude(state=Study.State.LOCKED)
    member = StudySystem.objects.filter(study=OuterRef("pk"), system=system)
    return list(studies.annotate(has_system=Exists(member)).order_by("name"))

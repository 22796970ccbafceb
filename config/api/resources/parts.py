from typing import Any

from blindgrade.errors import Refusal
from config.api.endpoints import Call, Routes
from config.api.fields import Choice, Flag, Id, List, Moment, Name, Number, Shape, Text, Whole
from config.api.paging import Page, Paging, page_of
from tasks.models import Split, TaskSet
from tasks.sources.parts import leaks, published, splitting, standing

route = Routes("Public and private parts")


class Parts(Shape):
    is_split = Flag()
    public = Whole(allow_null=True, help_text="How many tasks. Null unless the set is split.")
    private = Whole(allow_null=True)
    seed = Whole(allow_null=True, help_text="Of the latest draw.")
    warnings = List(child=Text(), help_text="What an export of the public part would give away.")


class PartsDraw(Shape):
    count = Whole(min_value=1, required=False, help_text="How many tasks are to be public.")
    share = Number(min_value=0, max_value=1, required=False, help_text="In place of a count.")
    seed = Whole(min_value=0, max_value=splitting.LARGEST_SEED, required=False)


class PartsMove(Shape):
    task_ids = List(child=Text(), min_length=1, help_text="The ids that they were imported with.")
    part = Choice(standing.PARTS)
    even_if_exported = Flag(default=False, help_text="Though that cannot unpublish them.")


class PlacedTask(Shape):
    id = Id()
    task_id = Text()
    occupation = Name()
    part = Choice(standing.PARTS)
    placed = Choice(["drawn", "moved", "default"])
    exported_at = Moment(allow_null=True, help_text="When it was first exported as public.")


class PublicExport(Shape):
    id = Id()
    name = Text()
    tasks = Whole()
    exported_at = Moment()


class ExportToTakeBack(Shape):
    export = Id()


class PlacedTaskFilters(Paging):
    part = Choice(standing.PARTS, required=False)


@route("GET sets/<int:task_set>/parts/", gives=Parts)
def get_parts(call: Call, task_set: TaskSet) -> dict[str, Any]:
    """Whether the set is split, and the size of each part."""
    if split := Split.objects.filter(task_set=task_set).first():
        sizes, warnings = standing.sizes_of(task_set), leaks.public_warnings(task_set)
        return {"is_split": True, "seed": split.seed, "warnings": warnings, **sizes}
    return {"is_split": False, "warnings": [], **dict.fromkeys(["seed", *standing.PARTS])}


@route("POST sets/<int:task_set>/parts/draw/", takes=PartsDraw, gives=Parts)
def draw_parts(call: Call, task_set: TaskSet) -> dict[str, Any]:
    """Draw the public part at random, balanced by occupation.

    Tasks that were placed by hand stay where they are, and those exported as public stay public.
    """
    splitting.draw_parts(task_set=task_set, actor=call.actor, **call.body)
    return get_parts(call, task_set)


@route("POST sets/<int:task_set>/parts/move/", takes=PartsMove, gives=Parts)
def move_tasks(call: Call, task_set: TaskSet) -> dict[str, Any]:
    """Place tasks in a part, where no draw moves them.

    A set that was not split becomes so, with its other tasks private.
    """
    try:
        splitting.move_tasks(task_set=task_set, actor=call.actor, **call.body)
    except splitting.AlreadyExported as warning:
        raise Refusal(f"{warning} Nothing was moved. To go on, set even_if_exported.") from None
    return get_parts(call, task_set)


@route("GET sets/<int:task_set>/parts/exports/", query=Paging, gives=page_of(PublicExport))
def list_public_exports(call: Call, task_set: TaskSet) -> Page[Any]:
    """Each export of a public part that holds a task of this set, or a copy of one."""
    return call.page(published.exports_of(task_set))


@route("POST sets/<int:task_set>/parts/take-back/", takes=ExportToTakeBack, gives=Parts)
def take_back_export(call: Call, task_set: TaskSet) -> dict[str, Any]:
    """Say that an export of the public part was never published."""
    published.take_back(task_set=task_set, export_id=call.body["export"], actor=call.actor)
    return get_parts(call, task_set)


@route("GET sets/<int:task_set>/parts/tasks/", query=PlacedTaskFilters, gives=page_of(PlacedTask))
def list_placed_tasks(call: Call, task_set: TaskSet) -> Page[Any]:
    """Each task with its part. A set that is not split has none."""
    versions = task_set.current_versions()
    if not Split.objects.filter(task_set=task_set).exists():
        versions = versions.none()
    elif "part" in call.query:
        versions = versions.filter(standing.in_part(call.query["part"]))
    page = call.page(versions.only("task"), key="task_id")
    return page.described(
        lambda shown: standing.placed_tasks(versions.filter(pk__in=[one.pk for one in shown]))
    )

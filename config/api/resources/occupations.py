"""Published occupations and wages, O*NET's tasks, and how much of them a set covers."""

from typing import Any

from django.http import HttpResponse, JsonResponse

from accounts.models import Occupation
from accounts.occupations import occupation_key
from blindgrade.errors import Refusal
from config.api.endpoints import CSV, JSON, Call, Routes
from config.api.fields import Choice, Flag, Id, List, Moment, Name, Number, Shape, Text, Whole
from config.api.paging import Page, Paging, page_of
from tasks.models import Task, TaskSet
from tasks.occupations import finding, models, tying
from tasks.occupations.coverage import Coverage
from tasks.occupations.coverage_tables import TABLES
from tasks.occupations.facts import Directory, Facts
from tasks.occupations.sources import imported_files

route = Routes("Occupations")
_TIES = "tasks/<int:task>/onet-tasks/"
_COVERAGE = "GET sets/<int:task_set>/coverage"
_ROWS = {JSON: {"type": "array", "items": {"type": "object"}}}


class PublishedOccupation(Shape):
    """Employment and wages are those of `soc_code` in the United States. Null is not known."""

    id = Id(help_text="Its code as a number: 13-2011.01 is 13201101.")
    code = Text(help_text="O*NET's, where that is narrower than BLS's.")
    title = Text()
    soc_code = Text(help_text="BLS's.")
    part_of = Name(help_text="The title that BLS has for `soc_code`, if this is narrower.")
    onet_codes = List(child=Text(), help_text="With those of its specialties.")
    sector = Name(help_text="For GDPval's 44.")
    employment = Whole(allow_null=True)
    mean_annual = Number(allow_null=True)
    median_hourly = Number(allow_null=True)
    median_annual = Number(allow_null=True)
    median_is_top_coded = Flag(help_text="It is above the highest that BLS publishes.")
    total_wages = Number(allow_null=True)
    wage_source = Name()


class OccupationFilters(Paging):
    title = Text(required=False, help_text="Only the one that this title, or code, stands for.")


class OccupationFile(Shape):
    kind = Text()
    name = Text()
    release = Name()
    rows = Whole()
    sha256 = Text()
    imported_at = Moment()


class OccupationFiles(Shape):
    imported = OccupationFile(many=True)
    lacking = List(child=Text(), help_text="The names of those not imported yet.")


class NewMeaning(Shape):
    title = Text(help_text="As tasks have it.")
    means = Name(help_text="A published title or code. Null takes back what was said.")


class Meaning(Shape):
    title = Text()
    occupation = PublishedOccupation(allow_null=True)


class OnetTask(Shape):
    number = Whole(help_text="O*NET's Task ID.")
    code = Text(source="occupation.code")
    occupation = Name(source="occupation.title")
    statement = Text()
    is_core = Flag()
    is_current = Flag(help_text="The release imported last has it.")


class OnetTasks(Shape):
    onet_tasks = OnetTask(many=True)


class OnetTaskFilters(Paging):
    code = Text(required=False, help_text="O*NET's code of an occupation.")


class OnetSearch(Shape):
    words = Text(default="")
    occupation = Text(default="", help_text="A title, whose tasks are preferred.")
    most = Whole(min_value=1, max_value=100, default=20, help_text="There are no further pages.")


class NewTies(Shape):
    numbers = List(child=Whole(min_value=0, max_value=2**31 - 1), max_length=tying.MOST_TIES)


class WhichCoverage(Shape):
    table = Choice(TABLES, default="sectors")


@route("GET occupations/", query=OccupationFilters, gives=page_of(PublishedOccupation))
def list_occupations(call: Call) -> Page[Facts]:
    """GDPval's 44 occupations and those imported, by code."""
    directory = Directory()
    found = [directory.facts_for(call.query["title"])] if "title" in call.query else directory.all
    return call.page_among(filter(None, found), lambda facts: facts.id)


@route("GET occupations/files/", gives=OccupationFiles)
def get_occupation_files(call: Call) -> dict[str, Any]:
    """Which of O*NET's and BLS's files have been imported."""
    files = imported_files()
    return {
        "imported": [file for _, file in files if file],
        "lacking": [kind.file_name for kind, file in files if file is None],
    }


@route("PUT occupations/meaning/", takes=NewMeaning, gives=Meaning)
def set_occupation_meaning(call: Call) -> dict[str, Any]:
    """Say which published occupation a title means, in every set."""
    occupation = Occupation.objects.filter(key=occupation_key(call.body["title"])).first()
    if occupation is None:
        raise Refusal(f"No task has the occupation “{call.body['title']}”.")
    tying.set_meaning(occupation=occupation, means=call.body["means"] or "", actor=call.actor)
    return {"title": occupation.title, "occupation": Directory().facts_for(occupation.title)}


@route("GET onet-tasks/", query=OnetTaskFilters, gives=page_of(OnetTask))
def list_onet_tasks(call: Call) -> Page[models.OnetTask]:
    """The imported O*NET tasks, by number."""
    tasks = models.OnetTask.objects.select_related("occupation")
    return call.page(tasks.filter(**call.filters(code="occupation__code")), "number")


@route("GET onet-tasks/search/", query=OnetSearch, gives=OnetTasks)
def search_onet_tasks(call: Call) -> dict[str, Any]:
    """The O*NET tasks that best match some words, best first."""
    words, title, most = (call.query[name] for name in ("words", "occupation", "most"))
    return {"onet_tasks": finding.search(words, occupation_title=title, limit=most)}


@route(f"GET {_TIES}", gives=OnetTasks)
def get_ties(call: Call, task: Task) -> dict[str, Any]:
    """The O*NET tasks that a task is tied to."""
    return {"onet_tasks": tying.tied_to(task)}


@route(f"PUT {_TIES}", takes=NewTies, gives=OnetTasks)
def set_ties(call: Call, task: Task) -> dict[str, Any]:
    """Replace the O*NET tasks that a task is tied to.

    This makes no new version of the task.
    """
    tying.set_ties(task=task, numbers=call.body["numbers"], actor=call.actor)
    return get_ties(call, task)


@route(f"{_COVERAGE}.csv", query=WhichCoverage, downloads=CSV)
def download_coverage_as_csv(call: Call, task_set: TaskSet) -> HttpResponse:
    """One table of a set's coverage, in UTF-8 with a byte order mark."""
    text = TABLES[call.query["table"]].csv(Coverage(task_set))
    return HttpResponse(text, content_type="text/csv; charset=utf-8")


@route(f"{_COVERAGE}.json", query=WhichCoverage, downloads=_ROWS)
def download_coverage_as_json(call: Call, task_set: TaskSet) -> HttpResponse:
    """The same, with an object for each row and the CSV's columns as its keys."""
    return JsonResponse(TABLES[call.query["table"]].records(Coverage(task_set)), safe=False)

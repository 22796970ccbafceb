"""A set's coverage, and what its titles mean."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models.functions import Left
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_POST, require_safe

from accounts import refusals
from accounts.access import SignedInRequest, administrators_only
from accounts.models import Occupation
from blindgrade.errors import Refusal
from tasks.models import TaskSet
from tasks.occupations import kinds
from tasks.occupations.coverage import Coverage, TaskRow
from tasks.occupations.coverage_tables import TABLES
from tasks.occupations.models import Activity
from tasks.occupations.sources import lacking, releases
from tasks.occupations.tying import set_meaning

_PAGE = 100
_MOST_TITLES = 30
_NEEDS = {
    "onet-tasks": (kinds.TASKS, kinds.OCCUPATIONS),
    "activities": (kinds.TASKS, kinds.LINKS, kinds.DETAILED, kinds.INTERMEDIATE, kinds.GENERALIZED),
}
_SHOWN = {"": "All", "covered": "Covered", "gaps": "Gaps"}


@administrators_only
@require_safe
def coverage_page(request: SignedInRequest, set_id: int) -> HttpResponse:
    coverage, table, absent = _coverage(set_id), _table_asked_for(request), lacking()
    rows = _rows(coverage, table, request)
    shown = request.GET.get("show", "")
    is_covered = [(row.tally if table == "occupations" else row).tasks for row in rows or []]
    if rows and shown in ("covered", "gaps"):
        wanted = shown == "covered"
        rows = [row for row, has in zip(rows, is_covered, strict=True) if bool(has) == wanted]
    covered = sum(map(bool, is_covered))
    counts = len(is_covered), covered, len(is_covered) - covered
    listed = TABLES[table].rows(coverage) if rows is None else rows
    page = Paginator(listed, _PAGE).get_page(request.GET.get("page"))
    context = {
        **_summary(coverage),
        "table": table,
        "tables": TABLES,
        "page": page,
        "tasks": _with_excerpts(coverage, list(page)) if table == "tasks" else [],
        "filters": [(*one, n) for one, n in zip(_SHOWN.items(), counts, strict=True) if is_covered],
        "here": request.GET,
        "shown": shown,
        "level": _level_asked_for(request),
        "levels": Activity.Level.choices,
        "code": request.GET.get("occupation", ""),
        "needs": [kind for kind in _NEEDS.get(table, ()) if kind in absent],
        "rests_on_ties": table in _NEEDS,
        "has_onet": kinds.TASKS not in absent,
        "has_wages": kinds.WAGES not in absent,
        "releases": releases(),
    }
    return render(request, "occupations/coverage.html", context)


@administrators_only
@require_safe
def coverage_csv(request: SignedInRequest, set_id: int) -> HttpResponse:
    coverage, table = _coverage(set_id), _table_asked_for(request)
    name = content_disposition_header(True, f"coverage-{table}.csv") or ""
    return HttpResponse(
        TABLES[table].csv(coverage),
        content_type="text/csv; charset=utf-8",
        headers={"Content-Disposition": name},
    )


@administrators_only
@require_POST
def save_meaning(request: SignedInRequest, set_id: int) -> HttpResponse:
    ids = {str(one.occupation_id): one.occupation_id for one in _coverage(set_id).titles}
    with refusals.shown_as_message(request):
        if (pk := ids.get(request.POST.get("occupation", ""))) is None:
            raise Refusal("No task of this set has that occupation any more.")
        occupation = Occupation.objects.get(pk=pk)
        means = request.POST.get("means", "")
        facts = set_meaning(occupation=occupation, means=means, actor=request.user)
        told = f"now means {facts.title} ({facts.code})" if facts else "is no longer matched by you"
        messages.success(request, f"“{occupation}” {told}.")
    return redirect("coverage", set_id)


def _coverage(set_id: int) -> Coverage:
    return Coverage(get_object_or_404(TaskSet.listed(), pk=set_id))


def _table_asked_for(request: SignedInRequest) -> str:
    if (table := request.GET.get("table", "sectors")) not in TABLES:
        raise Http404
    return table


def _level_asked_for(request: SignedInRequest) -> str:
    level = request.GET.get("level", "")
    return level if level in Activity.Level.values else Activity.Level.GENERALIZED


def _rows(coverage: Coverage, table: str, request: SignedInRequest) -> Sequence[Any] | None:
    """Of the tables that can be split into what is covered and the gaps."""
    if table == "activities":
        level = _level_asked_for(request)
        rows = (one for one in coverage.activities if one.level == level)
        return sorted(rows, key=lambda one: not one.is_in_reach)
    if table == "onet-tasks":
        facts = coverage.directory.facts_of(request.GET.get("occupation", ""))
        return [one for one in coverage.onet_tasks if not facts or one.code in facts.onet_codes]
    return coverage.occupations if table == "occupations" else None


def _with_excerpts(coverage: Coverage, rows: list[TaskRow]) -> list[tuple[TaskRow, str]]:
    versions = coverage.task_set.current_versions().filter(task__in=[one.id for one in rows])
    excerpts = dict(versions.values_list("task", Left("prompt", 200)))
    return [(one, excerpts.get(one.id, "")) for one in rows]


def _summary(coverage: Coverage) -> dict[str, Any]:
    sectors, tasks = coverage.sectors, coverage.tasks
    own = [one for one in coverage.onet_tasks if one.is_own]
    to_match = [one for one in coverage.titles if one.is_said or not one.facts]
    to_match.sort(key=lambda one: one.facts is not None)
    return {
        "task_set": coverage.task_set,
        "coverage": coverage,
        "sectors_covered": sum(bool(one.occupations_covered) for one in sectors),
        "occupations_covered": sum(one.occupations_covered for one in sectors),
        "others_covered": sum(not one.facts.sector for one in coverage.occupations),
        "own_onet_tasks": len(own),
        "onet_tasks_covered": sum(bool(one.tasks) for one in own),
        "other_onet_tasks": len(coverage.onet_tasks) - len(own),
        "untied": coverage.tally.untied,
        "without_occupation": sum(not one.occupation for one in tasks),
        "outside": sum(not (one.facts and one.facts.sector) for one in tasks),
        "unknowns": Counter(one.why_unknown for one in tasks if one.value is None).most_common(),
        "to_match": to_match[:_MOST_TITLES],
        "more_to_match": len(to_match[_MOST_TITLES:]),
    }

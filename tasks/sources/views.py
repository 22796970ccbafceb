from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.contrib import messages
from django.core.files.move import file_move_safe
from django.core.files.uploadedfile import TemporaryUploadedFile
from django.core.paginator import Paginator
from django.db.models import Count
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from accounts import refusals
from accounts.access import SignedInRequest, administrators_only
from tasks import storage
from tasks.models import TaskSet
from tasks.sources.catalogue import catalogue_of, task_set_named
from tasks.sources.forms import SubmissionForm, TaskSetForm
from tasks.sources.importing import ImportReport, import_deliverables, import_tasks
from tasks.sources.models import Generation, System
from tasks.sources.pages.batch_lists import page_of_batches

TASKS_A_PAGE = 50


@administrators_only
def task_sets(request: SignedInRequest) -> HttpResponse:
    form = TaskSetForm(request.POST, request.FILES) if request.method == "POST" else TaskSetForm()
    if form.is_valid():
        fields = dict(form.cleaned_data)
        with refusals.shown_in(form), _set_apart(fields.pop("file")) as path:
            _show(request, import_tasks(path=path, actor=request.user, **fields))
            return redirect("task-set", task_set_named(fields["set_name"]).pk)
    rows = TaskSet.listed().annotate(task_count=Count("tasks")).order_by("name")
    return render(request, "sources/task_sets.html", {"task_sets": rows, "form": form})


@administrators_only
def task_set_page(request: SignedInRequest, set_id: int) -> HttpResponse:
    task_set = get_object_or_404(TaskSet.listed(), pk=set_id)
    posted = request.method == "POST"
    form = SubmissionForm(request.POST, request.FILES) if posted else SubmissionForm()
    if form.is_valid():
        fields = dict(form.cleaned_data)
        with refusals.shown_in(form), _set_apart(fields.pop("file")) as path:
            report = import_deliverables(path=path, task_set=task_set, actor=request.user, **fields)
            _show(request, report)
            return redirect("task-set", task_set.pk)
    catalogue = catalogue_of(task_set)
    system_ids = dict(System.objects.values_list("name", "pk"))
    context = {
        "task_set": task_set,
        "systems": [(row, system_ids[row.name]) for row in catalogue.systems],
        "batches": page_of_batches(request, Generation.objects.filter(task_set=task_set)),
        "page": Paginator(catalogue.tasks, TASKS_A_PAGE).get_page(request.GET.get("page")),
        "form": form,
    }
    return render(request, "sources/task_set.html", context)


@contextmanager
def _set_apart(upload: TemporaryUploadedFile) -> Iterator[Path]:
    """A lone table names files beside it and one folder up, so both must be empty."""
    with storage.scratch_folder() as scratch:
        path = Path(scratch) / "upload" / "table" / f"upload{Path(upload.name or '').suffix[:16]}"
        path.parent.mkdir(parents=True)
        file_move_safe(upload.temporary_file_path(), str(path))
        yield path


def _show(request: SignedInRequest, report: ImportReport) -> None:
    messages.success(request, "\n".join(report.lines))
    for warning in report.warnings:
        messages.warning(request, warning)

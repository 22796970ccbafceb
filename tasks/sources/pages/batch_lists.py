"""A list of batches, for the pages that lead to them."""

from dataclasses import dataclass

from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.http import HttpRequest

from tasks.inference.progress import Progress, progress_of
from tasks.sources.models import Generation

BATCHES_A_PAGE = 8


@dataclass(frozen=True)
class BatchList:
    page: "Page[Generation]"
    rows: list[tuple[Generation, Progress]]


def page_of_batches(request: HttpRequest, generations: QuerySet[Generation]) -> BatchList:
    newest = generations.select_related("batch", "system", "task_set").order_by("-pk")
    page = Paginator(newest, BATCHES_A_PAGE).get_page(request.GET.get("batches"))
    return BatchList(page, [(one, progress_of(one.pk)) for one in page])

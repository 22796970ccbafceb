"""Seats and judgments speak of candidates by position, in JSON that the database cannot check."""

from collections.abc import Iterator

from django.db.models import Count, IntegerField, Max, OuterRef, Subquery
from django.db.models.functions import Coalesce

from config.operations.verifying.rules import sentence
from grading.models import Candidate, Comparison, Judgment, Seat
from tasks.models import RubricItem

_MISCREDITED = "Its verdict can be credited to the wrong system"


def position_faults() -> Iterator[str]:
    return (fault for check in (_gaps, _seats, _judgments) for fault in check())


def _gaps() -> Iterator[str]:
    counted = Comparison.objects.annotate(n=Count("candidates"), last=Max("candidates__position"))
    for pk, study, sides, last in counted.values_list("pk", "study__name", "n", "last").iterator():
        if sides and last != sides - 1:
            yield sentence("comparison", pk, "lacks a deliverable", "Its verdicts are void", study)


def _seats() -> Iterator[str]:
    seats = Seat.objects.annotate(sides=_count(Candidate, comparison="comparison")).order_by("pk")
    wanted = seats.values_list("pk", "study__name", "display_order", "sides")
    for pk, study, order, sides in wanted.iterator():
        if not _is_order(order, sides):
            fault = "does not show each of its deliverables once"
            yield sentence("seat", pk, fault, "Its grading page can fail", study)


def _judgments() -> Iterator[str]:
    judgments = Judgment.objects.order_by("pk").annotate(
        sides=_count(Candidate, comparison="comparison"),
        items=_count(RubricItem, version="comparison__version"),
    )
    wanted = judgments.values_list(
        *("pk", "comparison__study__name", "sides", "items", "assignment__seat__display_order"),
        *("display_order", "ranks", "reasons", "severities", "rubric_marks"),
    )
    for pk, study, sides, items, shown, order, ranks, *answers, marks in wanted.iterator():
        if not _are_ranks(ranks, sides):
            fault = f"does not give a rank to each of its {sides} deliverables"
            yield sentence("judgment", pk, fault, "The study's results can fail or be wrong", study)
        if not _is_order(order, sides) or shown not in (None, order):
            fault = "does not have the order in which its deliverables were shown"
            yield sentence("judgment", pk, fault, _MISCREDITED, study)
        if not (
            all(answer == [] or _is_list(answer, sides) for answer in (*answers, marks))
            and all(_is_list(own, items) for own in marks)
        ):
            fault = "has answers or rubric marks that do not fit its deliverables and rubric"
            yield sentence("judgment", pk, fault, "Reasons and rubric scores can be wrong", study)


def _count(model: type[Candidate | RubricItem], **link: str) -> Coalesce:
    ((own, outer),) = link.items()
    rows = model.objects.filter(**{own: OuterRef(outer)}).order_by().values(own)
    return Coalesce(Subquery(rows.annotate(n=Count("pk")).values("n"), IntegerField()), 0)


def _is_list(value: object, length: int) -> bool:
    return isinstance(value, list) and len(value) == length


def _is_order(order: list[object], sides: int) -> bool:
    return _is_list(order, sides) and all(position in order for position in range(sides))


def _are_ranks(ranks: list[object], sides: int) -> bool:
    return _is_list(ranks, sides) and 1 in ranks and all(r in range(1, sides + 1) for r in ranks)

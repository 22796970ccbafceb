"""A set's reviews as a table. People are in it by pseudonym."""

from collections.abc import Iterator

from django.db.models import F, QuerySet

from accounts import audit
from accounts.models import Person
from blindgrade.tables import write_csv
from tasks.sources.reviewing.models import Review

COLUMNS = (
    "review",
    "draft",
    "task_id",
    "occupation",
    "round",
    "stage",
    "reviewer",
    "is_by_expert",
    "decision",
    "quality",
    "difficulty",
    "representativeness",
    "comment",
    "remarks",
    "created_at",
)


def reviews_of(set_id: int) -> QuerySet[Review]:
    reviews = Review.objects.filter(stage__task_set=set_id).select_related(
        "round__occupation", "stage"
    )
    return reviews.defer("round__reply").annotate(task_id=F("round__draft__external_id"))


def export_reviews(*, set_id: int, actor: Person | None) -> Iterator[str]:
    audit.record("review.exported", actor=actor, task_set=set_id)
    rows = (
        (
            review.pk,
            review.round.draft_id,
            vars(review)["task_id"],
            review.round.occupation.title,
            review.round.number,
            review.stage_name,
            f"person-{review.reviewer_id}",
            review.is_by_expert,
            review.decision,
            review.quality,
            review.difficulty,
            review.representativeness,
            review.comment,
            "\n".join(f"{remark['label']}: {remark['text']}" for remark in review.remarks),
            review.created_at.isoformat(timespec="seconds"),
        )
        for review in reviews_of(set_id).iterator()
    )
    return write_csv(COLUMNS, rows)

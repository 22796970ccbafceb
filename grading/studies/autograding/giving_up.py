"""Taking a model's undone work out of a round, so that the round can finish without it.

The work moves to a stopped batch of no round. It keeps its stored responses, and what it has spent
stays against the round's caps. Starting that model again brings it back.
"""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from django.db.models import Exists, OuterRef, Q, QuerySet

from blindgrade.errors import Refusal
from grading.autograder.models import Assessment, Judge, Round, Sorter
from grading.autograder.planning import Plan
from tasks.inference import batches
from tasks.inference.caps import Caps
from tasks.inference.models import Batch, Call, Configuration, Conversation, Item
from tasks.inference.pricing import has_price
from tasks.inference.progress import progress_of
from tasks.models import Job


@dataclass(frozen=True)
class Leftover:
    """What one model has not done in a round."""

    name: str
    configuration: Configuration
    count: int


def leftovers_of(round: Round) -> list[Leftover]:
    counts = Counter(_undone(round).values_list("configuration", flat=True))
    which = {"study": round.study_id, "configuration__in": counts}
    names: Iterable[tuple[int, str]]
    if round.kind == Round.Kind.SORTING:
        names = Sorter.objects.filter(**which).order_by("pk").values_list("configuration", "name")
    else:
        judges = Judge.objects.filter(**which).order_by("pk")
        names = judges.values_list("configuration", "grader__name")
    configurations = Configuration.objects.in_bulk(counts)
    return [Leftover(name, configurations[pk], counts[pk]) for pk, name in dict(names).items()]


def left_behind(plan: Plan) -> list[Leftover]:
    """In the round that the plan joins, of the models that it does not ask for."""
    asked = {share.member.configuration.pk for share in plan.shares}
    found = leftovers_of(plan.continues) if plan.continues else []
    return [one for one in found if one.configuration.pk not in asked]


def last_turned_away(round: Round) -> int | None:
    """The configuration whose request was the round's last to be refused by its server."""
    refused = _undone(round).filter(calls__state=Call.State.TURNED_AWAY)
    return refused.order_by("calls__pk").values_list("configuration", flat=True).last()


def set_aside(round: Round, configuration_ids: Collection[int]) -> list[Leftover]:
    """The caller holds the study's lock."""
    batch = batches.locked(round.pk)
    if progress_of(round.pk).is_under_way:
        raise Refusal("The batch is under way. Stop it, or let it end, and then give the work up.")
    leftovers = [one for one in leftovers_of(round) if one.configuration.pk in configuration_ids]
    if not leftovers:
        return []
    aside = Batch.objects.create(stop=Batch.Stop.CANCELLED, cause="It was given up.")
    # A model with no price goes with its finished work too, which would bar a cap in dollars.
    unpriced = [one.configuration for one in leftovers if not has_price(one.configuration)]
    theirs = Conversation.objects.filter(
        ~Q(job__state=Job.State.DONE) | Q(configuration__in=unpriced),
        item__batch=round.pk,
        configuration__in=configuration_ids,
    )
    Item.objects.filter(pk__in=theirs.values("item")).update(batch=aside)
    batches.stop_batch(batch_id=aside.pk, stop=Batch.Stop.CANCELLED, cause=aside.cause)
    if batch.stop == Batch.Stop.FAULT:  # if it was another model's, a resume finds it again
        Batch.objects.filter(pk=round.pk).update(stop=Batch.Stop.CANCELLED, cause="It was stopped.")
    return leftovers


def take_back(plan: Plan, round: Round) -> None:
    """Bring into the round what the plan wants of the work that was given up."""
    wanted = {item for share in plan.shares for item in share.unfinished.values()}
    if items := wanted - set(Item.objects.filter(batch=round.pk).values_list("pk", flat=True)):
        Item.objects.filter(pk__in=items).update(batch=round.pk)
        batches.resume_batch(batch_id=round.pk, item_ids=items, failed_too=True)


def given_up(assessments: QuerySet[Assessment]) -> QuerySet[Assessment]:
    in_a_round = Exists(Round.objects.filter(batch=OuterRef("item__batch")))
    return assessments.exclude(job__state=Job.State.DONE).filter(~in_a_round)


def check_dollar_cap(caps: Caps | None, leftovers: list[Leftover]) -> None:
    """The batch would refuse it too, but without saying that the model can be given up."""
    for one in leftovers if caps and (caps.cost_cap or caps.item_cost_cap) else ():
        if not has_price(one.configuration):
            raise Refusal(
                f"“{one.name}” has work left in this batch and no price, so a cap in dollars "
                "cannot hold. Set its prices, give a cap in tokens, or give it up: on the "
                "Autograder tab, or with `blindgrade autograde --give-up`."
            )


def _undone(round: Round) -> QuerySet[Conversation]:
    return Conversation.objects.filter(item__batch=round.pk).exclude(job__state=Job.State.DONE)

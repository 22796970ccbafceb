"""Starting, stopping and resuming a study's automated judging, or the sorting of its critiques.

A locked study takes both, since neither changes a person's judgment or any count of them.
"""

from collections.abc import Collection, Sequence
from dataclasses import asdict

from django.db import transaction

from accounts import audit
from accounts.models import Person
from blindgrade.errors import Refusal
from grading.autograder.models import Round
from grading.autograder.planning import Member, Plan, latest_round, plan_round
from grading.autograder.queueing import queue_plan
from grading.models import Study
from grading.studies.autograding import giving_up
from tasks.inference import batches
from tasks.inference.caps import Caps
from tasks.inference.models import Batch
from tasks.inference.progress import ItemState, Progress, progress_of
from tasks.sources.generating.systems import configuration_of
from tasks.sources.models import System

JUDGING, SORTING = Round.Kind.JUDGING.value, Round.Kind.SORTING.value


def plan_autograding(
    *, study: Study, systems: Sequence[System], kind: str = JUDGING, most: int | None = None
) -> Plan:
    """Only a system's model and its settings are used, and not its scaffold."""
    members: dict[int, Member] = {}
    for system in systems:
        configuration = configuration_of(system)
        member = members.setdefault(configuration.pk, Member(system.name, configuration))
        if member.name != system.name:
            raise Refusal(
                f"“{member.name}” and “{system}” are the same model with the same settings, "
                "and so the same judge. Choose one of them."
            )
    if not members:
        raise Refusal("Choose a model. Add one with `blindgrade system add`.")
    if kind == SORTING and len(members) > 1:
        raise Refusal("One model sorts the critiques. Choose one.")
    return plan_round(study=study, kind=kind, members=list(members.values()), most=most)


@transaction.atomic
def start_autograding(
    *,
    study: Study,
    systems: Sequence[System],
    kind: str = JUDGING,
    most: int | None = None,
    caps: Caps | None = None,
    expected_new: int | None = None,
    actor: Person | None = None,
) -> Round | None:
    """Queue what is missing, or return None if nothing is. Several systems are a panel.

    An unfinished round goes on, with its failures too. It keeps its caps unless `caps` is given.
    `expected_new` is the `Plan.new` that an estimate was shown for: no more than that is started.
    """
    plan = plan_autograding(study=_held(study), systems=systems, kind=kind, most=most)
    if not plan.to_do:
        return None
    if expected_new is not None and plan.new > expected_new:
        raise Refusal("There is more to do than was estimated, so nothing was started. Look again.")
    giving_up.check_dollar_cap(caps, giving_up.left_behind(plan))
    round = queue_plan(plan=plan, caps=caps)
    giving_up.take_back(plan, round)
    names = [share.member.name for share in plan.shares]
    _record("started", round, actor, caps, models=names, jobs=plan.to_do)
    return round


@transaction.atomic
def stop_autograding(*, study: Study, kind: str = JUDGING, actor: Person | None = None) -> bool:
    """Says whether any was under way. Requests end within seconds, and all can be resumed."""
    if not (round := latest_round(_held(study), kind)):
        return False
    batches.locked(round.pk)
    if is_under_way := progress_of(round.pk).is_under_way:
        batches.stop_batch(batch_id=round.pk, stop=Batch.Stop.CANCELLED, cause="It was stopped.")
        _record("stopped", round, actor)
    return is_under_way


@transaction.atomic
def resume_autograding(
    *, study: Study, kind: str = JUDGING, caps: Caps | None = None, actor: Person | None = None
) -> None:
    """Go on with what is stopped. `caps` replaces all of the round's, also while it runs."""
    round = _begun(study, kind)
    giving_up.check_dollar_cap(caps, giving_up.leftovers_of(round))
    batches.resume_batch(batch_id=round.pk, caps=caps)
    _record("resumed", round, actor, caps)


@transaction.atomic
def retry_failed(
    *,
    study: Study,
    kind: str = JUDGING,
    item_ids: Collection[int] | None = None,
    actor: Person | None = None,
) -> int:
    """All that failed, or some. Returns how many are tried again."""
    round = _begun(study, kind)
    batches.locked(round.pk)
    items = progress_of(round.pk).items
    chosen = [item for item in items if item_ids is None or item in item_ids]
    if failed := [item for item in chosen if items[item].state == ItemState.FAILED]:
        batches.resume_batch(batch_id=round.pk, item_ids=failed, failed_too=True)
        _record("retried", round, actor, jobs=len(failed))
    return len(failed)


@transaction.atomic
def give_up(
    *,
    study: Study,
    configuration_ids: Collection[int],
    kind: str = JUDGING,
    actor: Person | None = None,
) -> list[giving_up.Leftover]:
    """Take these models' stopped and failed work out of the round. What they have done stands."""
    round = _begun(study, kind)
    if leftovers := giving_up.set_aside(round, configuration_ids):
        names, jobs = [one.name for one in leftovers], sum(one.count for one in leftovers)
        _record("given-up", round, actor, models=names, jobs=jobs)
    return leftovers


def autograding_progress(*, study: Study, kind: str = JUDGING) -> Progress | None:
    """Of the latest round. `tallies.tallies_of` has each judge's outcomes over all rounds."""
    round = latest_round(study, kind)
    return progress_of(round.pk) if round else None


def _held(study: Study) -> Study:
    if current := Study.objects.select_for_update(no_key=True).filter(pk=study.pk).first():
        return current
    raise Refusal(f"The study “{study}” no longer exists.")


def _begun(study: Study, kind: str) -> Round:
    if round := latest_round(_held(study), kind):
        return round
    raise Refusal(f"No {kind} by a model has been started in “{study}”.")


def _record(
    deed: str, round: Round, actor: Person | None, caps: Caps | None = None, **more: object
) -> None:
    audit.record(
        f"autograding.{deed}",
        actor=actor,
        study=round.study_id,
        work=str(round.kind),
        batch=round.pk,
        **{name: float(cap) for name, cap in asdict(caps or Caps()).items() if cap},
        **more,
    )

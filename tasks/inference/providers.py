"""How many conversations may be under way with one host, over all workers."""

from django.db import transaction

from accounts import audit
from accounts.models import Person
from blindgrade.agent.checks import check_number
from tasks.jobs.queueing import wake_workers
from tasks.models import Throttle

DEFAULT_LIMIT = 24  # fewer than a worker's threads, so that one provider cannot take them all
HIGHEST_LIMIT = 1000


def throttle_for(host: str) -> Throttle:
    return Throttle.objects.get_or_create(name=host, defaults={"limit": DEFAULT_LIMIT})[0]


@transaction.atomic
def set_provider_limit(*, host: str, limit: int, actor: Person | None = None) -> None:
    """It holds from the next job on. Those under way go on."""
    check_number("The limit on runs at once", limit, least=1, most=HIGHEST_LIMIT, whole=True)
    if Throttle.objects.filter(pk=throttle_for(host).pk).exclude(limit=limit).update(limit=limit):
        audit.record("provider.limit-set", actor=actor, host=host, limit=limit)
        wake_workers()

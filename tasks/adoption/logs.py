"""Finding and deleting chat logs."""

from django.db import transaction

from accounts import audit
from accounts.models import Person
from blindgrade.errors import Refusal
from tasks.adoption.models import ChatLog


def find_log(name: str) -> ChatLog | None:
    wanted = " ".join(name.split()).casefold()
    names = ChatLog.objects.values_list("pk", "name")
    return ChatLog.objects.filter(pk__in=[pk for pk, n in names if n.casefold() == wanted]).first()


def log_named(name: str) -> ChatLog:
    if log := find_log(name):
        return log
    known = ", ".join(ChatLog.objects.values_list("name", flat=True))
    advice = f"The logs are: {known}." if known else "Add one with `blindgrade import chats`."
    raise Refusal(f"There is no chat log named “{name}”. {advice}")


def require_finished(log: ChatLog) -> None:
    if not log.is_finished:
        raise Refusal(
            f"Only {log.chats_done:,} of the {log.chats:,} chats of “{log}” are mapped, so it has "
            "no figures. Unless its import is still running, run the same command again to go on."
        )


@transaction.atomic
def delete_log(*, log: ChatLog, actor: Person | None) -> None:
    """What its filter cost stays in the ledger."""
    if held := ChatLog.objects.select_for_update().filter(pk=log.pk).first():
        held.delete()
        audit.record("chats.deleted", actor=actor, name=log.name)

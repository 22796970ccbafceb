"""An administrator's second step: a code from an app, or a recovery code."""

import hashlib
import secrets

from django.db import transaction

from accounts import attempts, audit
from accounts.attempts import Visitor
from accounts.models import Attempt, Person, RecoveryCode
from accounts.people import locked, require_active, require_not_erased
from accounts.sessions import end_sessions
from blindgrade.errors import Refusal

RECOVERY_CODES = 10
_LETTERS = "abcdefghjkmnpqrstuvwxyz23456789"  # none that looks like another
_RECOVERY_LENGTH = 16  # 79 bits, so a plain hash is enough, and outlives the secret key
_WRONG = (
    "That code is not right. Type the one that the app shows now. If that fails too, check the "
    "time on your phone."
)


def enrol(*, person: Person, sealed_secret: str, code: str) -> list[str]:
    """The code shows that the app has the secret. Returns recovery codes, which are not kept.

    It replaces the app that `person` had when read, if any. All their sessions end.
    """
    from accounts.sign_in import authenticators  # noqa: PLC0415 (slow to import)

    secret = authenticators.unsealed(sealed_secret)
    if not secret or (step := authenticators.step_of(_tidy(code), secret=secret)) is None:
        raise Refusal(_WRONG)
    replaced = person.totp_secret
    with transaction.atomic():
        person = locked(person)
        require_active(person)
        if not person.is_administrator:
            raise Refusal("Two-step sign-in is for administrators.")
        if person.totp_secret != replaced:
            raise Refusal("Two-step sign-in was changed a moment ago, in another window.")
        person.totp_secret, person.totp_last_step = sealed_secret, step
        person.save(update_fields=["totp_secret", "totp_last_step"])
        end_sessions(person)
        action = "person.totp-replaced" if replaced else "person.totp-enrolled"
        audit.record(action, actor=person, person=person.pk)
        return _new_recovery_codes(person)


def spend_code(*, person: Person, code: str, visitor: Visitor, actor: Person | None) -> bool:
    """Refuses unless it is right and unused. Returns whether it was a recovery code.

    Call outside a transaction, so that a wrong one counts to the limits.
    """
    attempt = attempts.count_attempt(kind=Attempt.Kind.CODE, visitor=visitor)
    code = _tidy(code)
    is_recovery = len(code) == _RECOVERY_LENGTH
    try:
        (_spend_recovery_code if is_recovery else _spend_app_code)(person, code)
    except Refusal:
        # Each one, since whoever gave it had passed the first step, and may stay under the limit.
        is_last = attempts.was_the_last(attempt)
        action = "person.code-limit-reached" if is_last else "person.code-refused"
        audit.record(action, actor=actor, person=person.pk)
        raise
    attempts.note_success(attempt)
    return is_recovery


@transaction.atomic
def replace_recovery_codes(*, person: Person) -> list[str]:
    person = locked(person)
    _require_totp(person)
    audit.record("person.recovery-codes-replaced", actor=person, person=person.pk)
    return _new_recovery_codes(person)


@transaction.atomic
def remove_totp(*, person: Person, actor: Person | None) -> None:
    """By its owner, or from the command line for one who lost it. All their sessions end."""
    person = locked(person)
    require_not_erased(person)
    _require_totp(person)
    forget_totp(person)
    end_sessions(person)
    if actor == person:
        audit.record("person.totp-removed", actor=actor, person=person.pk)
    else:
        attempts.forget(person)
        audit.record("person.totp-reset", actor=actor, person=person.pk)


def forget_totp(person: Person) -> None:
    """The caller holds their lock."""
    person.totp_secret, person.totp_last_step = "", 0
    person.save(update_fields=["totp_secret", "totp_last_step"])
    person.recovery_codes.all().delete()


def _spend_app_code(person: Person, code: str) -> None:
    from accounts.sign_in import authenticators  # noqa: PLC0415 (slow to import)

    _require_totp(person)
    if (secret := authenticators.unsealed(person.totp_secret)) is None:
        raise Refusal(
            "This installation’s secret key has changed, so your app’s codes cannot be checked. "
            "Use a recovery code, or have `blindgrade people reset-totp` run for you."
        )
    if (step := authenticators.step_of(code, secret=secret)) is None:
        raise Refusal(_WRONG)
    # Conditional, so that of two requests with one code only one passes.
    unused = Person.objects.filter(
        pk=person.pk, totp_secret=person.totp_secret, totp_last_step__lt=step
    )
    if not unused.update(totp_last_step=step):
        raise Refusal("That code has been used. Wait for the app to show the next one.")


@transaction.atomic
def _spend_recovery_code(person: Person, code: str) -> None:
    if not person.recovery_codes.filter(code_hash=_hash(code)).delete()[0]:
        raise Refusal("That recovery code is not right, or has been used.")
    audit.record("person.recovery-code-used", actor=person, person=person.pk)


def _new_recovery_codes(person: Person) -> list[str]:
    codes = [
        "-".join("".join(secrets.choice(_LETTERS) for _ in range(4)) for _ in range(4))
        for _ in range(RECOVERY_CODES)
    ]
    person.recovery_codes.all().delete()
    RecoveryCode.objects.bulk_create(
        RecoveryCode(person=person, code_hash=_hash(_tidy(code))) for code in codes
    )
    return codes


def _require_totp(person: Person) -> None:
    if not person.has_totp:
        raise Refusal(f"{person.email} has not set up two-step sign-in.")


def _tidy(code: str) -> str:
    return "".join(code.lower().replace("-", " ").split())


def _hash(code: str) -> str:
    return hashlib.sha256(code.encode(errors="replace")).hexdigest()

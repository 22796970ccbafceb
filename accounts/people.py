from collections.abc import Mapping, Sequence

from django.contrib.auth.hashers import make_password
from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.db import transaction
from django.db.models import QuerySet

from accounts import audit
from accounts.models import EXPERTS, Person, Role
from blindgrade.errors import Refusal
from blindgrade.tables.problems import quoted

ERASED_DOMAIN = "erased.invalid"
MOST_YEARS = 80
_LONGEST_EMAIL = 254
_OTHER_ROLE = {
    (Role.ADMINISTRATOR, Role.GRADER): "{} is an administrator. Administrators can see who made "
    "what, so they never grade. To try the page, use “View as a grader”; to grade, use another "
    "address.",
    (Role.GRADER, Role.ADMINISTRATOR): "{} is a grader. Administrators can see who made what, so "
    "one account cannot be both. Use another address.",
    (Role.VIEWER, Role.GRADER): "{} is a viewer. Viewers see results, so they never grade. Use "
    "another address.",
    (Role.GRADER, Role.VIEWER): "{} is a grader. Viewers see results, so one account cannot be "
    "both. Use another address.",
    (Role.ADMINISTRATOR, Role.VIEWER): "{} is an administrator, and sees results already.",
    (Role.VIEWER, Role.ADMINISTRATOR): "{} is a viewer, and an account has one role. Use another "
    "address.",
    (Role.ADMINISTRATOR, Role.AUTHOR): "{} is an administrator. Administrators can see who made "
    "what, so they neither write nor review. Use another address.",
    (Role.AUTHOR, Role.ADMINISTRATOR): "{} is an author, and may grade. Administrators can see who "
    "made what, so one account cannot be both. Use another address.",
    (Role.VIEWER, Role.AUTHOR): "{} is a viewer. Viewers see results, so they neither write nor "
    "review. Use another address.",
    (Role.AUTHOR, Role.VIEWER): "{} is an author, and may grade. Viewers see results, so one "
    "account cannot be both. Use another address.",
}


def clean_email(email: str) -> str:
    email = email.strip().lower()
    if len(email) > _LONGEST_EMAIL:
        raise Refusal(f"An e-mail address can have at most {_LONGEST_EMAIL} characters.")
    try:
        validate_email(email)
    except ValidationError:
        raise Refusal(f"{quoted(email, most=_LONGEST_EMAIL)} is not an e-mail address.") from None
    if email.endswith(f"@{ERASED_DOMAIN}"):
        raise Refusal(f"“{email}” stands for a person who was erased.")
    return email


def person_for(*, email: str, role: Role) -> Person:
    """Find or add the person with this address. A new one has no password yet."""
    email = clean_email(email)
    person, created = Person.objects.get_or_create(email=email, defaults={"role": role})
    if created:
        person.set_unusable_password()
        person.save(update_fields=["password"])
    require_role(person, role)
    return person


def people_for(*, emails: Sequence[str], role: Role) -> dict[str, Person]:
    """Find or add many, by clean address, and lock them. The caller checks their roles."""
    new = [Person(email=email, role=role, password=make_password(None)) for email in sorted(emails)]
    Person.objects.bulk_create(new, ignore_conflicts=True)
    return {person.email: person for person in all_locked(Person.objects.filter(email__in=emails))}


def person_with(email: str) -> Person:
    email = clean_email(email)
    if person := Person.objects.filter(email__iexact=email).first():
        return person
    raise Refusal(f"Nobody has the address {email}. `blindgrade people list` shows everyone.")


def has_administrator() -> bool:
    return Person.objects.filter(role=Role.ADMINISTRATOR).exists()


def require_role(person: Person, role: Role) -> None:
    """A grader will do for an author, and an author for a grader."""
    if person.role != role and not (person.is_expert and role in EXPERTS):
        raise Refusal(_OTHER_ROLE[Role(person.role), role].format(person.email))


def require_active(person: Person) -> None:
    require_not_erased(person)
    if not person.is_active:
        raise Refusal(
            f"{person.email} is deactivated. Reactivate them first, on the People page or with "
            "`blindgrade people reactivate`."
        )


def require_not_erased(person: Person) -> None:
    if person.erased_at:
        raise Refusal("This person was erased, and that cannot be undone.")


def forget_identity(person: Person) -> None:
    """Their account at the provider. The caller holds their lock."""
    person.oidc_issuer = person.oidc_subject = ""
    person.save(update_fields=["oidc_issuer", "oidc_subject"])


def locked(person: Person) -> Person:
    """The row as it now is, held until the transaction ends. Take it before their links."""
    return Person.objects.select_for_update(no_key=True).get(pk=person.pk)


def all_locked(people: QuerySet[Person]) -> list[Person]:
    return list(people.select_for_update(no_key=True).order_by("pk"))


def locked_to_shut_out(person: Person, *, actor: Person | None) -> Person:
    """As `locked`, but refuses if no administrator would be left who can sign in."""
    if not person.is_administrator:
        return locked(person)
    # Holding them all keeps two administrators from shutting each other out at once.
    administrators = all_locked(Person.objects.filter(role=Role.ADMINISTRATOR))
    if not any(
        other != person and other.is_active and (other == actor or other.can_sign_in)
        for other in administrators
    ):
        raise Refusal(
            f"That would lock out {person.name}, the last administrator. Add another first, and "
            "wait until they have chosen a password."
        )
    if person == actor:
        raise Refusal("That would lock you out. Ask another administrator to do it.")
    return locked(person)


@transaction.atomic
def set_experience(*, person: Person, years: int | None, actor: Person | None) -> None:
    person = locked(person)
    require_not_erased(person)
    if not person.is_expert:
        raise Refusal(f"{person.email} is not a grader, so has no years of experience to keep.")
    if years is not None and not 0 <= years <= MOST_YEARS:
        raise Refusal(f"Years of experience go from 0 to {MOST_YEARS}.")
    save_experience({person: years}, actor=actor)


def save_experience(years: Mapping[Person, int | None], *, actor: Person | None) -> None:
    """The caller holds their locks, and has checked the numbers."""
    changed = [person for person in years if person.years_of_experience != years[person]]
    for number in {years[person] for person in changed}:
        alike = [person.pk for person in changed if years[person] == number]
        Person.objects.filter(pk__in=alike).update(years_of_experience=number)
    for person in changed:
        # Not the number: the log is never rewritten, and erasing must leave none.
        audit.record("person.experience-set", actor=actor, person=person.pk)

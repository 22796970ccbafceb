from django.core.exceptions import ValidationError
from django.core.validators import validate_email

from accounts.models import Person, Role
from blindgrade.errors import Refusal

_LONGEST_EMAIL = 254
_OTHER_ROLE = {
    Role.GRADER: "{} is an administrator. Administrators can see who made what, so they never "
    "grade. To try the page, use “View as a grader”; to grade, use another address.",
    Role.ADMINISTRATOR: "{} is a grader. Administrators can see who made what, so one account "
    "cannot be both. Use another address.",
}


def person_for(*, email: str, role: Role) -> Person:
    """Find or add the person with this address. A new one has no password yet."""
    email = email.strip().lower()
    try:
        validate_email(email)
    except ValidationError:
        raise Refusal(f"“{email}” is not an e-mail address.") from None
    if len(email) > _LONGEST_EMAIL:
        raise Refusal(f"An e-mail address can have at most {_LONGEST_EMAIL} characters.")
    person, created = Person.objects.get_or_create(email=email, defaults={"role": role})
    if created:
        person.set_unusable_password()
        person.save(update_fields=["password"])
    if person.role != role:
        raise Refusal(_OTHER_ROLE[role].format(email))
    return person


def has_administrator() -> bool:
    return Person.objects.filter(role=Role.ADMINISTRATOR).exists()

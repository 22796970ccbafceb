from collections.abc import Sequence
from typing import Any

from accounts import admission, invitations, models
from accounts.people import MOST_YEARS, set_experience
from accounts.sign_in import identities
from accounts.states import Account, State, account_of, accounts_of
from blindgrade.errors import Refusal
from config.api.endpoints import Call, Routes
from config.api.fields import Choice, Flag, Id, Moment, Shape, Text, Whole
from config.api.paging import Page, Paging, page_of
from grading.studies.roster import leaving

route = Routes("People")


class Email(Text):
    def __init__(self, **options: Any) -> None:
        super().__init__(allow_null=True, help_text="Null once they are erased.", **options)

    def to_representation(self, value: Any) -> Any:
        return None if value.erased_at else value.email


class Person(Shape):
    id = Id(source="person.id")
    email = Email(source="person")
    role = Choice(models.Role, source="person.role")
    state = Choice(State)
    years_of_experience = Whole(source="person.years_of_experience", allow_null=True)
    link_works_until = Moment(allow_null=True)
    is_locked_out = Flag(source="is_held_back", help_text="By the limits on wrong passwords.")
    last_signed_in_at = Moment(source="person.last_login", allow_null=True)


class PersonFilters(Paging):
    role = Choice(models.Role, required=False)
    email = Text(required=False)


class Link(Shape):
    """It lets its holder in, and is shown only in the answer to the request that made it."""

    person = Id()
    email = Text()
    url = Text()
    expires_at = Moment()
    was_mailed = Flag(source="mailed")
    mail_failure = Text(source="failure")
    warning = Text()


class LinkOptions(Shape):
    days = Whole(min_value=1, max_value=invitations.MOST_DAYS, default=invitations.LIFETIME.days)
    mail = Flag(default=True, help_text="Send it by e-mail too, if SMTP is set.")


class NewPerson(LinkOptions):
    email = Text()
    role = Choice([models.Role.VIEWER])


class NewLink(LinkOptions):
    end_password = Flag(default=False, help_text="End their password and sessions now.")


class Experience(Shape):
    years_of_experience = Whole(min_value=0, max_value=MOST_YEARS, allow_null=True)


def link_options(call: Call) -> dict[str, Any]:
    lifetime = invitations.lifetime_of(call.body["days"])
    return {"lifetime": lifetime, "mail": call.body["mail"], "actor": call.actor}


def described_links(links: Sequence[invitations.SentLink]) -> list[dict[str, Any]]:
    people = models.Person.objects.filter(email__in=[link.email for link in links])
    ids = dict(people.values_list("email", "pk"))
    return [vars(link) | {"person": ids[link.email], "warning": link.warning} for link in links]


def accounts_by_id(people: Sequence[models.Person]) -> dict[int, Account]:
    accounts = accounts_of(models.Person.objects.filter(pk__in=[one.pk for one in people]))
    return {account.person.pk: account for account in accounts}


@route("GET people/", query=PersonFilters, gives=page_of(Person))
def list_people(call: Call) -> Page[Any]:
    """Everyone, and whether they can get in."""
    wanted = call.filters(role="role", email="email__iexact")
    page = call.page(models.Person.objects.filter(**wanted))
    accounts = accounts_by_id(page.results)
    return page.described(lambda people: (accounts[person.pk] for person in people))


@route("POST people/", takes=NewPerson, gives=Link, status=201)
def invite_person(call: Call) -> dict[str, Any]:
    """Invite a viewer.

    Graders are invited to a study, and administrators only in the pages or by the command.
    """
    link = invitations.invite_viewer(email=call.body["email"], **link_options(call))
    return described_links([link])[0]


@route("GET people/<int:person>/", gives=Person)
def get_person(call: Call, person: models.Person) -> Account:
    """One person."""
    return account_of(person)


@route("PUT people/<int:person>/experience/", takes=Experience, gives=Person)
def set_years_of_experience(call: Call, person: models.Person) -> Account:
    """Set or forget a grader's years of experience."""
    set_experience(person=person, years=call.body["years_of_experience"], actor=call.actor)
    return account_of(person)


@route("POST people/<int:person>/link/", takes=NewLink, gives=Link, status=201)
def make_link(call: Call, person: models.Person) -> dict[str, Any]:
    """Make a link at which a grader or a viewer chooses a password.

    Their older links stop working.
    """
    if person.is_administrator:  # whoever held the link could make tokens of their own
        raise Refusal(
            "A token cannot make a link for an administrator. Use the People page, "
            "or `blindgrade administrator EMAIL`."
        )
    end_password = call.body["end_password"]
    link = admission.reset_password(person=person, end_password=end_password, **link_options(call))
    return described_links([link])[0]


@route("POST people/<int:person>/revoke-links/", gives=Person)
def revoke_links(call: Call, person: models.Person) -> Account:
    """End their links."""
    admission.revoke_links(person=person, actor=call.actor)
    return account_of(person)


@route("POST people/<int:person>/deactivate/", gives=Person)
def deactivate_person(call: Call, person: models.Person) -> Account:
    """Sign them out and keep them out."""
    leaving.deactivate(person=person, actor=call.actor)
    return account_of(person)


@route("POST people/<int:person>/reactivate/", gives=Person)
def reactivate_person(call: Call, person: models.Person) -> Account:
    """Let their password work again."""
    admission.reactivate(person=person, actor=call.actor)
    return account_of(person)


@route("POST people/<int:person>/unlock/", gives=Person)
def unlock_person(call: Call, person: models.Person) -> Account:
    """Lift the limit on wrong passwords.

    The limit on an administrator's wrong codes stays.
    """
    admission.unlock(person=person, actor=call.actor, keep_codes=True)
    return account_of(person)


@route("POST people/<int:person>/disconnect/", gives=Person)
def disconnect_person(call: Call, person: models.Person) -> Account:
    """Forget a grader's or a viewer's account at the OpenID Connect provider, and sign them out."""
    if person.is_administrator:  # another account with their address could then take its place
        raise Refusal(
            "A token cannot disconnect an administrator. Use the People page, "
            "or `blindgrade people disconnect EMAIL`."
        )
    identities.disconnect(person=person, actor=call.actor)
    return account_of(person)


@route("POST people/<int:person>/erase/", gives=Person)
def erase_person(call: Call, person: models.Person) -> Account:
    """Remove who they are, for good.

    Their judgments stay under a pseudonym. To pay them, first download `hours.csv`.
    """
    leaving.erase(person=person, actor=call.actor)
    return account_of(person)

"""Inviting a whole list: everyone on it, or nobody."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

from django.db import transaction

from accounts.admission import resend_links
from accounts.invitations import LIFETIME, NewLink, SentLink, deliver, make_link
from accounts.models import Occupation, Person, Role
from accounts.people import person_for, require_active, require_role, set_experience
from accounts.states import State, accounts_of
from blindgrade.errors import Refusal
from blindgrade.tables.problems import some_of
from grading.models import Study
from grading.studies import inviting
from grading.studies.roster.lists import Invitee, InviteList, read_list
from grading.studies.roster.members import people_in

WAITING = (State.INVITED, State.EXPIRED, State.NO_LINK)


@dataclass(frozen=True)
class Invited:
    links: list[SentLink]
    notes: list[str]


def invite_many(
    *,
    study: Study,
    text: str = "",
    file: bytes | None = None,
    occupation_titles: Sequence[str] = (),
    any_occupation: bool = False,
    actor: Person | None = None,
    lifetime: timedelta = LIFETIME,
    mail: bool = True,
) -> Invited:
    """The occupations given here are for those whom the list gives none."""
    listed = read_list(text=text, file=file, occupations=inviting.occupations_in_set(study))
    if occupation_titles or any_occupation:
        usual = inviting.chosen_occupations(study, occupation_titles, any_occupation)
        for invitee in listed.invitees:
            if not invitee.occupations and not invitee.any_occupation:
                invitee.occupations, invitee.any_occupation = usual, any_occupation
    notes = listed.notes + _idle_occupations(study, listed.invitees)
    with transaction.atomic():
        inviting.hold_unless_locked(study)
        _refuse_any_problem(listed)
        notes += _invited_before(study, listed.invitees)
        # By address, so that two lists which share people lock them in one order.
        links = {
            invitee.email: _invite(study, invitee, actor, lifetime)
            for invitee in sorted(listed.invitees, key=lambda invitee: invitee.email)
        }
    return Invited(deliver([links[one.email] for one in listed.invitees], mail=mail), notes)


def resend_to_waiting(
    *, study: Study, actor: Person | None = None, lifetime: timedelta = LIFETIME, mail: bool = True
) -> list[SentLink]:
    """New links for the study's graders who have no password, unless theirs was revoked."""
    if study.state == Study.State.LOCKED:
        raise Refusal(f"The study “{study}” is locked, so there is nothing left to grade.")
    waiting = [one.person for one in accounts_of(people_in(study)) if one.state in WAITING]
    if not waiting:
        raise Refusal("Nobody in this study is waiting for a link.")
    return resend_links(people=waiting, actor=actor, lifetime=lifetime, mail=mail)


def _refuse_any_problem(listed: InviteList) -> None:
    known = Person.objects.in_bulk([one.email for one in listed.invitees], field_name="email")
    for invitee in listed.invitees:
        if person := known.get(invitee.email):
            try:
                require_role(person, Role.GRADER)
                require_active(person)
            except Refusal as refusal:
                listed.problems.add(f"{invitee.place}: {refusal}")
    lacking = [one for one in listed.invitees if not one.occupations and not one.any_occupation]
    if lacking:
        places = [f"{one.email} ({one.place.lower()})" for one in lacking]
        listed.problems.advise(
            f"No occupation is given for {some_of(places)}. {inviting.CHOOSE_OCCUPATIONS}"
        )
        raise listed.problems.refusal()
    listed.problems.refuse_if_any()
    if not listed.invitees:
        raise Refusal("The list has no e-mail address.")


def _invite(study: Study, invitee: Invitee, actor: Person | None, lifetime: timedelta) -> NewLink:
    person = person_for(email=invitee.email, role=Role.GRADER)
    occupations = [] if invitee.any_occupation else invitee.occupations
    inviting.save_enrollment(study=study, person=person, occupations=occupations, actor=actor)
    if invitee.years is not None:
        set_experience(person=person, years=invitee.years, actor=actor)
    return make_link(person=person, actor=actor, lifetime=lifetime)


def _invited_before(study: Study, invitees: list[Invitee]) -> list[str]:
    enrolled = set(people_in(study).values_list("email", flat=True))
    again = [one.email for one in invitees if one.email in enrolled]
    note = f"Already in this study, and now given these occupations instead: {some_of(again)}."
    return [note] if again else []


def _idle_occupations(study: Study, invitees: list[Invitee]) -> list[str]:
    named: set[Occupation] = {one for invitee in invitees for one in invitee.occupations}
    idle = named - set(inviting.occupations_to_grade(study)) if named else set()
    return sorted(f"The study has no comparison for the occupation “{one}”." for one in idle)

import shlex
import sys
from argparse import ArgumentParser
from collections.abc import Callable
from datetime import datetime
from typing import Any

from django.db import transaction

from accounts import admission
from accounts.models import Person
from accounts.people import person_with, set_experience
from accounts.sign_in import identities, rescue, second_step
from accounts.states import Account, accounts_of
from blindgrade.errors import Refusal
from blindgrade.tables import write_csv
from blindgrade.tables.problems import counted
from blindgrade.tables.writing import Cell
from config.management.base import DataCommand, say, study_named
from config.management.links import add_link_arguments, link_options, print_link, print_links
from grading.studies.inviting import set_occupations
from grading.studies.roster.inviting_many import resend_to_waiting
from grading.studies.roster.leaving import deactivate, erase, erasure_of
from grading.studies.roster.members import members_of, pseudonyms

_COLUMNS = ["email", "role", "state", "link_expires", "locked_out", "last_signed_in", "years"]
# The function, its help, and what is said afterwards.
_SWITCHES: dict[str, tuple[Callable[..., None], str, str]] = {
    "revoke": (admission.revoke_links, "end a person's links", "The links of {} no longer work."),
    "deactivate": (deactivate, "sign a person out and keep them out", "Deactivated {}."),
    "reactivate": (admission.reactivate, "let their password work again", "Reactivated {}."),
    "unlock": (
        admission.unlock,
        "lift the limit on wrong passwords and codes",
        "{} can try again now.",
    ),
    "disconnect": (
        identities.disconnect,
        "forget their account at the OpenID Connect provider",
        "{} is disconnected and signed out.",
    ),
    "reset-totp": (
        second_step.remove_totp,
        "remove an administrator's authenticator app and recovery codes",
        "{} is signed out, and can set up an app again after signing in.",
    ),
}


class Command(DataCommand):
    help = "List people, and manage their links and accounts."

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True, metavar="ACTION")

        def about_one(name: str, purpose: str) -> ArgumentParser:
            action = actions.add_parser(name, help=purpose, description=purpose)
            action.add_argument("email", metavar="EMAIL")
            return action

        listing = actions.add_parser("list", help="write everyone and their state as CSV")
        listing.add_argument("--study", help="only its graders, with their occupations")

        resend = actions.add_parser("resend", help="make a new link, and end the older ones")
        who = resend.add_mutually_exclusive_group(required=True)
        who.add_argument("email", metavar="EMAIL", nargs="?")
        who.add_argument("--study", help="all of its graders who have not used a link")
        add_link_arguments(resend)

        reset = about_one("reset-password", "make a link at which they choose a new password")
        reset.add_argument("--end-password", action="store_true", help="and their sessions, now")
        add_link_arguments(reset)

        change = about_one("set", "set a grader's years of experience or occupations")
        years = change.add_mutually_exclusive_group()
        years.add_argument("--years", metavar="N", type=int)
        years.add_argument("--no-years", action="store_true", help="forget them")
        change.add_argument("--study", help="where the occupations apply")
        field = change.add_mutually_exclusive_group()
        field.add_argument("--occupation", metavar="TITLE", nargs="+", action="extend")
        field.add_argument("--any-occupation", action="store_true")

        for name, (_, purpose, _) in _SWITCHES.items():
            about_one(name, purpose)
        about_one("sign-in-link", "let an administrator in once, with no password or provider")
        erasing = about_one("erase", "remove who a person is; their judgments stay")
        erasing.add_argument(
            "--yes", action="store_true", help="without it, only say what would go"
        )

    def handle(self, *, action: str, **options: Any) -> None:
        if action == "list":
            _list(options["study"])
        elif action == "resend" and options["email"] is None:
            study = study_named(options["study"])
            print_links(resend_to_waiting(study=study, **link_options(options)))
        else:
            _act_on(person_with(options["email"]), action, options)


def _act_on(person: Person, action: str, options: dict[str, Any]) -> None:
    if action in _SWITCHES:
        function, _, done = _SWITCHES[action]
        function(person=person, actor=None)
        say(done.format(person.email))
    elif action == "sign-in-link":
        print(rescue.make_sign_in_link(person=person), flush=True)
        say(f"It signs {person.email} in once, within {rescue.MINUTES} minutes.")
    elif action == "set":
        _set(person, options)
    elif action == "erase":
        _erase(person, confirmed=options["yes"])
    else:
        chosen = link_options(options) | {"end_password": options.get("end_password", False)}
        print_link(admission.reset_password(person=person, actor=None, **chosen))
        if chosen["end_password"] and person.has_totp:
            say(
                "Their authenticator app and recovery codes still work. If someone else may have "
                f"set those up, run: blindgrade people reset-totp {shlex.quote(person.email)}"
            )


def _list(study_name: str | None) -> None:
    columns = [*_COLUMNS, "grader"]
    if study_name is None:
        names, everyone = pseudonyms(), accounts_of(Person.objects.all())
        rows = [[*_cells(account), names.get(account.person.pk)] for account in everyone]
    else:
        columns += ["occupations", "graded"]
        rows = [
            [*_cells(member.account), member.pseudonym, member.occupations, member.graded]
            for member in members_of(study_named(study_name))
        ]
    sys.stdout.buffer.write("".join(write_csv(columns, rows)).encode())
    sys.stdout.buffer.flush()


def _cells(account: Account) -> list[Cell]:
    person = account.person
    return [
        "" if person.erased_at else person.email,
        person.role,
        account.state,
        _time(account.link_works_until or account.link_expired_at),
        account.is_held_back,
        _time(person.last_login),
        person.years_of_experience,
    ]


def _time(moment: datetime | None) -> str:
    return moment.isoformat(timespec="seconds") if moment else ""


def _set(person: Person, options: dict[str, Any]) -> None:
    sets_years = options["years"] is not None or options["no_years"]
    sets_occupations = bool(options["occupation"] or options["any_occupation"])
    if sets_occupations != bool(options["study"]) or not (sets_years or sets_occupations):
        raise Refusal("Give --years, or --study with --occupation or --any-occupation, or both.")
    with transaction.atomic():
        if sets_occupations:
            set_occupations(
                study=study_named(options["study"]),
                person=person,
                occupation_titles=options["occupation"] or [],
                any_occupation=options["any_occupation"],
            )
        if sets_years:
            set_experience(person=person, years=options["years"], actor=None)
    say(f"Saved for {person.email}.")


def _erase(person: Person, *, confirmed: bool) -> None:
    erasure = erasure_of(person)
    stays = ""
    if erasure.pseudonym:
        stays = f" Kept under {erasure.pseudonym}: {counted(erasure.judgments, 'judgment')}."
    if confirmed:
        erase(person=person, actor=None)
        say(f"Erased.{stays}")
        return
    say(
        f"Erasing {person.email} removes their address, password, links, sessions, sign-in "
        f"records, years of experience and {counted(erasure.drafts, 'unsubmitted draft')}.{stays}"
    )
    for study in erasure.studies_with_hours:
        say(f"To pay them, first run: blindgrade export {shlex.quote(study.name)} hours")
    raise Refusal("Nothing was erased. It cannot be undone, so add --yes to go on.")

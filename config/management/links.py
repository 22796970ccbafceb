import sys
from argparse import ArgumentParser
from collections.abc import Sequence
from typing import Any

from accounts.invitations import LIFETIME, SentLink, lifetime_of, links_as_csv
from blindgrade.tables.problems import counted
from config.management.base import say


def add_link_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--days",
        metavar="N",
        type=int,
        default=LIFETIME.days,
        help=f"until a link expires (default: {LIFETIME.days})",
    )
    parser.add_argument("--no-mail", action="store_true", help="send no e-mail, though SMTP is set")


def link_options(options: dict[str, Any]) -> dict[str, Any]:
    return {"lifetime": lifetime_of(options["days"]), "mail": not options["no_mail"]}


def print_link(link: SentLink) -> None:
    print(link.url, flush=True)
    say(link.delivery)
    if link.warning:
        say(link.warning)


def print_links(links: Sequence[SentLink]) -> None:
    """As CSV, for a mail merge."""
    sys.stdout.buffer.write("".join(links_as_csv(links)).encode())
    sys.stdout.buffer.flush()
    mailed = sum(link.mailed for link in links)
    say(f"Made {counted(len(links), 'link')}, and sent {mailed or 'none'} by e-mail.")
    for link in links:
        if link.failure:
            say(f"Not sent to {link.email}: {link.failure}")
    if links[0].warning:
        say(links[0].warning)

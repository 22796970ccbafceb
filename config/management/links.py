from accounts.invitations import SentLink
from config.management.base import say


def print_link(link: SentLink) -> None:
    print(link.url, flush=True)
    say(link.delivery)
    if link.warning:
        say(link.warning)

from blindgrade.errors import Refusal
from tasks.jobs.attempts import Attempt

FILTER_CHATS = "filter-chats"


def give_up_filtering(attempt: Attempt) -> None:
    """A worker meets one of these jobs only if the import that held its chats has died."""
    raise Refusal(
        "Chats are never stored, so no worker can take this over. "
        "Run `blindgrade import chats` again, and it goes on where it stopped."
    )

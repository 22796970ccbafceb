"""A ledger that keeps what each request cost, and none of its words."""

import re
from dataclasses import replace

from blindgrade.agent import events
from blindgrade.agent.tokens import tokens_in
from tasks.inference.ledger import Ledger
from tasks.jobs.attempts import Attempt


class WordlessLedger(Ledger):
    """A reply, its reasoning and a server's error can each repeat the prompt."""

    def __init__(self, attempt: Attempt) -> None:
        super().__init__(attempt)
        self._prompt_tokens: dict[str, int] = {}

    def record(self, event: events.Event) -> None:
        if isinstance(event, events.Prompted):
            self._prompt_tokens[event.role] = tokens_in(event.text)
        elif isinstance(event, events.AttemptFailed):
            super().record(replace(event, cause=in_our_words(event.cause)))
        elif isinstance(event, events.Responded):
            super().record(
                events.Responded(
                    finish=event.finish,
                    usage=event.usage,
                    usage_is_estimated=event.usage_is_estimated,
                    cost=event.cost,
                    seconds=event.seconds,
                )
            )

    def _context_tokens(self) -> int:
        return 2 * sum(self._prompt_tokens.values())


def in_our_words(failure: str) -> str:
    """A diagnosis is advice, and then the server's own words in brackets."""
    advice, _, theirs = failure.partition(" (")
    status = re.match(r"HTTP \d{3}", theirs)
    return f"{advice} ({status[0]})" if status else advice

"""Asking a language model which chats are work, and which tasks fit them.

A worker could only be handed chats by storing them, so the importing process claims each job as
it makes it. Caps, the provider's limit and the ledger hold as for any other.
"""

import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from django.db import connection, transaction
from django.utils import timezone

from blindgrade.agent import failures
from blindgrade.agent.client import ModelClient
from blindgrade.errors import Refusal
from tasks.adoption.filter_prompt import (
    HARMLESS,
    INSTRUCTIONS,
    Question,
    Verdict,
    Verdicts,
    check_reply,
    prompt_for,
)
from tasks.adoption.jobs import FILTER_CHATS
from tasks.adoption.wordless_ledger import WordlessLedger, in_our_words
from tasks.inference.batches import Step, add_items
from tasks.inference.models import Batch, Call, Configuration
from tasks.jobs.attempts import Attempt, Superseded, claim_job, recover_abandoned_jobs
from tasks.jobs.heartbeats import heartbeat
from tasks.models import Job

CHATS_A_REQUEST = 20
_AT_ONCE = 8
_THE_CHATS_FAULT = (failures.UnreadableReply, failures.RequestTooLong, failures.RequestRejected)


def verdicts_on(
    chats: Sequence[Question], configuration: Configuration, batch: Batch
) -> list[Verdict | None]:
    """None is for a chat that the model would not judge. An outage or a cap is a refusal."""
    asking = _Asking(configuration, batch)
    groups = [chats[at : at + CHATS_A_REQUEST] for at in range(0, len(chats), CHATS_A_REQUEST)]
    with ThreadPoolExecutor(_AT_ONCE) as threads:
        try:
            answers = list(threads.map(asking.on_a_thread, groups))
        except BaseException:
            asking.stop("The import was stopped.")
            raise
    if asking.cause:
        raise Refusal(
            f"{asking.cause}\nThe import has stopped, and no chat was taken for “not work” because "
            "of this. Run the same command again to go on."
        )
    return [verdict for group in answers for verdict in group]


class _Asking:
    def __init__(self, configuration: Configuration, batch: Batch) -> None:
        self._configuration, self._batch = configuration, batch
        self._stopped = threading.Event()
        self._attempts: list[Attempt] = []
        self.cause = ""

    def stop(self, cause: str, *, hang_up: bool = True) -> None:
        self.cause = self.cause or cause
        self._stopped.set()
        for attempt in self._attempts if hang_up else ():
            attempt.interrupted.set()

    def on_a_thread(self, chats: Sequence[Question]) -> list[Verdict | None]:
        try:
            verdicts = self._halving(chats)
            # A run of chats that the provider blocks is not a model that cannot answer.
            if not (any(verdicts) or self._request([HARMLESS])):
                self.stop(
                    f"{self._configuration.model} gave no usable verdict, even on a harmless chat. "
                    "Test it with `blindgrade system test`, or choose another.",
                    hang_up=False,
                )
            return verdicts
        finally:
            connection.close()

    def _halving(self, chats: Sequence[Question]) -> list[Verdict | None]:
        """One chat that a provider blocks must not take its neighbours with it."""
        if verdicts := self._request(chats):
            return verdicts
        if len(chats) == 1 or self.cause:
            return [None] * len(chats)
        return self._halving(chats[: len(chats) // 2]) + self._halving(chats[len(chats) // 2 :])

    def _request(self, chats: Sequence[Question]) -> list[Verdict | None]:
        """Empty if it failed. No error is passed on whole, since it may quote a chat."""
        if not (attempt := self._claim()):
            return []
        verdicts: list[Verdict | None] = []
        error = ""
        with heartbeat(attempt.job_id, attempt.token, attempt.interrupted):
            try:
                verdicts = self._ask(chats, WordlessLedger(attempt))
            except _THE_CHATS_FAULT:
                pass
            except failures.Stopped as failure:
                error = str(failure)
            except failures.NoResult as failure:
                error = in_our_words(str(failure))
            except Superseded:
                error = "A request was given up for dead."
            except Exception as failure:
                error = f"A request failed with {type(failure).__name__}."
            if error:
                self.stop(error, hang_up=False)  # replies on their way are paid for
            state = Job.State.FAILED if error else Job.State.DONE
            attempt.own_job().update(state=state, error=error, finished_at=timezone.now())
        return verdicts

    def _claim(self) -> Attempt | None:
        """It waits for room under the provider's limit."""
        steps = [Step(FILTER_CHATS, self._configuration)]
        while not self._stopped.is_set():
            with transaction.atomic():
                (item,) = add_items(batch=self._batch, count=1, steps=steps)
                if attempt := claim_job(item.conversations.get().job_id):
                    self._attempts.append(attempt)
                    return attempt
                transaction.set_rollback(True)
            recover_abandoned_jobs()  # those of a killed import may hold the places
            self._stopped.wait(0.5)
        return None

    def _ask(self, chats: Sequence[Question], ledger: WordlessLedger) -> list[Verdict | None]:
        is_proven = Call.objects.filter(batch=self._batch, state=Call.State.ANSWERED).exists()
        client = ModelClient(ledger.configuration, ledger, is_proven=is_proven, is_private=True)
        reply = client.ask_for(
            Verdicts,
            prompt_for(chats),
            system=INSTRUCTIONS,
            check=partial(check_reply, chats),
            tries=2 if len(chats) == 1 else 1,  # for a group, halving is the second try
        )
        return [*sorted(reply.verdicts, key=lambda one: one.number)]

"""Seeing a batch through at the command line."""

import sys
from collections.abc import Callable, Collection

from tqdm import tqdm

from config.operations.model_waiting import attend
from tasks.inference.progress import ItemState, progress_of


def watch_batch(
    batch_id: int,
    items: Collection[int],
    *,
    doing: str,
    unit: str,
    on_interrupt: Callable[[], None],
) -> None:
    """With a progress bar, until none of these items is queued or running."""
    interval = 0.3 if sys.stderr.isatty() else 10  # a log needs little
    with tqdm(desc=doing, total=len(items), unit=unit, mininterval=interval) as bar:
        bar.miniters, bar.dynamic_miniters = 0, False  # spend moves even while no item ends

        def has_ended() -> bool:
            progress = progress_of(batch_id)
            states = [progress.items[item].state for item in items]
            running, failed = states.count(ItemState.RUNNING), states.count(ItemState.FAILED)
            spent = f"{progress.spend.tokens:,} tokens, cost {progress.spend.cost_in_words}"
            bar.set_postfix_str(f"{running} running, {failed} failed, {spent}", refresh=False)
            bar.update(states.count(ItemState.DONE) - bar.n)
            return not running and ItemState.QUEUED not in states

        attend("batch", batch_id, until=has_ended, on_interrupt=on_interrupt)


def describe_earlier_spend(batch_id: int) -> str:
    spend = progress_of(batch_id).spend
    return (
        f"This goes on with an unfinished batch, whose {spend.tokens:,} tokens so far "
        f"(cost: {spend.cost_in_words}) count against its caps."
    )

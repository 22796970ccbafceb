"""The judgments that count, as JSONL in the columns of Chatbot Arena's votes."""

import json
from collections import defaultdict
from collections.abc import Iterator
from itertools import count

from grading.results.exports.entries import Entry, entries_of
from grading.results.grades import Pair
from grading.results.loading import Results

_WINNERS = {"A": "model_a", "B": "model_b", "tie": "tie"}


def arena_lines(results: Results) -> Iterator[str]:
    """A line for each pair in each judgment. No reader of the format would skip an excluded one."""
    study, turns = results.study, _Turns()
    marks = {
        "provisional": results.is_provisional,
        "synthetic": study.task_set.synthetic,
        "automated": results.automated,
    }
    for judged in entries_of(results):
        if judged.excluded:
            continue
        is_ours = not study.is_imported and judged.vote_import_id is None
        for pair in judged.pairs:
            first, second = pair.shown
            kind = f" ({judged.tie_kind})" if judged.tie_kind else ""
            vote = {
                "question_id": judged.task_id,
                "model_a": first.system,
                "model_b": second.system,
                "winner": _WINNERS[pair.verdict] + kind,
                "judge": judged.grader,
                # An imported vote's two sides have one sample number, so none need be kept.
                "turn": pair.own.sample if study.is_imported else turns.of(judged, pair),
                "anony": True if is_ours else None,
                "tstamp": int(judged.submitted_at.timestamp()) if is_ours else None,
                "category": judged.sector or None,
                "occupation": judged.occupation or None,
                "sample_a": first.sample,
                "sample_b": second.sample,
                "judgment_id": judged.id,
            }
            # ASCII, since some readers also end a line at U+2028.
            yield json.dumps(vote | marks) + "\n"


class _Turns:
    """One number for what a win rate takes as one sample, so that it comes out the same again.

    Between two systems that is both deliverables, whose sample numbers can differ.
    """

    def __init__(self) -> None:
        self._given: dict[tuple[int, int, int], dict[tuple[int, int], int]] = defaultdict(dict)

    def of(self, judged: Entry, pair: Pair) -> int:
        own, other = pair.own, pair.other
        if other.is_baseline:
            return own.sample
        given = self._given[judged.task_pk, own.system_id, other.system_id]
        samples = own.sample, other.sample
        if samples not in given:
            given[samples] = next(n for n in count(max(samples)) if n not in given.values())
        return given[samples]

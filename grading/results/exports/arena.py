"""The judgments that count, as JSONL in the columns of Chatbot Arena's votes."""

import json
from collections import defaultdict
from collections.abc import Iterator
from itertools import count

from grading.results.exports.shared import TASK
from grading.results.grades import Pair, pairs_in
from grading.results.loading import Results
from grading.results.unblinding import unblinded
from grading.studies.lineup import lineup_of

_WINNERS = {"A": "model_a", "B": "model_b", "tie": "tie"}


def arena_lines(results: Results) -> Iterator[str]:
    """A line for each pair in each judgment. No reader of the format would skip an excluded one."""
    study, lineup, turns = results.study, lineup_of(results.study), _Turns()
    marks = {
        "provisional": results.is_provisional,
        "synthetic": study.task_set.synthetic,
        "automated": results.automated,
    }
    for judged in unblinded(study, results.standing.defer("rubric_marks", "notes", "critique")):
        if judged.excluded:
            continue
        judgment, task = judged.judgment, {name: of(judged.version) for name, of in TASK.items()}
        is_ours = not study.is_imported and judgment.vote_import_id is None
        for pair in pairs_in(judged, lineup):
            first, second = pair.shown
            kind = f" ({judgment.tie_kind})" if judgment.tie_kind else ""
            vote = {
                "question_id": task["task_id"],
                "model_a": first.system,
                "model_b": second.system,
                "winner": _WINNERS[pair.verdict] + kind,
                "judge": judged.grader,
                "turn": turns.of(pair),
                "anony": True if is_ours else None,
                "tstamp": int(judgment.created_at.timestamp()) if is_ours else None,
                "category": task["sector"] or None,
                "occupation": task["occupation"] or None,
                "sample_a": first.sample,
                "sample_b": second.sample,
                "judgment_id": judgment.pk,
            }
            # ASCII, since some readers also end a line at U+2028.
            yield json.dumps(vote | marks) + "\n"


class _Turns:
    """One number for what a win rate takes as one sample, so that it comes out the same again.

    Between two systems that is both deliverables, whose sample numbers can differ.
    """

    def __init__(self) -> None:
        self._given: dict[tuple[int, int, int], dict[tuple[int, int], int]] = defaultdict(dict)

    def of(self, pair: Pair) -> int:
        own, other = pair.own, pair.other
        if other.is_baseline:
            return own.sample
        given = self._given[pair.judged.version.task_id, own.system_id, other.system_id]
        samples = own.sample, other.sample
        if samples not in given:
            given[samples] = next(n for n in count(max(samples)) if n not in given.values())
        return given[samples]

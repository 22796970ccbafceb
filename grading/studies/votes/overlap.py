"""Which of a file's votes a study does not have yet."""

from collections import Counter
from dataclasses import dataclass, replace

from grading.studies.votes.reading import Vote, VoteFile
from grading.studies.votes.stored import Cast, Stored, casts_in


@dataclass(frozen=True)
class Sorted:
    new: list[Vote]
    known: list[Vote]
    changed: list[Vote]
    """New ones whose grader said otherwise of the same pair, in the same order, in another file."""


def with_stored_task_ids(file: VoteFile, stored: Stored) -> VoteFile:
    """pandas writes the id 81 as 81.0, which must not make a vote look new."""
    spelled = {}
    own = {vote.task_id for vote in file.votes}
    for task_id in own - stored.versions.keys():
        other = task_id.removesuffix(".0") if task_id.endswith(".0") else f"{task_id}.0"
        if other in stored.versions and other not in own and other.removesuffix(".0").isdigit():
            spelled[task_id] = other
    if not spelled:
        return file
    return replace(
        file,
        votes=[
            vote._replace(task_id=spelled.get(vote.task_id, vote.task_id)) for vote in file.votes
        ],
        sectors={spelled.get(task, task): label for task, label in file.sectors.items()},
        occupations={spelled.get(task, task): label for task, label in file.occupations.items()},
    )


def sort_votes(file: VoteFile, stored: Stored, *, automated: bool, keep_repeats: bool) -> Sorted:
    """Each stored vote stands for one row, so a vote that the file has more often is added again.

    With `keep_repeats`, only what this same file brought before counts as stored.
    """
    fingerprint = file.fingerprint if keep_repeats else None
    unmatched = Counter(casts_in(stored, automated=automated, fingerprint=fingerprint))
    if not unmatched:
        return Sorted(file.votes, [], [])
    new, known = [], []
    for vote in file.votes:
        if unmatched[cast := _cast_of(vote)]:
            unmatched[cast] -= 1
            known.append(vote)
        else:
            new.append(vote)
    said_otherwise = {cast[:3] for cast, count in unmatched.items() if count}
    return Sorted(new, known, [vote for vote in new if _cast_of(vote)[:3] in said_otherwise])


def _cast_of(vote: Vote) -> Cast:
    return Cast(vote.pairing, vote.grader, vote.first, vote.winner)

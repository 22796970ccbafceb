"""Which of a file's votes a study does not have yet."""

from collections import Counter
from dataclasses import dataclass

from grading.studies.votes.reading import Vote, VoteFile
from grading.studies.votes.stored import Cast, Stored, casts_in, pairing_of


@dataclass(frozen=True)
class Sorted:
    new: list[Vote]
    known: list[Vote]
    changed: list[Vote]
    """New ones whose grader said otherwise of the same pair, in the same order, in another file."""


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
    pairing = pairing_of(vote.task_id, vote.sample, vote.first, vote.second)
    return Cast(pairing, vote.grader, vote.first, vote.winner)

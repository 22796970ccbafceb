"""Which stage comes next, and who may take it. No database, and nothing of what a task holds."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class LastWord:
    """A stage's latest review of a task."""

    reviewer_id: int
    is_approval: bool
    fingerprint: str


def stages_to_pass(
    stage_ids: Sequence[int], last_words: Mapping[int, LastWord], fingerprint: str
) -> list[int]:
    """Those that have not approved this very content, in the order that they get it.

    A stage that sent the task back goes first, so the others see it only once that is settled.
    """
    objecting, others = [], []
    for stage_id in stage_ids:
        word = last_words.get(stage_id)
        if word and not word.is_approval:
            objecting.append(stage_id)
        elif not word or word.fingerprint != fingerprint:
            others.append(stage_id)
    return objecting + others


def can_be_spared(person_id: int, now: Collection[int], later: Sequence[Collection[int]]) -> bool:
    """Whether the person can take this stage, of the candidates `now`, at no later stage's cost.

    With one stage a person, the only nurse must not be used up as the generalist. Whenever `now`
    has anyone, it has someone who can be spared.
    """
    without = [[one for one in people if one != person_id] for people in later]
    return 1 + _most_staffed(without) >= _most_staffed([now, *later])


def _most_staffed(candidates: Sequence[Collection[int]]) -> int:
    """The size of a largest matching of stages to different people."""
    stage_of: dict[int, int] = {}

    def staff(stage: int, tried: set[int]) -> bool:
        for person in candidates[stage]:
            if person not in tried:
                tried.add(person)
                if person not in stage_of or staff(stage_of[person], tried):
                    stage_of[person] = stage
                    return True
        return False

    return sum(staff(stage, set()) for stage in range(len(candidates)))

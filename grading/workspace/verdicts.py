"""Between what a grader says of a pair ("A", "B" or "tie") and a rank for each candidate."""

from collections.abc import Sequence

LABELS = "ABCDEFGH"
VERDICTS = {"A": "A is better", "tie": "They are equally good", "B": "B is better"}
RANKS_AS_SHOWN = {"A": (1, 2), "tie": (1, 1), "B": (2, 1)}


def ranks_for(verdict: str, display_order: Sequence[int]) -> list[int]:
    rank_at = dict(zip(display_order, RANKS_AS_SHOWN[verdict], strict=True))
    return [rank_at[position] for position in sorted(rank_at)]


def verdict_for(ranks: Sequence[int], display_order: Sequence[int]) -> str:
    first, second = (ranks[position] for position in display_order)
    return "tie" if first == second else "A" if first < second else "B"

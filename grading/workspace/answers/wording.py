from collections.abc import Sequence


def listed(names: Sequence[str]) -> str:
    """As in "A, B and C"."""
    *others, last = names
    return f"{', '.join(others)} and {last}" if others else last

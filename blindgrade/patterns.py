"""Pieces of regular expressions."""


def run_of(pattern: str, *, at_least_one: bool = False) -> str:
    """As many matches of `pattern` as there are, never given back.

    Use it for every possessive repeat of a group. Before 3.11.5, and so on Debian 12, Python
    carries on from wherever the last, failed try had got to. The choice that never matches puts
    it back.
    """
    return f"(?:{pattern}|(?!)){'+' if at_least_one else '*'}+"

"""Faults in an input, gathered so that one refusal can name them all."""

from collections.abc import Sequence

from blindgrade.errors import Refusal

MOST_PROBLEMS_SHOWN = 20


class Problems:
    def __init__(self) -> None:
        self._found: list[str] = []
        self._advice: dict[str, None] = {}

    def add(self, problem: str) -> None:
        self._found.append(problem)

    def advise(self, advice: str) -> None:
        """Say this once, after the problems."""
        self._advice[advice] = None

    def refuse_if_any(self, *, likely_cause: Sequence[str] = ()) -> None:
        if self._found:
            raise self.refusal(likely_cause=likely_cause)

    def refusal(self, *, likely_cause: Sequence[str] = ()) -> Refusal:
        """A cause of all the problems comes first, with only a few of them to show for it."""
        lines = self._found[: 3 if likely_cause else MOST_PROBLEMS_SHOWN]
        if rest := len(self._found) - len(lines):
            lines.append(f"There {'is' if rest == 1 else 'are'} {counted(rest, 'more problem')}.")
        return Refusal(
            "\n".join(printable(line) for line in [*likely_cause, *lines, *self._advice])
        )


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def some_of(names: Sequence[str], *, most: int = 3) -> str:
    shown = [printable(name) for name in names[:most]]
    if len(names) > most:
        shown.append(f"{len(names) - most:,} more")
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def quoted(value: object, *, most: int = 60) -> str:
    text = str(value)
    return f"“{printable(text[:most])}{'…' if len(text) > most else ''}”"


def printable(text: str) -> str:
    """Keep input that a message repeats on one line, and harmless to a terminal."""
    return "".join(c if c.isprintable() else " " if c.isspace() else "\ufffd" for c in text)

"""Faults in an input, gathered so that one refusal can name them all."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from blindgrade.errors import Refusal

MOST_PROBLEMS_SHOWN = 20


@dataclass(frozen=True)
class Problem:
    """One fault, where a person sees it in their own program. Any part of "where" may be empty."""

    message: str
    place: str = ""
    """Such as "row 3" or "line 3"."""
    column: str = ""
    """The heading, as the file spells it."""
    letter: str = ""
    """The column's letter in a spreadsheet."""
    file: str = ""

    @property
    def row(self) -> int | None:
        number = self.place.rpartition(" ")[2]
        return int(number) if number.isdecimal() else None

    def __str__(self) -> str:
        place = self.place if self.file else self.place[:1].upper() + self.place[1:]
        column = self.column and f"{'column' if place or self.file else 'Column'} {self.column}"
        where = ", ".join(filter(None, [self.file, place, column]))
        return f"{where}: {self.message}" if where else self.message


class FaultyTable(Refusal):
    """Its message shows the first problems, and `problems` holds them all."""

    def __init__(self, message: str, problems: Iterable[Problem] = ()) -> None:
        super().__init__(message)
        self.problems = list(problems)


class Problems:
    def __init__(self) -> None:
        self.found: list[Problem] = []
        self._advice: dict[str, None] = {}

    def add(self, problem: Problem | str) -> None:
        self.found.append(Problem(problem) if isinstance(problem, str) else problem)

    def advise(self, advice: str) -> None:
        """Say this once, after the problems."""
        self._advice[advice] = None

    def refuse_if_any(self, *, likely_cause: Sequence[str] = ()) -> None:
        if self.found:
            raise self.refusal(likely_cause=likely_cause)

    def refusal(self, *, likely_cause: Sequence[str] = ()) -> FaultyTable:
        """A cause of all the problems comes first, with only a few of them to show for it."""
        lines = list(map(str, self.found[: 3 if likely_cause else MOST_PROBLEMS_SHOWN]))
        if rest := len(self.found) - len(lines):
            lines.append(f"There {'is' if rest == 1 else 'are'} {counted(rest, 'more problem')}.")
        message = "\n".join(printable(line) for line in [*likely_cause, *lines, *self._advice])
        return FaultyTable(message, self.found)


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

"""How much of the economy's work a set's current tasks cover, and what they are worth."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from tasks.models import TaskSet
from tasks.occupations import gdpval
from tasks.occupations.facts import Directory, Facts
from tasks.occupations.models import Activity, Meaning, OnetTask, TaskActivity, Tie

NO_HOURS = "no hours"


@dataclass(frozen=True)
class TaskRow:
    id: int
    external_id: str
    occupation_id: int | None
    occupation: str
    facts: Facts | None
    hours: float | None
    onet_tasks: list[int]

    @property
    def median_hourly(self) -> float | None:
        return self.facts.median_hourly if self.facts else None

    @property
    def value(self) -> float | None:
        """In dollars."""
        return self.facts.value_of(self.hours) if self.facts else None

    @property
    def why_unknown(self) -> str:
        return "; ".join(filter(None, ["" if self.hours else NO_HOURS, self._why_no_wage]))

    @property
    def _why_no_wage(self) -> str:
        if self.facts is None:
            return "occupation not matched" if self.occupation else "no occupation"
        if self.facts.median_is_top_coded:
            return "median wage above the highest that BLS publishes"
        if self.median_hourly:
            return ""
        return "only an annual wage" if self.facts.median_annual else "no median hourly wage"


@dataclass(frozen=True)
class Tally:
    tasks: int
    valued: int
    value: float | None
    """Of those whose value is known."""
    tied: int

    @classmethod
    def of(cls, tasks: list[TaskRow]) -> "Tally":
        values = [one.value for one in tasks if one.value is not None]
        tied = sum(bool(one.onet_tasks) for one in tasks)
        return cls(len(tasks), len(values), sum(values) if values else None, tied)

    @property
    def unvalued(self) -> int:
        return self.tasks - self.valued

    @property
    def untied(self) -> int:
        return self.tasks - self.tied


@dataclass(frozen=True)
class TitleRow:
    """An occupation as the set's tasks spell it."""

    occupation_id: int
    title: str
    tasks: int
    facts: Facts | None
    is_said: bool
    """An administrator said what it means."""


@dataclass(frozen=True)
class OccupationRow:
    """A BLS occupation, with its specialties."""

    facts: Facts
    tally: Tally
    specialties: list[tuple[str, int]]
    """The title of each that the set has, and its number of tasks."""
    onet_tasks: int | None
    """None until O*NET's tasks are imported."""
    onet_tasks_covered: int | None


@dataclass(frozen=True)
class SectorRow:
    sector: str
    occupations: int
    occupations_covered: int
    total_wages: float
    total_wages_covered: float
    tally: Tally


@dataclass(frozen=True)
class OnetTaskRow:
    number: int
    code: str
    occupation: str
    statement: str
    is_core: bool
    is_current: bool
    is_own: bool
    """It is a current task of one of the set's occupations. Any other is here for a tie."""
    tasks: int


@dataclass(frozen=True)
class ActivityRow:
    level: str
    code: str
    title: str
    parent_code: str
    tasks: int
    is_in_reach: bool
    """Some O*NET task of the set's occupations involves it."""


class Coverage:
    """Each part is read when it is first used."""

    def __init__(self, task_set: TaskSet) -> None:
        self.task_set, self.directory = task_set, Directory()

    @cached_property
    def tasks(self) -> list[TaskRow]:
        ties = defaultdict(list)
        for task, number in self._ties:
            ties[task].append(number)
        columns = "task", "task__external_id", "occupation", "occupation__title", "expert_hours"
        rows = list(self.task_set.current_versions().values_list(*columns))
        facts = {title: self.directory.facts_for(title or "") for title in {row[3] for row in rows}}
        return [
            TaskRow(task, name, occupation, title or "", facts[title], hours, ties[task])
            for task, name, occupation, title, hours in rows
        ]

    @cached_property
    def tally(self) -> Tally:
        return Tally.of(self.tasks)

    @cached_property
    def titles(self) -> list[TitleRow]:
        """The commonest first."""
        said = set(Meaning.objects.values_list("occupation", flat=True))
        counts = Counter((one.occupation_id, one.occupation, one.facts) for one in self.tasks)
        return [
            TitleRow(pk, title, count, facts, pk in said)
            for (pk, title, facts), count in counts.most_common()
            if pk is not None
        ]

    @cached_property
    def occupations(self) -> list[OccupationRow]:
        """GDPval's 44, with tasks or not, and the set's others. By sector, and those last."""
        tasks: dict[Facts, list[TaskRow]] = defaultdict(list)
        specialties: dict[Facts, Counter[str]] = defaultdict(Counter)
        for task in self.tasks:
            if task.facts:
                tasks[whole := self._wholes[task.facts]].append(task)
                if whole != task.facts:
                    specialties[whole][task.facts.title] += 1
        built_in = filter(None, map(self.directory.facts_of, gdpval.OCCUPATIONS))
        listed = sorted(
            {*built_in, *tasks}, key=lambda one: (not one.sector, one.sector, one.title)
        )
        current = OnetTask.objects.filter(is_current=True)
        codes = current.values_list("occupation__code", flat=True)
        known, covered = Counter(codes), Counter(codes.filter(pk__in=self._tied_ids))

        def count(counter: Counter[str], facts: Facts) -> int | None:
            return sum(counter[code] for code in facts.onet_codes) if known else None

        return [
            OccupationRow(
                one,
                Tally.of(tasks[one]),
                specialties[one].most_common(),
                count(known, one),
                count(covered, one),
            )
            for one in listed
        ]

    @cached_property
    def sectors(self) -> list[SectorRow]:
        """A task is in the sector that GDPval gives its occupation, whatever its own label says."""
        rows = []
        for sector, members in gdpval.SECTORS.items():
            tasks = [one for one in self.tasks if one.facts and one.facts.sector == sector]
            covered = {one.facts.soc_code for one in tasks if one.facts}
            wages = self._total_wages(one.soc_code for one in members), self._total_wages(covered)
            rows.append(SectorRow(sector, len(members), len(covered), *wages, Tally.of(tasks)))
        return rows

    @cached_property
    def onet_tasks(self) -> list[OnetTaskRow]:
        """Those of the set's occupations, and any other that one of its tasks is tied to."""
        codes = {code for one in self._wholes.values() for code in one.onet_codes}
        found = OnetTask.objects.filter(occupation__code__in=codes, is_current=True)
        found |= OnetTask.objects.filter(pk__in=self._tied_ids)
        counts = Counter(number for _, number in self._ties)
        rows = found.order_by("occupation__code", "-is_core", "number").values_list(
            "number", "occupation__code", "occupation__title", "statement", "is_core", "is_current"
        )
        return [OnetTaskRow(*row, row[1] in codes and row[5], counts[row[0]]) for row in rows]

    @cached_property
    def activities(self) -> list[ActivityRow]:
        """All of O*NET's, the most general level first. A task counts once in each."""
        tied: dict[int, set[int]] = {one.number: set() for one in self.onet_tasks}
        for task, number in self._ties:
            tied.setdefault(number, set()).add(task)
        below: dict[str, set[int]] = defaultdict(set)
        for number, code in TaskActivity.objects.values_list("task_number", "activity_code"):
            if number in tied:
                below[code] |= tied[number]
        rows: list[ActivityRow] = []
        for level in reversed(Activity.Level.values):
            found = Activity.objects.filter(level=level).values_list("code", "title", "parent_code")
            here = [
                ActivityRow(level, code, title, parent, len(below.get(code, ())), code in below)
                for code, title, parent in sorted(found)
            ]
            above: dict[str, set[int]] = defaultdict(set)
            for one in here:
                if one.is_in_reach:
                    above[one.parent_code] |= below[one.code]
            rows, below = here + rows, above
        return rows

    @cached_property
    def _wholes(self) -> dict[Facts, Facts]:
        return {one.facts: self.directory.whole_of(one.facts) for one in self.titles if one.facts}

    @cached_property
    def _ties(self) -> list[tuple[int, int]]:
        ties = Tie.objects.filter(task__task_set=self.task_set).order_by("onet_task__number")
        return list(ties.values_list("task", "onet_task__number"))

    @property
    def _tied_ids(self) -> Iterable[object]:
        return Tie.objects.filter(task__task_set=self.task_set).values("onet_task")

    def _total_wages(self, soc_codes: Iterable[str]) -> float:
        found = filter(None, map(self.directory.facts_of, sorted(soc_codes)))
        return sum(one.total_wages or 0 for one in found)

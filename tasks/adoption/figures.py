"""Representation and depth of use, by BLS's occupations and major groups."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import NormalDist

from django.db.models import Sum

from tasks.adoption.logs import require_finished
from tasks.adoption.models import ChatLog
from tasks.occupations.codes import soc_code_of
from tasks.occupations.models import OnetOccupation, Wage
from tasks.occupations.sources import releases

CHATS_PER_MILLION = 15
DEPTHS = (0.25, 0.5, 0.75)
_EVERYONE = "00-0000"
_Z = NormalDist().inv_cdf(0.975)


@dataclass(frozen=True)
class Use:
    """Of an occupation, or of a group of them."""

    code: str
    title: str
    weight: float
    mapped_chats: int
    """Of the whole log."""
    task_share: float
    """Of all the tasks that chats could be mapped to."""
    employment_share: float | None
    tasks: int
    tasks_in_use: int
    members: Sequence["Use"] = ()

    @property
    def share(self) -> float | None:
        return self.weight / self.mapped_chats if self.mapped_chats else None

    @property
    def representation(self) -> float | None:
        """1 is as much use as its employment would suggest."""
        return self._against_employment(self.share)

    @property
    def representation_low(self) -> float | None:
        return self._against_employment(self._share_bound(-_Z))

    @property
    def representation_high(self) -> float | None:
        return self._against_employment(self._share_bound(_Z))

    @property
    def representation_by_chance(self) -> float | None:
        """If chats fell on tasks at random. A figure near it may be noise."""
        return self._against_employment(self.task_share)

    @property
    def depth(self) -> float | None:
        return self.tasks_in_use / self.tasks if self.tasks else None

    @property
    def reaching(self) -> list[float | None]:
        """The share of a group's occupations at each of `DEPTHS` or more."""
        depths = [one.depth for one in self.members if one.depth is not None]
        return [
            sum(d >= least for d in depths) / len(depths) if depths else None for least in DEPTHS
        ]

    def _against_employment(self, share: float | None) -> float | None:
        if share is None or not (self.employment_share and self.tasks):
            return None
        return share / self.employment_share

    def _share_bound(self, z: float) -> float | None:
        """Wilson's. A chat that is split varies less than a whole one, so it errs wide."""
        if self.share is None or self.code == _EVERYONE:
            return self.share
        share, n = min(self.share, 1), self.mapped_chats
        spread = z * math.sqrt(share * (1 - share) / n + (z / n) ** 2 / 4)
        return min(max((share + z * z / (2 * n) + spread) / (1 + z * z / n), 0), 1)


class Adoption:
    def __init__(self, log: ChatLog) -> None:
        require_finished(log)
        self.log = log
        self.threshold = max(-(-CHATS_PER_MILLION * log.judged_chats // 1_000_000), 1)
        """The chats that a task needs to count as in use."""
        self._wages = {wage.soc_code: wage for wage in Wage.objects.filter(is_current=True)}
        total = self._wages.get(_EVERYONE)
        self.employment = total.employment if total else None
        self.wage_source = f"BLS, {releases().wages}" if self.employment else ""
        self._tasks = sum(log.task_counts.values())

    @cached_property
    def depth_by_chance(self) -> float:
        """The share of tasks that would pass the bar if chats fell on them at random (Poisson)."""
        if not (hits := self.log.uses.aggregate(all=Sum("chats"))["all"]):
            return 0
        mean = hits / self._tasks
        below = (n * math.log(mean) - mean - math.lgamma(n + 1) for n in range(self.threshold))
        return max(1 - math.fsum(map(math.exp, below)), 0)

    @cached_property
    def occupations(self) -> dict[str, Use]:
        """By BLS's code, most used first. O*NET's specialties count with their occupation."""
        published = {c for c, wage in self._wages.items() if wage.level == Wage.Level.DETAILED}
        titles = dict(OnetOccupation.objects.values_list("code", "title"))
        tasks, in_use = Counter[str](), Counter[str]()
        weights, names = defaultdict[str, list[float]](list), dict[str, str]()
        for code, count in sorted(self.log.task_counts.items()):
            tasks[soc_code_of(code, published)] += count
            names.setdefault(soc_code_of(code, published), titles.get(code) or code)
        uses = self.log.uses.values_list("onet_code", "chats", "weight")
        for code, chats, weight in uses:
            weights[soc_code_of(code, published)].append(weight)
            in_use[soc_code_of(code, published)] += chats >= self.threshold
        found = [
            self._use(soc, names.get(soc, soc), math.fsum(weights[soc]), tasks[soc], in_use[soc])
            for soc in tasks
        ]
        return {one.code: one for one in sorted(found, key=_most_used_first)}

    @cached_property
    def major_groups(self) -> list[Use]:
        members = defaultdict(list)
        for one in self.occupations.values():
            members[one.code[:2]].append(one)
        found = [self._sum(f"{n}-0000", f"Major group {n}", some) for n, some in members.items()]
        return sorted(found, key=_most_used_first)

    def group_of(self, use: Use) -> Use:
        return next(group for group in self.major_groups if group.code[:2] == use.code[:2])

    @cached_property
    def overall(self) -> Use:
        return self._sum(_EVERYONE, "All Occupations", list(self.occupations.values()))

    def _sum(self, code: str, title: str, members: list[Use]) -> Use:
        weight = math.fsum(one.weight for one in members)
        tasks, in_use = sum(o.tasks for o in members), sum(o.tasks_in_use for o in members)
        return self._use(code, title, weight, tasks, in_use, members)

    def _use(
        self,
        code: str,
        title: str,
        weight: float,
        tasks: int,
        in_use: int,
        members: Sequence[Use] = (),
    ) -> Use:
        wage, share = self._wages.get(code), None
        if wage and wage.employment and self.employment:
            share = wage.employment / self.employment
        title = wage.title if wage else title
        mapped, task_share = self.log.mapped_chats, tasks / self._tasks
        return Use(code, title, weight, mapped, task_share, share, tasks, in_use, members)


def _most_used_first(use: Use) -> tuple[float, str]:
    return -round(use.weight, 6), use.code

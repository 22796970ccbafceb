"""What a task's occupation, which is free text, stands for."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from accounts.models import Occupation
from accounts.occupations import occupation_key
from tasks.occupations import gdpval
from tasks.occupations.codes import onet_codes_of, soc_code_of
from tasks.occupations.models import Meaning, OnetOccupation, Wage
from tasks.occupations.sources import releases


@dataclass(frozen=True)
class Facts:
    """Employment and wages are national, in dollars, and those of `soc_code`. None is unknown."""

    title: str
    """As published."""
    code: str
    """O*NET's, if that is narrower than BLS's, and else `soc_code`."""
    soc_code: str
    onet_codes: tuple[str, ...]
    sector: str
    """Empty outside GDPval's 44."""
    employment: int | None = None
    mean_annual: float | None = None
    median_hourly: float | None = None
    median_is_top_coded: bool = False
    wage_source: str = ""
    """Such as "BLS, May 2024". Empty if BLS's figures for it are neither built in nor imported."""

    @property
    def total_wages(self) -> float | None:
        if self.employment is None or self.mean_annual is None:
            return None
        return self.employment * self.mean_annual


class Directory:
    """Every published occupation. It reads the tables once, so make one for each page."""

    def facts_for(self, title: str) -> Facts | None:
        """By an administrator's word, else by the title in any case, else by a code."""
        key = occupation_key(title)
        return self.facts_of(self.meanings.get(key) or self._codes_by_key.get(key, key))

    def facts_of(self, code: str) -> Facts | None:
        soc_code = soc_code_of(code, self._wages)
        wage, built_in = self._wages.get(soc_code), gdpval.OCCUPATIONS.get(soc_code)
        figures = wage or built_in
        if figures and code in (soc_code, f"{soc_code}.00"):
            code, title = soc_code, figures.title
        elif onet := self._onet_titles.get(code) or self._onet_titles.get(f"{code}.00"):
            code, title = onet_codes_of(code)[0], onet
        else:
            return None
        names = title, code, soc_code, onet_codes_of(code), gdpval.SECTOR_OF.get(soc_code, "")
        if figures is None:
            return Facts(*names)
        return Facts(
            *names,
            employment=figures.employment,
            mean_annual=figures.mean_annual,
            median_hourly=figures.median_hourly,
            median_is_top_coded=bool(wage and wage.median_is_top_coded),
            wage_source=f"BLS, {self._wage_release if wage else gdpval.RELEASE}",
        )

    @cached_property
    def all(self) -> list[Facts]:
        """By title."""
        found = {one.code: one for one in map(self.facts_of, self._codes_by_key.values()) if one}
        return sorted(found.values(), key=lambda one: one.title.casefold())

    @cached_property
    def meanings(self) -> dict[str, str]:
        """A code for each title's key."""
        return dict(Meaning.objects.values_list("occupation__key", "code"))

    @cached_property
    def _wages(self) -> dict[str, Wage]:
        # Groups are left out, since a group's total would count its members' wages again.
        rows = Wage.objects.filter(level=Wage.Level.DETAILED, is_current=True)
        return {row.soc_code: row for row in rows}

    @cached_property
    def _wage_release(self) -> str:
        return releases().wages

    @cached_property
    def _onet_titles(self) -> dict[str, str]:
        # Where a retired code and a current one share a title, the current one comes last and wins.
        rows = OnetOccupation.objects.exclude(title="").order_by("is_current", "code")
        return dict(rows.values_list("code", "title"))

    @cached_property
    def _codes_by_key(self) -> dict[str, str]:
        titled = [
            *self._onet_titles.items(),
            *((code, one.title) for code, one in gdpval.OCCUPATIONS.items()),
            *((code, one.title) for code, one in self._wages.items()),
        ]
        return {occupation_key(title): code for code, title in titled}


class BuiltInDirectory(Directory):
    """GDPval's 44 alone, whatever has been imported or said since."""

    def __init__(self) -> None:
        self.meanings, self._wages, self._onet_titles = {}, {}, {}


def known_titles() -> list[str]:
    """To suggest: those in use, as they are spelt here, and GDPval's."""
    built_in = {occupation_key(title): title for title in gdpval.TITLES}
    titles = built_in | dict(Occupation.objects.values_list("key", "title"))
    return [titles[key] for key in sorted(titles)]


def advice_on(title: str, *, among: Iterable[Occupation]) -> str:
    """For a title that a set lacks: those of its own that mean the same. Empty if none does."""
    directory = Directory()
    if (facts := directory.facts_for(title)) is None:
        return ""
    same = [f"“{one}”" for one in among if directory.facts_for(one.title) == facts]
    return f"Did you mean {' or '.join(same)}?" if same else ""


def facts_for(title: str) -> Facts | None:
    """For many titles, ask one `Directory`."""
    return Directory().facts_for(title)

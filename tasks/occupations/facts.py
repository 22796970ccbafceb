"""What a task's occupation, which is free text, stands for."""

from collections import defaultdict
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
    """For a whole BLS occupation, its specialties' too."""
    sector: str
    """Empty outside GDPval's 44."""
    employment: int | None = None
    mean_annual: float | None = None
    median_hourly: float | None = None
    median_annual: float | None = None
    median_is_top_coded: bool = False
    wage_source: str = ""
    """Such as "BLS, May 2024". Empty if BLS's figures for it are neither built in nor imported."""
    part_of: str = ""
    """The title of the BLS occupation whose figures it has, if it is narrower than that."""

    @property
    def id(self) -> int:
        """13-2011.01 is 13201101, and 13-2011 is 13201100."""
        return int(self.code.replace("-", "").replace(".", "").ljust(8, "0"))

    @property
    def total_wages(self) -> float | None:
        if self.employment is None or self.mean_annual is None:
            return None
        return self.employment * self.mean_annual

    def value_of(self, hours: float | None) -> float | None:
        """In dollars, at the median wage."""
        return hours * self.median_hourly if hours and self.median_hourly else None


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
        onet_codes = onet_codes_of(code)
        if code in (soc_code, f"{soc_code}.00"):
            onet_codes = tuple(sorted({*onet_codes, *self._onet_codes[soc_code]}))
        names = title, code, soc_code, onet_codes, gdpval.SECTOR_OF.get(soc_code, "")
        if figures is None:
            return Facts(*names)
        return Facts(
            *names,
            employment=figures.employment,
            mean_annual=figures.mean_annual,
            median_hourly=figures.median_hourly,
            median_annual=wage.median_annual if wage else None,
            median_is_top_coded=bool(wage and wage.median_is_top_coded),
            wage_source=f"BLS, {self._wage_release if wage else gdpval.RELEASE}",
            part_of="" if code == soc_code else figures.title,
        )

    def whole_of(self, facts: Facts) -> Facts:
        """The BLS occupation that holds a specialty, where it is known, and else `facts`."""
        return self.facts_of(facts.soc_code) or facts

    @cached_property
    def all(self) -> list[Facts]:
        """By title. Those that O*NET has retired still match, and are not offered."""
        retired = {code for code, _, is_current in self._onet if not is_current}
        codes = (code for code in self._codes_by_key.values() if code not in retired)
        found = {one.code: one for one in map(self.facts_of, codes) if one}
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
    def _onet(self) -> list[tuple[str, str, bool]]:
        # Where a retired code and a current one share a title, the current one comes last and wins.
        rows = OnetOccupation.objects.order_by("is_current", "code")
        return list(rows.values_list("code", "title", "is_current"))

    @cached_property
    def _onet_titles(self) -> dict[str, str]:
        return {code: title for code, title, _ in self._onet if title}

    @cached_property
    def _onet_codes(self) -> defaultdict[str, list[str]]:
        """By BLS's code."""
        codes = defaultdict(list)
        for code, _, is_current in self._onet:
            if is_current:
                codes[soc_code_of(code, self._wages)].append(code)
        return codes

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
        self.meanings, self._wages, self._onet = {}, {}, []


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

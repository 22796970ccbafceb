"""Each occupation of a study, with its win rate and its use."""

from dataclasses import dataclass

from accounts.models import Occupation
from grading.results.loading import Results
from grading.results.win_rates import Record, best_first, win_rates
from grading.studies.wages import wages_in
from tasks.adoption.figures import Adoption, Use
from tasks.occupations.facts import Directory


@dataclass(frozen=True)
class Beside:
    record: Record
    use: Use | None
    """None if the title stands for no occupation that has O*NET tasks."""
    major_group: Use | None

    @property
    def is_named_otherwise(self) -> bool:
        """As when the title is a specialty, whose use is its whole occupation's."""
        return bool(self.use and self.use.title.casefold() != self.record.group.casefold())


def beside(results: Results, adoption: Adoption) -> list[Beside]:
    """By system, best first, and then from the most used occupation down."""
    if not results.is_judged:
        return []
    records = [row for row in win_rates(results, "occupation") if row.has_pairs and row.group]
    directory, wages, uses = Directory(), wages_in(results.study), dict[str, Use]()
    for pk, title in Occupation.objects.filter(pk__in=wages).values_list("pk", "title"):
        # What a lock fixed holds. A title that it left open can still be given a meaning.
        facts = wages[pk] or directory.facts_for(title)
        if facts and facts.soc_code in adoption.occupations:
            uses[title] = adoption.occupations[facts.soc_code]
    places = {row.system: place for place, row in enumerate(best_first(results))}

    def order(record: Record) -> tuple[int, float, int]:
        use = uses.get(record.group)
        return places[record.system], -use.weight if use else 1, record.group_number

    found = ((record, uses.get(record.group)) for record in sorted(records, key=order))
    return [Beside(record, use, adoption.group_of(use) if use else None) for record, use in found]

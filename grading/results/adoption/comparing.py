"""Each occupation of a study, with its win rate and its use."""

from dataclasses import dataclass

from grading.results.loading import Results
from grading.results.win_rates import Record, best_first, win_rates
from tasks.adoption.figures import Adoption, Use
from tasks.occupations.facts import Directory


@dataclass(frozen=True)
class Beside:
    record: Record
    use: Use | None
    """None if the title stands for no occupation that has O*NET tasks."""


def beside(results: Results, adoption: Adoption) -> list[Beside]:
    """By system, best first, and then from the most used occupation down."""
    if not results.is_judged:
        return []
    records = [row for row in win_rates(results, "occupation") if row.has_pairs and row.group]
    directory, uses = Directory(), {}
    for title in {row.group for row in records}:
        facts = directory.facts_for(title)
        uses[title] = adoption.occupations.get(facts.soc_code) if facts else None
    places = {row.system: place for place, row in enumerate(best_first(results))}

    def order(row: Beside) -> tuple[int, bool, float, float, int]:
        use = row.use
        times, weight = (use.representation or 0, use.weight) if use else (0, 0)
        return places[row.record.system], use is None, -times, -weight, row.record.group_number

    return sorted((Beside(row, uses[row.group]) for row in records), key=order)

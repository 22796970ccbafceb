"""The judges' verdicts and the experts', lined up by the two deliverables that they are about."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from blindgrade.stats.clusters import Floats, Integers, Mask, totals
from grading.autograder.models import Assessment
from grading.results.figures.agreement import oriented_scores
from grading.results.loading import Results
from grading.results.loading.pairs import Pairs
from grading.results.loading.reading import locate, rows_by_key
from grading.results.trust.assessments import Assessments, load_assessments

PANEL = "panel"
SCORES = np.array([0, 0.5, 1])
"""Of a loss, a tie and a win, which is the order of the columns of `shares`."""


@dataclass(frozen=True)
class Votes:
    """A row for each verdict of one judge, of the panel or of the experts."""

    name: str
    items: int
    item: Integers
    """A row of `Trust.items`."""
    score: Floats
    grader_id: Integers
    judge_ids: tuple[int, ...] = ()
    is_outdated: bool = False

    @property
    def is_panel(self) -> bool:
        return len(self.judge_ids) > 1

    @cached_property
    def shares(self) -> Floats:
        """For each item, the share that went to each verdict. All are 0 where there is none."""
        # One grader's repeated votes on an item share the weight of one.
        voter = self.item * (self.grader_id.max(initial=0) + 1) + self.grader_id
        _, which, repeats = np.unique(voter, return_inverse=True, return_counts=True)
        places = self.item * 3 + (2 * self.score).astype(np.intp)
        counts = totals(places, 1 / repeats[which], self.items * 3).reshape(-1, 3)
        return np.asarray(counts / np.maximum(counts.sum(axis=1, keepdims=True), 0.5))

    @cached_property
    def has(self) -> Mask:
        return np.bincount(self.item, minlength=self.items) > 0

    @cached_property
    def means(self) -> Floats:
        """For each item. It is a tie's where there is no verdict."""
        return np.where(self.has, self.shares @ SCORES, 0.5).clip(0, 1)


class Trust:
    """Each part is read when it is first used. Whoever shows anything from it records the look."""

    def __init__(self, asked: Results) -> None:
        """It has every judge, with older prompts too, unless `asked` names one."""
        self.study, self._asked = asked.study, asked
        self.people = Results(self.study) if asked.automated else asked
        self.people.names_voters = asked.names_voters
        self.automated = asked
        if not asked.automated or asked.outdated_judges:
            self.automated = Results(self.study, automated=True, outdated=True)

    @classmethod
    def of(cls, asked: Results) -> "Trust":
        """The same one for the same results, so that a workbook's tables share one reading."""
        kept = vars(asked).get("_trust")
        if kept is None or kept._asked is not asked:
            kept = vars(asked)["_trust"] = cls(asked)
        return kept

    @property
    def looked_at(self) -> Results:
        """What the audit log says was seen: the people's results, as soon as there are any."""
        return self.people if self.people.is_judged else self.automated

    @cached_property
    def items(self) -> Pairs:
        """A row for each two deliverables that a judge has compared. Its score means nothing."""
        pairs = self.automated.counted
        first = np.unique(pairs.item, return_index=True)[1]
        return pairs[first.astype(np.intp)]

    @cached_property
    def is_turned(self) -> Mask:
        """The items whose score is taken from the other side where chance agreement matters."""
        wins = replace(self.items, score=np.ones(len(self.items)))
        return np.asarray(oriented_scores(self.automated, wins) == 0)

    @cached_property
    def expert_pairs(self) -> Pairs:
        pairs = self.people.counted
        return pairs[locate(pairs.item, self.items.item)[1]]

    @cached_property
    def experts(self) -> Votes:
        return self._votes("experts", self.expert_pairs)

    @cached_property
    def judges(self) -> list[Votes]:
        pairs = self.automated.counted
        rows = rows_by_key(pairs.grader_id)
        return [
            replace(
                self._votes(one.name, pairs[rows.get(one.grader_id, np.zeros(0, np.intp))]),
                judge_ids=(one.grader_id,),
                is_outdated=one.is_outdated,
            )
            for one in self.automated.counted_judges
        ]

    @cached_property
    def members(self) -> list[Votes]:
        """Those on the panel: each model once, with its latest prompt."""
        return [one for one in self.judges if not one.is_outdated or self.automated.judge]

    @cached_property
    def combined(self) -> Votes:
        """The side that more judges preferred, or else a tie. One with no verdict abstains."""
        if len(self.members) == 1:
            return self.members[0]
        lead, has = np.zeros(len(self.items)), np.zeros(len(self.items), np.bool_)
        for one in self.members:
            lead, has = lead + one.means - 0.5, has | one.has
        item = np.flatnonzero(has)
        score = (np.sign(lead[item].round(9)) + 1) / 2
        ids = tuple(one.judge_ids[0] for one in self.members)
        return Votes(PANEL, len(self.items), item, score, np.zeros(len(item), np.intp), ids)

    @property
    def voices(self) -> list[Votes]:
        """The panel, if there is one, and then each judge."""
        return [self.combined, *self.judges] if len(self.members) > 1 else self.judges

    @cached_property
    def assessments(self) -> Assessments:
        stored = Assessment.objects.filter(judge__study=self.study)
        if self.automated.judge:
            stored = stored.filter(judge__grader__in=self.combined.judge_ids)
        return load_assessments(stored)

    def _votes(self, name: str, pairs: Pairs) -> Votes:
        item = locate(pairs.item, self.items.item)[0]
        return Votes(name, len(self.items), item, pairs.score, pairs.grader_id)

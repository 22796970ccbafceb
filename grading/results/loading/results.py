from functools import cached_property

import numpy as np
from django.db.models import Q, QuerySet

from grading.models import Grader, Judgment, Study
from grading.results.loading.comparisons import Comparisons
from grading.results.loading.gaps import Gaps, load_gaps
from grading.results.loading.judgments import Judgments, load_judgments
from grading.results.loading.pairs import Pairs, pairs_of
from grading.results.unblinding import standing_in
from tasks.sources.models import System


class Results:
    """People's judgments in a study or, if asked, automated judges'. The two are never pooled.

    Each part is read when it is first used and then kept, so make one for each page or export.
    Whoever shows anything from it records the look.
    """

    def __init__(self, study: Study, *, automated: bool = False) -> None:
        self.study, self.automated = study, automated

    @property
    def standing(self) -> QuerySet[Judgment]:
        return standing_in(self.study, automated=self.automated)

    @property
    def is_provisional(self) -> bool:
        return self.study.state != Study.State.LOCKED

    @cached_property
    def is_blinded_here(self) -> bool:
        """A study that is blinded here can still take automated votes from elsewhere."""
        imports = self.study.vote_imports.filter(is_automated=self.automated)
        return not self.study.is_imported and not imports.exists()

    @cached_property
    def is_judged(self) -> bool:
        return self.standing.exists()

    @property
    def size(self) -> int:
        """The number of judgments, with no more reading than that needs."""
        return len(self.judgments) if "judgments" in vars(self) else self.standing.count()

    @cached_property
    def judgments(self) -> Judgments:
        return load_judgments(self.study, automated=self.automated)

    @property
    def comparisons(self) -> Comparisons:
        return self.judgments.comparisons

    @property
    def systems(self) -> tuple[System, ...]:
        """By name, and the baseline last. Columns hold a system as its place here."""
        return self.comparisons.systems

    @property
    def baseline(self) -> System:
        return self.systems[-1]

    @cached_property
    def pairs(self) -> Pairs:
        """The excluded ones too."""
        return pairs_of(self.judgments)

    @cached_property
    def counted(self) -> Pairs:
        return self.pairs[~self.pairs.is_excluded]

    @cached_property
    def against_baseline(self) -> Pairs:
        """Those that count."""
        return self.counted[self.counted.opponent == len(self.systems) - 1]

    @cached_property
    def gaps(self) -> Gaps:
        return load_gaps(self.study, self.comparisons, automated=self.automated)

    @cached_property
    def pseudonyms(self) -> dict[int, str]:
        """By the grader's id."""
        named = Grader.objects.filter(Q(study=self.study) | Q(study=None)).exclude(name="")
        names = dict(named.values_list("pk", "name"))
        ids = np.unique(self.judgments.grader_id).tolist()
        return {pk: names.get(pk) or Grader(pk=pk).pseudonym for pk in ids}

from collections.abc import Iterable
from typing import Any

from django import forms
from django.db.models import Exists, OuterRef, Q

from accounts.models import Occupation
from grading.models import Grader, Judgment
from grading.results.critiques.search import Search
from grading.results.critiques.words import MOST_TERMS, terms_in
from grading.results.grades import LOSS, TIE, WIN
from grading.results.loading import Results
from grading.studies.lineup import lineup_of

LONGEST_LIST = 200


class SearchForm(forms.Form):
    """It offers only the filters that the study has answers for."""

    q = forms.CharField(
        label="Words in the critique or notes",
        max_length=200,
        required=False,
        widget=forms.SearchInput(attrs={"placeholder": 'total "wrong year"'}),
    )

    def __init__(self, results: Results, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        study, lineup = results.study, lineup_of(results.study)
        self._choice("system", [(one.name, one.name) for one in (*lineup.systems, lineup.baseline)])
        self._choice("outcome", [(WIN, "Won"), (TIE, "Tied"), (LOSS, "Lost")])
        self._choice("reason", [(reason, reason) for reason in study.loss_reasons])
        severities = Judgment.Severity.values if study.ask_severity else []
        self._choice("severity", [(one, one.capitalize()) for one in severities])
        occupations = Occupation.objects.filter(
            pk__in=study.comparisons.values("version__occupation")
        )
        self._choice("occupation", occupations.values_list("pk", "title"))
        has_judged = Exists(Judgment.objects.filter(grader=OuterRef("pk"), comparison__study=study))
        graders = Grader.objects.filter(
            Q(study=study) | Q(study=None), has_judged, is_automated=results.automated
        )
        self._graders = {one.pseudonym: one.pk for one in graders.order_by("name", "pk")}
        self._choice("grader", [(name, name) for name in self._graders])
        if len(self._graders) > LONGEST_LIST:
            self.fields["grader"].widget = forms.TextInput()
        self.fields["task"] = forms.CharField(label="Task’s id", max_length=1000, required=False)

    def _choice(self, name: str, choices: Iterable[tuple[Any, str]]) -> None:
        offered = list(choices)
        # One that is asked for all the same is refused, since ignoring it would mislead.
        if offered or self.data.get(name):
            self.fields[name] = forms.ChoiceField(
                choices=[("", "Any"), *offered],
                required=False,
                error_messages={"invalid_choice": f"These results have no {name} “%(value)s”."},
            )

    def clean_q(self) -> tuple[str, ...]:
        terms = terms_in(self.cleaned_data["q"])
        if len(terms) > MOST_TERMS:
            raise forms.ValidationError(
                f"Give at most {MOST_TERMS} words, or put a phrase in quotation marks."
            )
        return tuple(terms)

    @property
    def search(self) -> Search:
        """Of a valid form."""
        asked = self.cleaned_data
        return Search(
            terms=asked["q"],
            system=asked["system"],
            outcome=asked["outcome"],
            reason=asked.get("reason", ""),
            severity=asked.get("severity", ""),
            occupation_id=int(asked["occupation"]) if asked.get("occupation") else None,
            grader_id=self._graders.get(asked.get("grader", "")),
            task=asked["task"],
        )

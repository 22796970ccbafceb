from typing import Any

from django import forms

OWN, GDPVAL = "own", "gdpval"
MOST = 1_000_000


def _count(label: str, help_text: str = "", *, least: int = 1) -> forms.IntegerField:
    return forms.IntegerField(
        label=label, help_text=help_text, min_value=least, max_value=MOST, required=False
    )


class PlanForm(forms.Form):
    tasks = forms.IntegerField(label="Tasks", min_value=1, max_value=MOST)
    samples = forms.FloatField(label="Samples of a task", min_value=1, max_value=1000)
    graders_per_sample = forms.FloatField(label="Graders of a sample", min_value=1, max_value=1000)
    pool = _count("Graders in the pool", "Empty: so many that their leniency averages out.")
    rate = forms.FloatField(
        label="Expected rate (%)", help_text="50 is the worst case.", min_value=0, max_value=100
    )
    minutes = forms.FloatField(
        label="Minutes for a judgment",
        help_text="Empty: as measured or assumed.",
        min_value=0.1,
        max_value=MOST,
        required=False,
    )
    variance = forms.ChoiceField(
        label="Variance",
        help_text="Using the study’s own is a look at its results.",
        choices=[(OWN, "Own, if enough"), (GDPVAL, "GDPval’s")],
    )
    hours = forms.FloatField(label="More expert hours", min_value=0, max_value=MOST)
    most_tasks = _count("Most tasks in all", "Empty: no limit.")
    most_samples = _count("Most samples of a task", "Empty: no limit.")
    new_graders = _count("New graders", "They join the pool, and give the added grades.", least=0)

    def clean(self) -> dict[str, Any]:
        pool, graders = (self.cleaned_data.get(name) for name in ("pool", "graders_per_sample"))
        if pool and graders and graders > pool:
            self.add_error("pool", f"A pool of {pool} cannot give a sample {graders:g} graders.")
        return self.cleaned_data

import django.db.models.deletion
from django.db import migrations, models


def _refers_to(model: str) -> "models.ForeignKey[models.Model]":
    return models.ForeignKey(
        on_delete=django.db.models.deletion.PROTECT, related_name="+", to=model
    )


class Migration(migrations.Migration):
    dependencies = [
        ("studies", "0002_study_controls"),
    ]

    operations = [
        migrations.CreateModel(
            name="MissingSamples",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("count", models.PositiveIntegerField()),
                ("study", _refers_to("grading.study")),
                ("system", _refers_to("sources.system")),
                ("version", _refers_to("tasks.taskversion")),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        fields=("study", "system", "version"), name="missing_samples_once"
                    )
                ],
            },
        ),
    ]

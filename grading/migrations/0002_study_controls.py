import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import grading.models.assignments


class Migration(migrations.Migration):
    dependencies = [
        ("grading", "0001_initial"),
        ("tasks", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Guess",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "answer",
                    models.CharField(
                        choices=[("one", "One"), ("none", "None"), ("cannot-tell", "Cannot Tell")],
                        max_length=12,
                    ),
                ),
                ("position", models.PositiveSmallIntegerField(null=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="PracticeAttempt",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "token",
                    models.CharField(
                        default=grading.models.assignments.new_token, max_length=32, unique=True
                    ),
                ),
                ("started_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("last_active_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("active_seconds", models.FloatField(default=0)),
                ("draft_verdict", models.CharField(blank=True, max_length=10)),
                ("draft_critique", models.TextField(blank=True)),
                ("draft_answers", models.JSONField(default=dict)),
                ("draft_revision", models.PositiveIntegerField(default=0)),
                ("displaced_critiques", models.JSONField(default=list)),
                ("verdict", models.CharField(blank=True, max_length=10)),
                ("finished_at", models.DateTimeField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="PracticePair",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("expected_verdict", models.CharField(blank=True, max_length=10)),
                ("feedback", models.TextField(blank=True)),
                ("is_offered", models.BooleanField(default=False)),
            ],
        ),
        migrations.AddField(
            model_name="assignment",
            name="correcting",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="assignment",
            name="draft_answers",
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name="assignment",
            name="exit_details",
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name="enrollment",
            name="exclusion_reason",
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name="enrollment",
            name="quota",
            field=models.PositiveIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="judgment",
            name="confidence",
            field=models.CharField(
                blank=True,
                choices=[
                    ("low", "Not very sure"),
                    ("medium", "Fairly sure"),
                    ("high", "Very sure"),
                ],
                max_length=10,
            ),
        ),
        migrations.AddField(
            model_name="judgment",
            name="notes",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="judgment",
            name="reasons",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="judgment",
            name="rubric_marks",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="judgment",
            name="severities",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="judgment",
            name="specification",
            field=models.CharField(
                blank=True,
                choices=[
                    ("under-specified", "It left out something needed"),
                    ("well-specified", "It said enough"),
                    ("over-specified", "It said more than a real request would"),
                ],
                max_length=20,
            ),
        ),
        migrations.AddField(
            model_name="judgment",
            name="supersedes",
            field=models.OneToOneField(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="correction",
                to="grading.judgment",
            ),
        ),
        migrations.AddField(
            model_name="seat",
            name="is_spare",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="seat",
            name="replaces",
            field=models.OneToOneField(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="replacement",
                to="grading.seat",
            ),
        ),
        migrations.AddField(
            model_name="study",
            name="ask_confidence",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="study",
            name="ask_guess",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="study",
            name="ask_severity",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="study",
            name="ask_specification",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="study",
            name="design",
            field=models.CharField(
                choices=[
                    ("baseline", "Each system against the baseline"),
                    ("all-pairs", "Every pair of systems"),
                    ("ranking", "One ranking of all systems"),
                ],
                default="baseline",
                max_length=12,
            ),
        ),
        migrations.AddField(
            model_name="study",
            name="is_paused",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="study",
            name="lease_hours",
            field=models.PositiveSmallIntegerField(default=24),
        ),
        migrations.AddField(
            model_name="study",
            name="loss_reasons",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="study",
            name="quota",
            field=models.PositiveIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="study",
            name="rubric",
            field=models.CharField(
                choices=[
                    ("hidden", "Hidden"),
                    ("shown", "Shown for reference"),
                    ("scored", "Scored item by item"),
                ],
                default="shown",
                max_length=10,
            ),
        ),
        migrations.AlterField(
            model_name="judgment",
            name="assignment",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="judgments",
                to="grading.assignment",
            ),
        ),
        migrations.AddConstraint(
            model_name="judgment",
            constraint=models.UniqueConstraint(
                condition=models.Q(("supersedes", None)), fields=("assignment",), name="judged_once"
            ),
        ),
        migrations.AddField(
            model_name="guess",
            name="assignment",
            field=models.OneToOneField(
                on_delete=django.db.models.deletion.PROTECT,
                related_name="guess",
                to="grading.assignment",
            ),
        ),
        migrations.AddField(
            model_name="practiceattempt",
            name="grader",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT,
                related_name="practice_attempts",
                to="grading.grader",
            ),
        ),
        migrations.AddField(
            model_name="practicepair",
            name="first",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="+", to="tasks.packet"
            ),
        ),
        migrations.AddField(
            model_name="practicepair",
            name="references",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="+", to="tasks.packet"
            ),
        ),
        migrations.AddField(
            model_name="practicepair",
            name="second",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="+", to="tasks.packet"
            ),
        ),
        migrations.AddField(
            model_name="practicepair",
            name="study",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT,
                related_name="practice_pairs",
                to="grading.study",
            ),
        ),
        migrations.AddField(
            model_name="practicepair",
            name="version",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="tasks.taskversion",
            ),
        ),
        migrations.AddField(
            model_name="practiceattempt",
            name="pair",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT,
                related_name="attempts",
                to="grading.practicepair",
            ),
        ),
        migrations.AddConstraint(
            model_name="guess",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("answer", "one"), ("position__isnull", False)),
                    models.Q(
                        models.Q(("answer", "one"), _negated=True), ("position__isnull", True)
                    ),
                    _connector="OR",
                ),
                name="guess_names_one_or_none",
            ),
        ),
        migrations.AddConstraint(
            model_name="practiceattempt",
            constraint=models.UniqueConstraint(fields=("pair", "grader"), name="practised_once"),
        ),
    ]

from typing import Any

import django.db.models.deletion
from django.db import migrations, models

WANTED = models.Q(("is_spare", False), ("is_withdrawn", False))


def copy_from_the_tasks(apps: Any, schema_editor: Any) -> None:
    comparison = apps.get_model("grading", "Comparison").objects.filter(
        pk=models.OuterRef("comparison")
    )
    apps.get_model("grading", "Seat").objects.update(
        occupation=models.Subquery(comparison.values("version__occupation"))
    )
    apps.get_model("grading", "Assignment").objects.update(
        task_identity=models.Subquery(comparison.values("version__task__identity"))
    )
    # PostgreSQL alters no table that has checks pending.
    if schema_editor.connection.vendor == "postgresql":
        schema_editor.execute("SET CONSTRAINTS ALL IMMEDIATE")
        schema_editor.execute("SET CONSTRAINTS ALL DEFERRED")


class Migration(migrations.Migration):
    dependencies = [("grading", "0005_past_exposures")]

    operations = [
        migrations.AddField(
            model_name="seat",
            name="occupation",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="accounts.occupation",
            ),
        ),
        migrations.AddField(
            model_name="assignment",
            name="task_identity",
            field=models.CharField(default="", max_length=64),
            preserve_default=False,
        ),
        migrations.RunPython(copy_from_the_tasks, migrations.RunPython.noop),
        migrations.AddIndex(
            model_name="seat",
            index=models.Index(
                condition=WANTED, fields=["study", "state", "priority"], name="next_seat_in_study"
            ),
        ),
        migrations.AddIndex(
            model_name="seat",
            index=models.Index(
                condition=WANTED,
                fields=["study", "state", "occupation", "priority"],
                name="next_seat_in_occupation",
            ),
        ),
        migrations.AddIndex(
            model_name="assignment",
            index=models.Index(fields=["grader", "state"], name="own_by_state"),
        ),
        migrations.AddIndex(
            model_name="assignment",
            index=models.Index(fields=["grader", "last_active_at"], name="own_by_last_sign"),
        ),
        migrations.AddIndex(
            model_name="assignment",
            index=models.Index(fields=["grader", "task_identity"], name="own_by_task"),
        ),
    ]

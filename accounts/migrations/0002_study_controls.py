import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Attempt",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[("password", "Password"), ("link", "Link")], max_length=10
                    ),
                ),
                ("account", models.CharField(db_index=True, max_length=64)),
                ("network", models.CharField(db_index=True, max_length=64)),
                ("browser", models.CharField(blank=True, max_length=64)),
                (
                    "created_at",
                    models.DateTimeField(db_index=True, default=django.utils.timezone.now),
                ),
            ],
        ),
        migrations.RemoveConstraint(
            model_name="person",
            name="person_role",
        ),
        migrations.AddField(
            model_name="invitation",
            name="revocation",
            field=models.CharField(
                blank=True,
                choices=[
                    ("withdrawn", "Withdrawn"),
                    ("replaced", "Replaced"),
                    ("password-changed", "Password Changed"),
                ],
                max_length=20,
            ),
        ),
        migrations.AddField(
            model_name="person",
            name="erased_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="person",
            name="years_of_experience",
            field=models.PositiveSmallIntegerField(null=True),
        ),
        migrations.AlterField(
            model_name="person",
            name="role",
            field=models.CharField(
                choices=[
                    ("administrator", "Administrator"),
                    ("grader", "Grader"),
                    ("viewer", "Viewer"),
                ],
                max_length=20,
            ),
        ),
        migrations.AddConstraint(
            model_name="person",
            constraint=models.CheckConstraint(
                condition=models.Q(("role__in", ["administrator", "grader", "viewer"])),
                name="person_role",
            ),
        ),
    ]

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0003_api_tokens"),
    ]

    operations = [
        migrations.RemoveConstraint(
            model_name="person",
            name="person_role",
        ),
        migrations.AlterField(
            model_name="person",
            name="role",
            field=models.CharField(
                choices=[
                    ("administrator", "Administrator"),
                    ("grader", "Grader"),
                    ("viewer", "Viewer"),
                    ("author", "Author"),
                ],
                max_length=20,
            ),
        ),
        migrations.AddConstraint(
            model_name="person",
            constraint=models.CheckConstraint(
                condition=models.Q(("role__in", ["administrator", "grader", "viewer", "author"])),
                name="person_role",
            ),
        ),
    ]

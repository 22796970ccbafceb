from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("studies", "0001_initial"),
    ]

    operations = [
        migrations.AlterField(
            model_name="dropout",
            name="reason",
            field=models.CharField(
                choices=[
                    ("no-baseline", "The baseline has no deliverable"),
                    ("no-deliverable", "The system has no deliverable"),
                    (
                        "old-baseline",
                        "The task changed after the baseline’s deliverable was imported; import it again",
                    ),
                    (
                        "old-deliverable",
                        "The task changed after the system’s deliverable was imported; import it again",
                    ),
                    (
                        "other-version",
                        "The system’s deliverable is for another version of the task than the study’s",
                    ),
                    ("practice", "The task is set aside for practice"),
                ],
                max_length=20,
            ),
        ),
    ]

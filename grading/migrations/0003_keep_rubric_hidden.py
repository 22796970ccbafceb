from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def keep_rubric_hidden(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """Options freeze on opening, and a study that opened before this one existed showed none."""
    studies = apps.get_model("grading", "Study").objects.using(schema_editor.connection.alias)
    studies.exclude(state="draft").update(rubric="hidden")


class Migration(migrations.Migration):
    dependencies = [("grading", "0002_study_controls")]
    operations = [migrations.RunPython(keep_rubric_hidden, migrations.RunPython.noop)]

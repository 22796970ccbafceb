"""The tables of a new database, made as they end up and not one migration at a time.

Django rebuilds every related model at each step, which takes ten times as long. Steps that change
rows have none to change here, and a test holds that no migration adds any.
"""

from collections.abc import Collection

from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder


def create_tables_if_new(migrations: Collection[str] | None = None) -> None:
    """For all migrations or those named, in one transaction. It leaves a database in use alone."""
    recorder = MigrationRecorder(connection)
    if recorder.applied_migrations():
        return
    graph = MigrationLoader(None).graph
    plan = dict.fromkeys(node for leaf in graph.leaf_nodes() for node in graph.forwards_plan(leaf))
    nodes = [node for node in plan if migrations is None or ".".join(node) in migrations]
    models = graph.make_state(nodes).apps.get_models()
    recorder.ensure_schema()
    with connection.schema_editor() as editor:
        for model in models:
            if model._meta.can_migrate(connection):
                editor.create_model(model)
        for app, name in nodes:
            recorder.record_applied(app, name)

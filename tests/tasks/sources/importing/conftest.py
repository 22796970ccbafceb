import pytest
from django.apps import apps


@pytest.fixture
def everything_stored(db, settings, tmp_path_factory):
    """Gives a function that counts each table's rows and lists the files in a fresh storage."""
    files = tmp_path_factory.mktemp("storage")
    local = {"BACKEND": "tasks.storage.LocalStorage", "OPTIONS": {"location": files}}
    settings.STORAGES = settings.STORAGES | {"default": local}

    def take_stock():
        labels = ("accounts", "tasks", "sources")
        models = [model for label in labels for model in apps.get_app_config(label).get_models()]
        counts = {model.__name__: model._default_manager.count() for model in models}
        return counts, sorted(path.name for path in files.rglob("*") if path.is_file())

    return take_stock

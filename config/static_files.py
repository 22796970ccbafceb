from functools import lru_cache
from typing import Any

from django.contrib.staticfiles.storage import StaticFilesStorage


class Storage(StaticFilesStorage):
    """Works out each address once, since a grading page asks for dozens."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._url = lru_cache(super().url)

    def url(self, name: str | None) -> str:
        return self._url(name)

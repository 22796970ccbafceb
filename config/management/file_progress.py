from collections.abc import Iterator
from contextlib import contextmanager

from tqdm import tqdm

from tasks.sources.importing import Progress


@contextmanager
def file_progress(description: str) -> Iterator[Progress]:
    """A bar on a terminal, for work that takes over a second."""
    with tqdm(desc=description, unit="", delay=1, leave=False, disable=None) as bar:

        def advance(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        yield advance

import contextlib
from collections.abc import Iterator
from pathlib import Path

from tqdm import tqdm

from config.management.base import say
from tasks.sources.importing import hub


@contextlib.contextmanager
def on_this_machine(source: str | Path, *, dry_run: bool) -> Iterator[Path]:
    """A path as it is, and an hf:// address once it has been downloaded behind a progress bar."""
    with tqdm(
        desc="Downloading", unit="B", unit_scale=True, delay=1, leave=False, disable=None
    ) as bar:

        def advance(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        with hub.fetched(source, keep=dry_run, progress=advance) as download:
            bar.close()
            if download.address:
                say(f"Downloaded {download.address}")
            yield download.path

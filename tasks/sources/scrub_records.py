"""What scrubbing took out of each file."""

from collections.abc import Iterable
from dataclasses import asdict

from blindgrade.documents import ScrubRecord
from blindgrade.documents.scrubbing.record import Entry
from tasks.models import Preparation
from tasks.sources.models import Scrubbing
from tasks.sources.tells.search import printable


def keep_record(*, preparation: Preparation, record: ScrubRecord) -> None:
    # Metadata often holds a NUL, which PostgreSQL refuses.
    def storable(entries: Iterable[Entry]) -> tuple[Entry, ...]:
        return tuple(Entry(*map(printable, (one.place, one.what, one.value))) for one in entries)

    unscrubbed = tuple(map(printable, record.unscrubbed))
    record = ScrubRecord(storable(record.removed), storable(record.left), unscrubbed)
    Scrubbing.objects.update_or_create(preparation=preparation, defaults={"record": asdict(record)})


def records_of(preparation_ids: Iterable[int]) -> dict[int, ScrubRecord]:
    """By preparation. A file that was not scrubbed has none."""
    rows = Scrubbing.objects.filter(preparation__in=preparation_ids)
    return {row.preparation_id: ScrubRecord.from_json(row.record) for row in rows}

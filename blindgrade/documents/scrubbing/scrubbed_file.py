from dataclasses import dataclass, field
from pathlib import Path

from blindgrade.documents.formats import Format
from blindgrade.documents.scrubbing.record import ScrubRecord


@dataclass(frozen=True)
class ScrubbedFile:
    path: Path
    format: Format
    record: ScrubRecord = field(default_factory=ScrubRecord)

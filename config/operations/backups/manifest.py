"""What a backup says about itself. Every later release must go on reading format 1."""

import json
import re
from dataclasses import asdict, dataclass
from datetime import datetime
from importlib.metadata import version

from blindgrade.errors import Refusal
from blindgrade.tables.problems import printable, some_of
from config.operations.backups import schema
from config.operations.backups.archive import Damaged

FORMAT = 1


class NotABackup(Exception):
    pass


@dataclass(frozen=True)
class Table:
    columns: list[str]
    rows: int
    last_id: int | None
    """The highest ever given out, so that a deleted row's id is not used again."""


@dataclass(frozen=True)
class Manifest:
    version: str
    created_at: datetime
    migrations: list[str]
    tables: dict[str, Table]

    def to_json(self) -> bytes:
        fields = asdict(self) | {"created_at": self.created_at.isoformat()}
        return json.dumps({"blindgrade_backup": FORMAT, **fields}, indent=1).encode()

    @classmethod
    def from_json(cls, text: bytes) -> "Manifest":
        if b'"blindgrade_backup"' not in text:
            raise NotABackup
        try:
            fields = json.loads(text)
            if fields["blindgrade_backup"] > FORMAT:
                raise _too_new(f"its format is {fields['blindgrade_backup']}, not {FORMAT}")
            return cls(
                version=str(fields["version"]),
                created_at=datetime.fromisoformat(fields["created_at"]),
                migrations=list(map(str, fields["migrations"])),
                tables={name: Table(**table) for name, table in fields["tables"].items()},
            )
        except (ValueError, LookupError, TypeError, AttributeError):
            raise Damaged("its manifest cannot be read") from None

    def require_known_release(self) -> None:
        if _numbers(self.version) > _numbers(own := version("blindgrade")):
            raise _too_new(f"it is from {printable(self.version)}, and this is {own}")
        if unknown := schema.unknown_among(self.migrations):
            raise _too_new(f"this one lacks the migration {some_of(unknown)}")

    def rows_in(self, table: str) -> int:
        return self.tables[table].rows if table in self.tables else 0

    def summary(self) -> str:
        def count(table: str, one: str, many: str) -> str:
            rows = self.rows_in(table)
            return f"{rows:,} {one if rows == 1 else many}"

        return (
            f"{count('grading_study', 'study', 'studies')}, "
            f"{count('grading_judgment', 'judgment', 'judgments')}, "
            f"{count('accounts_person', 'person', 'people')} and "
            f"{count('tasks_blob', 'file', 'files')}, "
            f"as of {self.created_at:%Y-%m-%d %H:%M:%S} UTC"
        )


def _numbers(release: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d{1,9}", release)[:3]]


def _too_new(cause: str) -> Refusal:
    return Refusal(f"A newer Blindgrade made this backup: {cause}. Upgrade, and restore it then.")

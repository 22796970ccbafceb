"""What one of the doctor's checks comes to."""

from dataclasses import dataclass
from enum import StrEnum

PATIENCE_SECONDS = 3


class Health(StrEnum):
    OK = "ok"
    WARNING = "warning"
    FAILED = "failed"


@dataclass(frozen=True)
class Finding:
    health: Health
    words: str


def failed(what: str, error: object, advice: str, health: Health = Health.FAILED) -> Finding:
    cause = " ".join(str(error).split()).rstrip(".") or type(error).__name__
    return Finding(health, f"{what}: {cause}. {advice}")

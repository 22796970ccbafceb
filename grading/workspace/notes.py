"""Notes that a grader pins to a place in a file.

In the form, `note-<id>` holds a note's text and `pin-<id>` its place (see `pins`).
`pin-<id>-typed` is a place typed by hand, and `pin-<id>-deleted` keeps a deleted note's text for
"Undo". In a judgment, each note is a dict of:

- `position`: the candidate's, or None for a reference file and for a note that is pinned nowhere
- `file`: its name as graders saw it, or "" for a deliverable's text and for nowhere
- `place`: in words, such as "page 3" or "Budget!C14", then any quotation; "" for a whole file
- `text`
- `id` and `address`: what leads back to the place, with no label in it
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from blindgrade.errors import Refusal
from grading.models import Judgment
from grading.workspace.desk import REFERENCE, Desk
from grading.workspace.pins import Pin, PinReader, pin_query
from grading.workspace.verdicts import LABELS

MOST_NOTES = 100
LONGEST_NOTE = 5000
LONGEST_TYPED_PLACE = 200


@dataclass(frozen=True)
class Note:
    """For templates. The `saved_` values are the form's own, which go back into it unchanged."""

    id: str
    text: str
    pin: Pin = field(default_factory=Pin)
    deleted_text: str = ""
    saved_pin: str = ""
    saved_typed: str = ""

    @property
    def next_id(self) -> str:
        """One that sorts after this, for the note that a page with no script can add."""
        is_number = self.id.isascii() and self.id.isdigit() and len(self.id) < 30
        return str(int(self.id) + 1).zfill(len(self.id)) if is_number else f"{self.id}0"


def notes_of(desk: Desk, answers: Mapping[str, str]) -> tuple[Note, ...]:
    """In the order written, with those that are deleted but can be brought back."""
    return tuple(_notes(desk, answers))


def read_notes(
    desk: Desk, answers: Mapping[str, str], display_order: Sequence[int]
) -> list[dict[str, Any]]:
    """For `Judgment.notes`."""
    notes = [note for note in _notes(desk, answers) if note.text]
    _check_limits(notes)
    position_of = dict(zip(LABELS, display_order, strict=False))
    return [
        {
            "id": note.id,
            "position": position_of.get(note.pin.label),
            "file": note.pin.file,
            "place": note.pin.place,
            "text": _tidy(note.text),
            "address": dict(note.pin.address),
        }
        for note in notes
    ]


def notes_in(judgment: Judgment) -> dict[str, str]:
    """The inverse of `read_notes`."""
    label_at = dict(zip(judgment.display_order, LABELS, strict=False))
    answers = {}
    for number, note in enumerate(judgment.notes, start=1):
        name, address = note.get("id", number), note.get("address")
        answers[f"note-{name}"] = note["text"]
        if address:
            answers[f"pin-{name}"] = pin_query(label_at.get(note["position"], REFERENCE), address)
        elif note["place"]:
            answers[f"pin-{name}-typed"] = note["place"]
    return answers


def _notes(desk: Desk, answers: Mapping[str, str]) -> Iterator[Note]:
    pins = PinReader(desk)
    ids = {name.removeprefix("note-") for name in answers if name.startswith("note-")}
    ids |= {name[4:-8] for name in answers if name.startswith("pin-") and name.endswith("-deleted")}
    # Ids rise with time. The order of a JSON object's keys would not survive PostgreSQL.
    for name in sorted(ids, key=lambda name: (len(name), name)):
        text, deleted = answers.get(f"note-{name}", ""), answers.get(f"pin-{name}-deleted", "")
        text = text if _tidy(text) else ""
        if text or _tidy(deleted):
            pin, typed = answers.get(f"pin-{name}", ""), answers.get(f"pin-{name}-typed", "")
            yield Note(name, text, pins.read(pin, typed), deleted, pin, typed)


def _check_limits(notes: Sequence[Note]) -> None:
    if len(notes) > MOST_NOTES:
        raise Refusal(
            f"You have {len(notes):,} notes, and {MOST_NOTES} is the most. "
            "Join some together, or move them into your critique."
        )
    for number, note in enumerate(notes, start=1):
        if (length := len(_tidy(note.text))) > LONGEST_NOTE:
            raise Refusal(
                f"Note {number} has {length:,} characters, and {LONGEST_NOTE:,} is the most. "
                "Shorten it, or move some of it into your critique."
            )
        if (
            len(note.pin.address.get("typed", "" if note.pin.label else note.pin.place))
            > LONGEST_TYPED_PLACE
        ):
            raise Refusal(
                f"The place typed for note {number} is longer than {LONGEST_TYPED_PLACE} "
                "characters. Delete the note, and add it again with a shorter place."
            )


def _tidy(text: str) -> str:
    return text.replace("\0", "").replace("\r\n", "\n").strip()

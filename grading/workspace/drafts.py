"""Keeping what a grader has chosen and typed, control by control."""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from django.db import transaction

from blindgrade.errors import Refusal
from grading.models.assignments import Worksheet
from grading.workspace.activity import LONGEST_ACTIVE_GAP_SECONDS, AnyWorksheet, note_activity
from grading.workspace.verdicts import VERDICTS
from tasks.prepared import save_fields

__all__ = ["LONGEST_ACTIVE_GAP_SECONDS", "Draft", "note_activity", "save_draft", "set_aside"]

MOST_ANSWERS = 10_000
MOST_CHARACTERS = 2_000_000
_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_-]{0,63}")
_NOT_ANSWERS = {
    *("csrfmiddlewaretoken", "revision", "seen", "corrects"),
    *("partial", "set_aside", "other_text", "dismiss"),
}
_FIELDS = ["draft_verdict", "draft_critique", "draft_answers", "draft_revision"]


@dataclass(frozen=True)
class Draft:
    verdict: str
    critique: str
    revision: int | None = None
    """The revision that the page last saw. None from a client that keeps no count."""
    answers: Mapping[str, str] = field(default_factory=dict)
    """The form's other controls, by name."""
    seen: Mapping[str, str] | None = None
    """The saved values as the page last saw them, which tell its changes from another tab's."""
    only: frozenset[str] | None = None
    """The controls that it speaks of. None for a whole form, where one left out is empty."""
    corrects: int = 0
    """The version of the judgment that the page is correcting, if any."""

    @classmethod
    def from_form(cls, verdict: str, critique: str, revision: str) -> "Draft":
        return cls.from_post({"verdict": verdict, "critique": critique, "revision": revision})

    @classmethod
    def from_post(cls, fields: Mapping[str, str]) -> "Draft":
        values = _controls_in(fields)
        only = frozenset(values) if "partial" in fields else None
        verdict = values.pop("verdict", "")
        return cls(
            verdict=verdict if verdict in VERDICTS else "",
            critique=values.pop("critique", ""),
            revision=_number(fields.get("revision", "")),
            answers=values,
            seen=_seen_in(fields.get("seen", "")),
            only=only,
            corrects=_number(fields.get("corrects", "")) or 0,
        )

    @classmethod
    def saved_in(cls, worksheet: Worksheet) -> "Draft":
        return cls(
            verdict=worksheet.draft_verdict,
            critique=worksheet.draft_critique,
            revision=worksheet.draft_revision,
            answers=worksheet.draft_answers,
        )

    @property
    def values(self) -> dict[str, str]:
        """Every control that is not empty."""
        every = {**self.answers, "verdict": self.verdict, "critique": self.critique}
        return {name: value for name, value in every.items() if value}


@transaction.atomic
def save_draft(*, assignment: AnyWorksheet, draft: Draft) -> AnyWorksheet:
    """Save in any state: a draft that comes too late to count is still an hour's work."""
    current = note_activity(assignment=assignment)
    stored = Draft.saved_in(current).values
    if draft.corrects != getattr(current, "correcting", 0):
        # A page from before a correction began, or after it ended, has no say in this draft.
        new = {name: text for name, text in draft.values.items() if text != stored.get(name)}
        keep_texts(current, texts_in(new))
        return current
    is_current = draft.revision == current.draft_revision
    seen = stored if is_current and draft.seen is None else draft.seen or {}
    changes = _changes(draft, seen)
    overwritten = {
        name: text
        for name, text in stored.items()
        if name in changes and text != seen.get(name) and text.strip() not in changes[name]
    }
    keep_texts(current, texts_in(overwritten))
    replace_draft(current, stored | changes)
    return current


@transaction.atomic
def set_aside(*, assignment: Worksheet, critique: str, notes: Iterable[str] = ()) -> None:
    """Keep a browser's unsent text beside the newer draft that was saved from elsewhere."""
    keep_texts(_locked(assignment), [critique, *notes])


@transaction.atomic
def dismiss_text(*, assignment: Worksheet, text: str) -> None:
    """Delete a text that was set aside, at the grader's own word."""
    current = _locked(assignment)
    kept = [one for one in current.displaced_critiques if one != _storable(text)]
    type(current)._default_manager.filter(pk=current.pk).update(displaced_critiques=kept)


def replace_draft(worksheet: Worksheet, values: Mapping[str, str]) -> None:
    """The caller holds the worksheet's lock."""
    answers = {name: value for name, value in values.items() if value}
    if len(answers) > MOST_ANSWERS:
        raise Refusal(f"A draft holds at most {MOST_ANSWERS:,} answers. Remove some notes.")
    _check_size(answers.values())
    worksheet.draft_verdict = answers.pop("verdict", "")
    worksheet.draft_critique = answers.pop("critique", "")
    worksheet.draft_answers = answers
    worksheet.draft_revision += 1
    save_fields(worksheet, _FIELDS)


def keep_texts(worksheet: Worksheet, texts: Iterable[str]) -> None:
    """The caller holds the worksheet's lock."""
    kept = worksheet.displaced_critiques
    for text in filter(str.strip, texts):
        if text not in kept:
            # A page that is out of date sends its text again and again as it grows.
            kept = [*(earlier for earlier in kept if not text.startswith(earlier)), text]
    if kept != worksheet.displaced_critiques:
        _check_size(kept)
        worksheet.displaced_critiques = kept
        worksheet.save(update_fields=["displaced_critiques"])


def texts_in(values: Mapping[str, str]) -> list[str]:
    """What was typed, as against chosen: the critique, then the notes."""
    notes = (value for name, value in values.items() if name.startswith("note-"))
    return [text for text in (values.get("critique", ""), *notes) if text.strip()]


def texts_missing_from(values: Mapping[str, str], texts: Iterable[str]) -> list[str]:
    shown = texts_in(values)
    return [text for text in dict.fromkeys(texts) if not any(text.strip() in one for one in shown)]


def _changes(draft: Draft, seen: Mapping[str, str]) -> dict[str, str]:
    values = draft.values
    if draft.only is not None:
        return {name: values.get(name, "") for name in sorted(draft.only)}
    names = {**values, **seen}
    return {name: values.get(name, "") for name in names if values.get(name) != seen.get(name)}


def _locked(worksheet: AnyWorksheet) -> AnyWorksheet:
    return type(worksheet)._default_manager.select_for_update().get(pk=worksheet.pk)


def _check_size(texts: Iterable[str]) -> None:
    if sum(map(len, texts)) > MOST_CHARACTERS:
        raise Refusal(f"A draft holds at most {MOST_CHARACTERS:,} characters. Shorten your text.")


def _controls_in(fields: Mapping[str, object]) -> dict[str, str]:
    return {
        name: _storable(value)
        for name, value in fields.items()
        if isinstance(value, str) and _NAME.fullmatch(name) and name not in _NOT_ANSWERS
    }


def _storable(text: str) -> str:
    # PostgreSQL cannot store NUL, which text pasted from a PDF sometimes holds.
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\x00", "")
    return re.sub("[\ud800-\udfff]", "\ufffd", text)


def _seen_in(text: str) -> dict[str, str] | None:
    try:
        seen = json.loads(text)
    except (ValueError, RecursionError):
        return None
    if not isinstance(seen, dict):
        return None
    return {name: value for name, value in _controls_in(seen).items() if value}


def _number(text: str) -> int | None:
    return int(text[:9]) if text.isdecimal() else None

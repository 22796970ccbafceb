"""The tells that depend on who made the work: its system, its author and its files' names."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath

from blindgrade.documents import ScrubRecord
from tasks.sources.tells.accents import plain_spellings
from tasks.sources.tells.patterns import END, START, Kind, Pattern
from tasks.sources.tells.people import name_patterns, words_of_name

_WORD = re.compile(r"[^\W_]+")
_EMAIL = re.compile(r"[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+")
_NAMES_A_PERSON = re.compile(
    r"author|creator|artist|editor|commenter|reviewer"
    r"|(modified|saved|edited|refreshed|created|prepared|written) ?by"
    r"|manager|owner|person|people|operator|by-line",
    re.IGNORECASE,
)
_PROPERTY_OF_A_PERSON = re.compile(
    r"(author|creator|(modified|saved|edited|created|prepared|written)[ _]?by)([ _]?name)?$",
    re.IGNORECASE,
)
# A name with one of these in it is a tool's, a role's or a placeholder.
_NOBODY = (
    "admin administrator analyst anonymous assistant author committee coordinator department "
    "director division docx guest libreoffice manager matplotlib microsoft none office officer "
    "openpyxl owner pptxgenjs python reportlab services specialist staff supervisor team unknown "
    "unspecified user windows writer xlsxwriter"
)
_PLAIN_SYSTEM_NAMES = (
    "a agent ai b base baseline best candidate control default draft expert experts final first "
    "human humans large latest llm medium mini model models new old one ours output pilot "
    "reference run sample second small submission system test third three two"
)
_CONVENTIONAL_STEMS = {"app", "config", "index", "main", "package", "readme", "requirements"}
_NOBODY_WORDS = frozenset(_NOBODY.split())
_PLAIN_SYSTEM_WORDS = frozenset(_PLAIN_SYSTEM_NAMES.split())


def system_patterns(name: str) -> Iterator[Pattern]:
    """None for a name such as "model 2", which any work may use."""
    for spelling in dict.fromkeys([name, re.split("[/:]", name)[-1]]):
        words = _words_of(spelling)
        telling = [one for one in words if one not in _PLAIN_SYSTEM_WORDS and not one.isdigit()]
        is_coined = len(words) > 2 and not any(map(str.isdigit, words))
        if telling or is_coined:
            yield _spelled(Kind.SYSTEM, words, is_weak=len("".join(words)) < 4)


def author_patterns(*, email: str, records: Iterable[ScrubRecord]) -> Iterator[Pattern]:
    names, emails = set(), {email} - {""}
    for entry in (entry for record in records for entry in record.removed):
        emails.update(_EMAIL.findall(entry.value))
        what, value = entry.what, entry.value
        if what == "Custom property":
            what, _, value = value.partition(": ")
        if (_NAMES_A_PERSON if what == entry.what else _PROPERTY_OF_A_PERSON).search(what):
            names.update(re.sub(r"\(.*?\)|\S+@\S+", "", value).split(";"))
    for address in sorted(emails):
        yield Pattern(Kind.AUTHOR, (address.lower(),), re.compile(re.escape(address), re.I))
        if len(_words_of(mailbox := address.partition("@")[0])) > 1:
            names.add(mailbox)
    spellings = {spelling for name in names for spelling in plain_spellings(name)}
    for words in sorted(set(map(words_of_name, spellings))):
        if _NOBODY_WORDS & set(words) or not 0 < len(words) <= 5 or any(map(str.isdigit, words)):
            continue
        yield from name_patterns(words)


def file_name_patterns(names: Iterable[str]) -> Iterator[Pattern]:
    """Only with its extension: a title often equals the stem, and gives nothing away."""
    for name in names:
        path = PurePosixPath(unicodedata.normalize("NFKC", name).replace("\\", "/").strip())
        words = _words_of(path.stem)
        if words and path.suffix:
            stem = r"(?:[\W_]|%20){0,3}".join(map(re.escape, words))
            expression = rf"{START}(?<![_-]){stem}[)\]_]?{re.escape(path.suffix)}{END}"
            yield Pattern(
                Kind.FILE_NAME,
                (path.suffix.lower(),),
                re.compile(expression, re.IGNORECASE),
                is_weak=path.stem.lower() in _CONVENTIONAL_STEMS,
            )


def _words_of(name: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(unicodedata.normalize("NFKC", name).lower()))


def _spelled(kind: Kind, words: tuple[str, ...], *, is_weak: bool = False) -> Pattern:
    expression = START + r"[\W_]{0,3}".join(map(re.escape, words)) + END
    return Pattern(kind, (max(words, key=len),), re.compile(expression, re.IGNORECASE), is_weak)

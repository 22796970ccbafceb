"""STEP (ISO 10303-21) models: the header, and the people and times that the data repeats."""

import re

from blindgrade.documents.errors import DocumentError
from blindgrade.documents.scrubbing.markup.addresses import without_folders
from blindgrade.documents.scrubbing.markup.characters import edit_text
from blindgrade.documents.scrubbing.markup.credits import is_credit, names_a_tool, without_credits
from blindgrade.documents.scrubbing.nesting import Nesting
from blindgrade.patterns import run_of

_FLAGS = re.IGNORECASE | re.DOTALL | re.ASCII
_STRING = "'" + run_of("[^']++|''") + "'"
_COMMENT = r"/\*.*?(?:\*/|\Z)"
_ARGUMENTS = run_of(f"{_STRING}|{_COMMENT}|[^';]")
_GAP = run_of(rf"\s|{_COMMENT}")
_FIRST_STATEMENT = run_of(f"{_COMMENT}|[^;]")
_ENTITIES = run_of(f"(?!{_GAP}ENDSEC){_ARGUMENTS};")
_LIST_ITEMS = run_of(f"{_STRING}|[^')]")
_HEADER = re.compile(
    rf"(?P<before>{_FIRST_STATEMENT};{_GAP})?HEADER\s*;"
    rf"(?P<entities>{_ENTITIES}{_GAP})ENDSEC\s*;",
    _FLAGS,
)
_NEUTRAL_TIME = "2000-01-01T00:00:00"
_FILE_NAME_FIELDS = ("File name", "Time", "Author", "Organization", "Exporter", "Program")
_NEUTRAL_ARGUMENTS = {
    "CALENDAR_DATE": "(2000,1,1)",
    "ORDINAL_DATE": "(2000,1)",
    "COORDINATED_UNIVERSAL_TIME_OFFSET": "(0,$,.AHEAD.)",
}
_PEOPLE = "PERSON|ORGANIZATION|(?:PERSONAL_|ORGANIZATIONAL_)?ADDRESS"
_IN_DATA = re.compile(
    rf"(?P<comment>{_COMMENT})|(?P<string>{_STRING})"
    rf"|=\s*+(?P<entity>{_PEOPLE}|LOCAL_TIME|{'|'.join(_NEUTRAL_ARGUMENTS)})\s*+"
    rf"(?P<arguments>\({_ARGUMENTS});",
    _FLAGS,
)
# Open CASCADE, and so FreeCAD and CadQuery, names each unnamed part after itself.
_UNNAMED_PART = re.compile(r"Open CASCADE STEP translator \d+\.\d+", _FLAGS)
_PLACEHOLDERS = {"", "none", "unknown", "unspecified", "author", "user"}


def scrub_step(data: bytes, nesting: Nesting) -> bytes:
    return edit_text(data, lambda text: _scrub(text, nesting))


def _scrub(text: str, nesting: Nesting) -> str:
    header = _HEADER.match(text)
    if header is None:
        if not re.search(r"\bFILE_NAME\s*\(", text, _FLAGS):
            # Some deliverables are only prose under this extension.
            return text
        raise DocumentError("The CAD model's header is damaged or cut short.")
    body = text[header.end() :]
    if not re.search(r"END-ISO-10303-21|ENDSEC\s*;\s*\Z", body, _FLAGS):
        raise DocumentError("The file is cut short: its end is missing. Copy or download it again.")
    for found in re.finditer(f"{_STRING}|({_COMMENT})", header[0], _FLAGS):
        # Some exporters label each field, as in /* name */.
        if found[1] and len(words := found[1][2:-2].split()) > 1:
            nesting.removed("Comment", " ".join(words))
    entities, names = _header(header["entities"], nesting)
    newline = "\r\n" if "\r\n" in body[:200] else "\n"
    start = newline.join(["ISO-10303-21;", "HEADER;", *entities, "ENDSEC;"])
    return start + _IN_DATA.sub(lambda found: _in_data(found, names, nesting), body)


def _header(text: str, nesting: Nesting) -> tuple[list[str], set[str]]:
    """The new header's entities, and the names that the old one gave to people and programs."""
    bare = re.sub(f"({_STRING})|{_COMMENT}", lambda found: found[1] or "", text, flags=_FLAGS)
    entities, names = [], set()
    for name, arguments in re.findall(rf"(!?\w++)\s*+\(({_ARGUMENTS});", bare, _FLAGS):
        fields = [
            [string[1:-1] for string in re.findall(_STRING, field)]
            for field in re.findall(rf"\({_LIST_ITEMS}\)|{_STRING}|\$", arguments)
        ]
        if name.upper() == "FILE_NAME":
            names |= _report_file_name(fields, nesting)
            entities.append(f"FILE_NAME('','{_NEUTRAL_TIME}',(''),(''),'','','');")
        elif name.upper() == "FILE_DESCRIPTION":
            entities.append(_description(fields, nesting))
        elif name.upper() == "FILE_SCHEMA":
            schemas = ",".join(f"'{schema}'" for field in fields for schema in field)
            entities.append(f"FILE_SCHEMA(({schemas}));")
        elif name.upper() in {"FILE_POPULATION", "SECTION_LANGUAGE", "SECTION_CONTEXT"}:
            entities.append(f"{name}({arguments};")
        else:
            nesting.removed("Header entry", f"{name}({arguments}"[:200])
    return entities, names


def _report_file_name(fields: list[list[str]], nesting: Nesting) -> set[str]:
    names = set()
    for index, values in enumerate(fields):
        what = _FILE_NAME_FIELDS[index] if index < len(_FILE_NAME_FIELDS) else "Authorization"
        for value in values:
            if value.strip() and value != _NEUTRAL_TIME:
                nesting.removed(what, value)
            is_name = what == "Author" or (what in {"Exporter", "Program"} and names_a_tool(value))
            if is_name and value.strip().lower() not in _PLACEHOLDERS:
                names.add(value)
    return names


def _description(fields: list[list[str]], nesting: Nesting) -> str:
    """It may describe the part, or tell an importer which conventions the file follows."""
    lines, level = [*fields, [], []][:2]
    kept = []
    for line in lines:
        if names_a_tool(line) or is_credit(line) or re.fullmatch(r"STEP AP\d+\w*", line):
            nesting.removed("Description", line)
        else:
            kept.append(without_folders(line, nesting))
    # Importers need a later edition to be declared. Any other value is the exporter's habit.
    edition = level[0] if level and re.fullmatch(r"[34];\d", level[0]) else "2;1"
    listed = ",".join(f"'{line}'" for line in kept or [""])
    return f"FILE_DESCRIPTION(({listed}),'{edition}');"


def _in_data(found: re.Match[str], names: set[str], nesting: Nesting) -> str:
    if comment := found["comment"]:
        inside = comment[2:].removesuffix("*/")
        kept = without_credits(inside, nesting, among_the_work=False)
        return comment if kept == inside else "" if kept is None else f"/*{kept}*/"
    if string := found["string"]:
        return f"'{_label(string[1:-1], names, nesting)}'"
    entity, arguments = found["entity"].upper(), found["arguments"]
    if entity in _NEUTRAL_ARGUMENTS or entity == "LOCAL_TIME":
        zone = "".join(re.findall(r"#\d+", arguments)[-1:]) or "$"
        neutral = _NEUTRAL_ARGUMENTS.get(entity, f"(0,0,0.,{zone})")
        if neutral != arguments:
            nesting.removed("Dates and times")
    else:
        for string in re.findall(_STRING, arguments):
            if string[1:-1].strip().lower() not in _PLACEHOLDERS:
                nesting.removed(entity.replace("_", " ").capitalize(), string[1:-1])
        neutral = re.sub(_STRING, "''", arguments)
    return found.string[found.start() : found.start("arguments")] + neutral + ";"


def _label(text: str, names: set[str], nesting: Nesting) -> str:
    if len(text) < 3:
        return text
    # Exporters break long lines anywhere, even inside a string.
    whole = text.replace("\r", "").replace("\n", "")
    if unnamed := _UNNAMED_PART.match(whole):
        nesting.removed("Exporter", unnamed[0])
        return "Part" + whole[unnamed.end() :]
    if whole in names:
        return ""
    shortened = without_folders(whole, nesting)
    return text if shortened == whole else shortened

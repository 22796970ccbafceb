"""The settings that LibreOffice starts with."""

from xml.sax.saxutils import escape

SETTINGS: dict[str, str] = {
    "Common/Security/Scripting/DisableMacrosExecution": "true",
    "Common/Security/Scripting/MacroSecurityLevel": "3",
    "Common/Security/Scripting/DisableActiveContent": "true",
    "Common/Security/Scripting/BlockUntrustedRefererLinks": "true",
    "Common/Misc/UseLocking": "false",
    "Common/Misc/UseOpenCL": "false",
    # Insertions in blue and deletions in red. By author, the first gets a pale yellow for both.
    "Writer/Revision/TextDisplay/Insert/Color": str(0x1A4FC4),
    "Writer/Revision/TextDisplay/Delete/Color": str(0xC4231A),
    # Both mean "never".
    "Calc/Content/Update/Link": "1",
    "Writer/Content/Update/Link": "2",
}
ALWAYS, NEVER = "0", "1"

# Without these, Microsoft's fonts fall back to the much wider DejaVu Sans, and text overflows.
FONT_ALIASES = {
    "Carlito": (
        "Aptos",
        "Aptos Display",
        "Aptos Light",
        "Aptos SemiBold",
        "Aptos ExtraBold",
        "Calibri Light",
        "Candara",
        "Corbel",
        "Gill Sans MT",
        "Tw Cen MT",
    ),
    "Liberation Sans": (
        "Segoe UI",
        "Segoe UI Light",
        "Segoe UI Semibold",
        "Segoe UI Semilight",
        "Century Gothic",
        "Franklin Gothic Book",
        "Google Sans",
        "Helvetica Neue",
        "Roboto",
        "Tahoma",
        "Trebuchet MS",
    ),
    "Liberation Sans Narrow": ("Aptos Narrow",),
    "Liberation Serif": ("Book Antiqua", "Garamond", "Palatino Linotype"),
    "Caladea": ("Aptos Serif", "Constantia", "Georgia"),
    "Liberation Mono": ("Aptos Mono", "Consolas", "Lucida Console"),
}


def settings(*, recalculate: bool) -> str:
    """The text of a profile's registrymodifications.xcu."""
    mode = ALWAYS if recalculate else NEVER
    values = {
        **SETTINGS,
        "Calc/Formula/Load/OOXMLRecalcMode": mode,
        "Calc/Formula/Load/ODFRecalcMode": mode,
    }
    items = ""
    for key, value in values.items():
        group, _, name = key.rpartition("/")
        items += (
            f'<item oor:path="/org.openoffice.Office.{group}">'
            f'<prop oor:name="{name}" oor:op="fuse"><value>{value}</value></prop></item>'
        )
    return f'<oor:items xmlns:oor="http://openoffice.org/2001/registry">{items}</oor:items>'


def font_aliases() -> str:
    """The text of a fonts.conf."""
    # With <accept>, the real font still wins where it is installed.
    aliases = "".join(
        f'<alias binding="same"><family>{escape(name)}</family>'
        f"<accept><family>{stand_in}</family></accept></alias>"
        for stand_in, names in FONT_ALIASES.items()
        for name in names
    )
    return f'<?xml version="1.0"?><fontconfig>{aliases}</fontconfig>'

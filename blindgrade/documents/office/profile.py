"""The settings that LibreOffice starts with."""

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

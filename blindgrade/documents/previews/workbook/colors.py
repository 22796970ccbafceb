import colorsys
import re

from openpyxl.styles.colors import COLOR_INDEX

from blindgrade.documents.spreadsheetml.package import Element, integer, number

# Cells count the theme's colours in this order, which is not the theme's own.
_OFFICE_THEME = {
    "lt1": "FFFFFF",
    "dk1": "000000",
    "lt2": "EEECE1",
    "dk2": "1F497D",
    "accent1": "4F81BD",
    "accent2": "C0504D",
    "accent3": "9BBB59",
    "accent4": "8064A2",
    "accent5": "4BACC6",
    "accent6": "F79646",
    "hlink": "0000FF",
    "folHlink": "800080",
}
WHITE, BLACK = "#ffffff", "#000000"


class Palette:
    """Turns each of a workbook's ways to name a colour into `#rrggbb`."""

    def __init__(self, theme: Element, styles: Element) -> None:
        self.theme = []
        for name, default in _OFFICE_THEME.items():
            entry = theme.find(f"themeElements/clrScheme/{name}/*")
            given = None if entry is None else _hex(entry.get("lastClr") or entry.get("val", ""))
            self.theme.append(given or f"#{default.lower()}")
        custom = [entry.get("rgb", "") for entry in styles.iterfind("colors/indexedColors/*")]
        self._indexed = [_hex(color) for color in (custom or COLOR_INDEX)[:64]]

    def indexed(self, index: int) -> str | None:
        return self._indexed[index] if 0 <= index < len(self._indexed) else None

    def read(self, element: Element | None) -> str | None:
        """None stands for "automatic"."""
        if element is None:
            return None
        if 0 <= (index := integer(element, "theme", -1)) < len(self.theme):
            color: str | None = self.theme[index]
        else:
            color = _hex(element.get("rgb", "")) or self.indexed(integer(element, "indexed", -1))
        return color and tint(color, number(element, "tint"))


def _hex(text: str) -> str | None:
    # Excel ignores the alpha byte, which many writers leave at 00.
    return f"#{text[-6:].lower()}" if re.fullmatch(r"[0-9A-Fa-f]{6,8}", text) else None


def _channels(color: str) -> list[float]:
    return [byte / 255 for byte in bytes.fromhex(color[1:])]


def _color(*channels: float) -> str:
    return "#" + bytes(round(channel * 255) for channel in channels).hex()


def tint(color: str, amount: float) -> str:
    """Lighten (up to 1) or darken (down to -1)."""
    if not amount:
        return color
    amount = max(-1, min(1, amount))
    hue, light, saturation = colorsys.rgb_to_hls(*_channels(color))
    light += amount * (light if amount < 0 else 1 - light)
    return _color(*colorsys.hls_to_rgb(hue, light, saturation))


def blend(start: str, end: str, share: float) -> str:
    pairs = zip(_channels(start), _channels(end), strict=True)
    return _color(*(first + (second - first) * share for first, second in pairs))

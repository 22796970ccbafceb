"""Wingdings ticks and bullets are stored as letters, and read as such without the font."""

_SIGNS = {
    "wingdings": str.maketrans("§ØüûþýlnoqvuàßáâèçéêJKL¨", "▪➢✓✗☑☒●■□❑❖◆→←↑↓➔←↑↓☺😐☹☐"),
    "wingdings 2": str.maketrans("OPQRST£", "✗✓☒☑☒☒☐"),
    "wingdings 3": str.maketrans("pqtu", "▲▼◀▶"),
    "webdings": str.maketrans("ar56n", "✓✗▲▼●"),
    "symbol": str.maketrans("·", "•"),
}


def in_unicode(text: str, font: str) -> str:
    return text.translate(signs) if (signs := _SIGNS.get(font.lower())) else text

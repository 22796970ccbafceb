"""Stand-ins for the fonts that files ask for and Linux lacks."""

import re
from functools import cache
from pathlib import Path

# Without these, missing fonts all fall back to one wide sans-serif, and text overflows.
STAND_INS = {
    "Carlito": "Aptos, Aptos Display, Aptos Light, Aptos SemiBold, Aptos ExtraBold, Calibri Light, "
    "Candara, Corbel, Gill Sans, Gill Sans MT, Tw Cen MT, Lato, Source Sans Pro",
    "Liberation Sans": "Segoe UI, Segoe UI Light, Segoe UI Semibold, Segoe UI Semilight, "
    "Century Gothic, Franklin Gothic Book, Franklin Gothic Medium, Google Sans, Helvetica Neue, "
    "Helvetica Neue Light, Helvetica Neue Medium, Roboto, Tahoma, Trebuchet MS, Arial Nova, "
    "Arial Unicode MS, Avenir, Avenir Next, Microsoft Sans Serif",
    "Liberation Sans Narrow": "Aptos Narrow, Impact, Oswald, Roboto Condensed",
    "Liberation Serif": "Book Antiqua, Garamond, Palatino, Palatino Linotype, Baskerville, David",
    "Caladea": "Aptos Serif, Constantia, Georgia, Cambria Math, Century, Century Schoolbook",
    "Liberation Mono": "Aptos Mono, Consolas, Lucida Console, Cascadia Code, Cascadia Mono",
    "DejaVu Sans": "Verdana, Lucida Sans, Lucida Grande, Arial Black, Montserrat",
    "DejaVu Serif": "Bookman Old Style",
    "DejaVu Sans Mono": "Menlo, Monaco",
    "Noto Naskh Arabic": "Sakkal Majalla, Simplified Arabic, Traditional Arabic, Aldhabi",
    # One character is drawn differently in China, Taiwan, Japan and Korea.
    "Noto Sans CJK SC": "DengXian, 等线, Microsoft YaHei, 微软雅黑, SimHei, 黑体, PingFang SC",
    "Noto Serif CJK SC": "SimSun, 宋体, NSimSun, FangSong, 仿宋, KaiTi, 楷体",
    "Noto Sans CJK TC": "Microsoft JhengHei, 微軟正黑體, PingFang TC",
    "Noto Serif CJK TC": "PMingLiU, 新細明體, MingLiU",
    "Noto Sans CJK JP": "Yu Gothic, 游ゴシック, Meiryo, メイリオ, MS Gothic, ＭＳ ゴシック, "
    "MS PGothic, ＭＳ Ｐゴシック",
    "Noto Serif CJK JP": "Yu Mincho, 游明朝, MS Mincho, ＭＳ 明朝, MS PMincho",
    "Noto Sans CJK KR": "Malgun Gothic, 맑은 고딕, Gulim, Dotum",
    "Noto Serif CJK KR": "Batang, 바탕",
}
# Before this version, LibreOffice leaves a blank in a PDF for a letter from a colour font.
DRAWS_COLOUR_FONTS = (7, 5)
_NO_COLOUR_FONTS = (
    '<selectfont><rejectfont><pattern><patelt name="color"><bool>true</bool></patelt></pattern>'
    "</rejectfont></selectfont>"
)


@cache
def font_configuration(soffice: Path) -> str:
    """The text of a fonts.conf."""
    # With <accept>, the real font still wins where it is installed.
    rules = "".join(
        f'<alias binding="same"><family>{name}</family>'
        f"<accept><family>{stand_in}</family></accept></alias>"
        for stand_in, names in STAND_INS.items()
        for name in names.split(", ")
    )
    if _version(soffice) < DRAWS_COLOUR_FONTS:
        rules += _NO_COLOUR_FONTS
    return f'<?xml version="1.0" encoding="UTF-8"?><fontconfig>{rules}</fontconfig>'


def _version(soffice: Path) -> tuple[int, ...]:
    """An installation that does not say is taken for a recent one."""
    start_file = soffice.with_name("bootstraprc")
    text = start_file.read_text(errors="replace") if start_file.is_file() else ""
    found = re.search(r"ProductKey=\D*(\d+)\.(\d+)", text)
    return tuple(map(int, found.groups())) if found else DRAWS_COLOUR_FONTS

"""Which characters a name may hold."""

# Persian and Indic spelling and many emoji need joiners, and mixed scripts need direction marks.
_MARKS = dict.fromkeys(map(ord, "\u200c\u200d\u200e\u200f\u061c"))


def is_printable(name: str) -> bool:
    """As `str.isprintable`, with the invisible marks of ordinary writing among visible text."""
    visible = name.translate(_MARKS)
    return visible.isprintable() and (visible == name or bool(visible.strip()))

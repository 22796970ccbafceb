from html import escape


def picture_tag(part: int, description: str = "", width: str = "") -> str:
    """The viewer turns `data-part` into an address. No cleaned or escaped text can imitate it."""
    size = f' width="{escape(width)}"' if width else ""
    return f'<img data-part="{part}" alt="{escape(description)}"{size} loading="lazy">'

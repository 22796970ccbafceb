"""A request as HTML, with the lists that people type but Markdown does not know: •, o, a), -x."""

import re
from itertools import groupby

from blindgrade.documents import markdown_to_html

BREAK = "<br>\n"
FENCE = "```"
BULLETS = "•●▪■‣·"
INNER_BULLETS = ("o", "◦", "○", "--")
DEEPEST_INDENT = 8

BULLET_BEFORE_SENTENCE = re.compile(r"^[ \t]*[-*+][ \t].*\n(?=[A-Z][^.)])", re.MULTILINE)
# Markdown has escaped the text, so each of these is a paragraph or an item's own words.
RUN = re.compile(r"<p>(.*?)</p>|(<li[^>]*>)(?!\n)(.*?)(?=</li>|\n<[uo]l|\n?<pre)", re.DOTALL)
ITEM = re.compile(
    rf"""(?P<indent>\u2002*)\s*
    (?P<marker>
        [{BULLETS}◦○] | --?(?=[^\W\d]) | (?:--?|[o*–—])(?=\s)
        | (?: \(?(?:\d{{1,3}}|[A-Za-z]|[ivx]{{2,4}})\) | (?:\d{{1,3}}|[a-z]|[ivx]{{2,4}})\. )(?=\s)
        | (?:\d{{1,2}}\.){{2,}}(?!\d)
    )
    \s*(?P<words>\S.*)""",
    re.VERBOSE,
)


def request_to_html(text: str) -> str:
    pieces = re.sub("\r\n?|[\u2028\u2029\v]", "\n", text).split(FENCE)
    pieces[::2] = map(_keep_lines_apart, pieces[::2])
    return RUN.sub(_with_lists, markdown_to_html(FENCE.join(pieces)))


def _keep_lines_apart(text: str) -> str:
    """Markdown would tuck a sentence under the bullet above, and join lines that look wrapped."""
    return re.sub(r"(?<=[\w,`*])\n", " \n", BULLET_BEFORE_SENTENCE.sub("\\g<0>\n", text))


def _with_lists(run: re.Match[str]) -> str:
    paragraph, item_tag, item = run.groups()
    lines = (item if item_tag else paragraph).split(BREAK)
    items = [ITEM.fullmatch(line) for line in lines]
    if item_tag:
        items[0] = None
    # Emphasis that runs over a line's end cannot be cut in two.
    if not any(items) or not all(map(_closes_its_tags, lines)):
        return run[0]
    parts = []
    for is_list, group in groupby(zip(lines, items, strict=True), key=lambda line: bool(line[1])):
        rows = list(group)
        if is_list:
            listed = "".join(_item(match) for _, match in rows if match)
            parts.append(f'<ul class="typed-list">{listed}</ul>')
        else:
            words = BREAK.join(line for line, _ in rows)
            parts.append(words if item_tag else f"<p>{words}</p>")
    return (item_tag or "") + "\n".join(parts)


def _closes_its_tags(line: str) -> bool:
    return len(re.findall("<[a-z]", line)) == line.count("</")


def _item(match: re.Match[str]) -> str:
    """The marker stays as typed, since a request may refer to its "item (b)"."""
    indent = min(len(match["indent"]), DEEPEST_INDENT)
    if match["marker"] in INNER_BULLETS:
        indent = max(indent, 4)
    return (
        f'<li style="--indent: {indent}"><span>{match["marker"]}</span> '
        f"<span>{match['words']}</span></li>"
    )

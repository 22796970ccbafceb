"""Template tags that do their work once, when the template is read. A grading page has dozens."""

from django.template import Library, TemplateSyntaxError
from django.template.base import Parser, TextNode, Token
from django.templatetags.static import static as address_of
from django.utils.html import escape, format_html

register = Library()


@register.tag
def static(parser: Parser, token: Token) -> TextNode:
    """As Django's, for a name in quotation marks."""
    return TextNode(escape(address_of(_name_in(token))))


@register.tag
def icon(parser: Parser, token: Token) -> TextNode:
    svg = '<svg class="icon" aria-hidden="true"><use href="{}#{}"/></svg>'
    return TextNode(format_html(svg, address_of("icons.svg"), _name_in(token)))


def _name_in(token: Token) -> str:
    tag, *names = token.split_contents()
    if len(names) != 1 or names[0][0] not in "'\"":
        raise TemplateSyntaxError(f"Give {tag} one name, in quotation marks.")
    return names[0][1:-1]

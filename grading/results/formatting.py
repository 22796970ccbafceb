"""Template filters for rates."""

from django import template

register = template.Library()


@register.filter
def percent(rate: float | None) -> str:
    return "–" if rate is None else f"{rate:.1%}"

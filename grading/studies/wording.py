"""Phrases that a study's pages and commands share."""

import shlex

from django.template.defaultfilters import pluralize

from grading.models import Study


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{pluralize(number)}"


def command(action: str, study: Study) -> str:
    return f"blindgrade study {action} {shlex.quote(study.name)}"


def comparison_noun(study: Study) -> str:
    return "ranking" if study.design == Study.Design.RANKING else "pair"

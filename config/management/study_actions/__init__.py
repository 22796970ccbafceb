"""The actions of `blindgrade study`, a module for each family."""

from argparse import ArgumentParser
from collections.abc import Callable
from typing import Any

from grading.models import Study

Run = Callable[[Study, dict[str, Any]], None]
AddAction = Callable[[str, str, Run], ArgumentParser]
"""Takes an action's name, its help and what runs it. Gives its parser, which has STUDY."""

"""The grader's pages."""

from grading.workspace.views.home_page import home, next_pair
from grading.workspace.views.pair_page import (
    find_desk,
    hand_back,
    pair,
    save_draft,
    still_working,
)
from grading.workspace.views.saving import OTHER_TEXT

__all__ = [
    "OTHER_TEXT",
    "find_desk",
    "hand_back",
    "home",
    "next_pair",
    "pair",
    "save_draft",
    "still_working",
]

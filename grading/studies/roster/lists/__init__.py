"""Reading a list of people to invite, as it is pasted or saved."""

from grading.studies.roster.lists.entries import Invitee
from grading.studies.roster.lists.reading import MOST_BYTES, InviteList, read_list

__all__ = ["MOST_BYTES", "InviteList", "Invitee", "read_list"]

from blindgrade.errors import Refusal
from blindgrade.printable import is_printable

NAME_LENGTH = 100


def clean_name(name: str, *, of: str) -> str:
    """Check the name that an administrator gives to a set, a system or a study."""
    name = " ".join(name.split())
    if not name:
        raise Refusal(f"Give the {of} a name.")
    if len(name) > NAME_LENGTH:
        raise Refusal(f"The name of a {of} can have at most {NAME_LENGTH} characters.")
    if not is_printable(name):
        raise Refusal(f"The name of a {of} cannot hold control characters.")
    return name

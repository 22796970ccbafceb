class Refusal(Exception):
    """Something that cannot be done as asked. The message names the cause and how to mend it.

    Pages and commands show the message as it is, with no traceback.
    """

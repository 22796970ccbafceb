class Refusal(Exception):
    """Something that cannot be done as asked. The message names the cause and how to mend it.

    Pages and commands show the message as it is, with no traceback.
    """


def causes_of(error: BaseException) -> list[BaseException]:
    """The error, and then each that led to it, even one that `from None` hides."""
    causes = [error]
    while (earlier := causes[-1].__cause__ or causes[-1].__context__) and earlier not in causes:
        causes.append(earlier)
    return causes

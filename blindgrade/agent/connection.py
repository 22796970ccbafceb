from dataclasses import dataclass

from blindgrade.agent.configuration import ModelConfiguration


@dataclass(frozen=True)
class ConnectionCheck:
    works: bool
    message: str
    """What was found, or what is wrong and how to mend it."""
    calls_tools: bool | None = None
    """None if that was not tried, or could not be told."""


def check_connection(configuration: ModelConfiguration, *, tools: bool = True) -> ConnectionCheck:
    """Send one small request, with no retry. Never raises for what a server does."""
    raise NotImplementedError

"""What a model is told, which tools it has, and how long it may work."""

from dataclasses import dataclass

from blindgrade.agent.checks import check_number, check_switch, check_text
from blindgrade.agent.stored import Stored

SELF_CHECK_PROMPT = """\
Check your work before you hand it in. Open each file that you made as its reader will. Where you \
can, render it and look at every page, slide and sheet for text that is cut off or overlaps, empty \
pages, broken formulas and characters that do not show. Read the request once more, and make sure \
that each thing it asks for is there and that the figures agree with the reference files. Mend \
what you find, check again, and remove any file that the reader does not need."""


@dataclass(frozen=True)
class Scaffold(Stored):
    system_prompt: str = ""
    """Comes before the description of the work folder and tools, which is always given."""
    tools: bool = True
    """Off, the model answers once, in text, and no sandbox is needed."""
    self_check_prompt: str = ""
    """Follows the request. The text itself is stored: `SELF_CHECK_PROMPT` is one to offer."""
    max_turns: int = 100
    max_seconds: float = 3600
    """Of responses and commands together. Waiting out a provider's trouble is not counted."""
    max_command_seconds: float = 300
    max_tool_output_characters: int = 16_000

    def __post_init__(self) -> None:
        check_text("The system prompt", self.system_prompt)
        check_text("The self-check prompt", self.self_check_prompt)
        check_switch("Whether the model has tools", self.tools)
        check_number("The turn limit", self.max_turns, least=1, whole=True)
        check_number("The time limit", self.max_seconds, least=0.01)
        check_number("A command's time limit", self.max_command_seconds, least=0.01)
        check_number(
            "The limit on a tool's output", self.max_tool_output_characters, least=200, whole=True
        )

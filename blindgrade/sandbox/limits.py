from dataclasses import dataclass, fields

from blindgrade.sandbox.errors import SandboxError


@dataclass(frozen=True)
class WorkLimits:
    command_seconds: float = 300
    memory_bytes: int = 4 << 30
    """What a command's processes may hold together, and the address space of each."""
    processes: int = 256
    """Threads count too."""
    disk_bytes: int = 2 << 30
    """The work folder and /tmp together, on top of the files that were handed in."""
    files: int = 20_000
    """Files, folders and links, counted in the same way."""
    output_bytes: int = 20_000
    """How much of a command's output is kept: half from its start, half from its end."""

    def __post_init__(self) -> None:
        for field in fields(self):
            if not (value := getattr(self, field.name)) > 0:
                raise SandboxError(f"The limit {field.name} must be above zero, not {value}.")

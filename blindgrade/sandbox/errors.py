from blindgrade.errors import Refusal


class SandboxError(Refusal):
    """What was asked of the sandbox cannot be done. The message is fit to show to a model."""


class SandboxFault(SandboxError):
    """The machine failed, through no fault of the model's. The message is for an administrator."""

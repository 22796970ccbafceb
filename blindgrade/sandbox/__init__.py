"""Running a program that is not trusted, where bubblewrap can."""

from blindgrade.sandbox.box import Sandbox
from blindgrade.sandbox.bubblewrap import Limits, confine, interpreter, why_unavailable
from blindgrade.sandbox.collecting import Collected
from blindgrade.sandbox.errors import SandboxError, SandboxFault
from blindgrade.sandbox.limits import WorkLimits
from blindgrade.sandbox.output import Output
from blindgrade.sandbox.pictures import Picture
from blindgrade.sandbox.premises import sweep_abandoned
from blindgrade.sandbox.probe import describe_sandbox, missing_from_sandbox, why_no_sandbox

__all__ = [
    "Collected",
    "Limits",
    "Output",
    "Picture",
    "Sandbox",
    "SandboxError",
    "SandboxFault",
    "WorkLimits",
    "confine",
    "describe_sandbox",
    "interpreter",
    "missing_from_sandbox",
    "sweep_abandoned",
    "why_no_sandbox",
    "why_unavailable",
]

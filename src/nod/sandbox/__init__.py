"""The sandbox for commands, on bubblewrap."""

from nod.sandbox.namespaces import sandbox_problem
from nod.sandbox.sandbox import Sandbox

__all__ = ["Sandbox", "sandbox_problem"]

"""The sandbox for commands, on bubblewrap."""

from typing import TYPE_CHECKING

from nod.base.lazy_imports import lazy_attributes
from nod.sandbox.sandbox import Sandbox

__all__ = ["Sandbox", "sandbox_problem"]

if TYPE_CHECKING:
    from nod.sandbox.namespaces import sandbox_problem
else:
    __getattr__ = lazy_attributes(__name__, {"nod.sandbox.namespaces": "sandbox_problem"})

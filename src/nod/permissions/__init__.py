"""Decides whether a call may run."""

from nod.permissions.gate import Gate
from nod.permissions.resolver import PermissionContext

__all__ = ["Gate", "PermissionContext"]

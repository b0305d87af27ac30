"""Decides whether a call may run."""

from nod.permissions.gate import Gate, PermissionContext

__all__ = ["Gate", "PermissionContext"]

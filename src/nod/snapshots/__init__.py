"""Snapshots of the workspace: what each turn changed, and how to put it back."""

from nod.snapshots.turns import Snapshots

__all__ = ["Snapshots"]

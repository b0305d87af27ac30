"""Snapshots of the workspace: what each turn changed, and how to put it back."""

from nod.snapshots.pruning import delete_snapshots
from nod.snapshots.turns import Snapshots

__all__ = ["Snapshots", "delete_snapshots"]

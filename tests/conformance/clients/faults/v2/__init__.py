"""Faults for each observable requirement of ACP v2."""

from . import connection, controls, messages, prompts, sessions, updates  # noqa: F401
from .planting import FAULTS

__all__ = ["FAULTS"]

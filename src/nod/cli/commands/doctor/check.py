"""One line of what `nod doctor` prints."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Check:
    verdict: Literal["fine", "unused", "warning", "problem"]
    """`unused` is for a file that nod passes over, and that needs no mending."""
    topic: str
    message: str

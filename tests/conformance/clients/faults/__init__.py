"""Faults for each observable requirement. `fault_proxy.py` imports this at the top level."""

import os
import sys

from . import (  # noqa: F401
    capabilities,
    connection,
    elicitation,
    files,
    framing,
    messages,
    permissions,
    sessions,
    terminals,
    turns,
)
from .planting import FAULTS

__all__ = ["FAULTS", "FAULT_PROXY"]

FAULT_PROXY = [
    sys.executable,
    "-S",
    os.path.abspath(os.path.join(__file__, "../../fault_proxy.py")),
]

"""One fault for each observable requirement. `fault_proxy.py` imports this at the top level."""

import os
import sys

from . import connection, elicitation, files, messages, sessions, terminals, turns  # noqa: F401
from .planting import FAULTS

__all__ = ["FAULTS", "FAULT_PROXY"]

FAULT_PROXY = [
    sys.executable,
    "-S",
    os.path.abspath(os.path.join(__file__, "../../fault_proxy.py")),
]

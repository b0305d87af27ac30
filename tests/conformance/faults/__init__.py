"""One fault for each observable requirement. `tamper.py` imports this as a top-level package."""

import os
import sys

from . import connection, elicitation, files, messages, sessions, terminals, turns  # noqa: F401
from .planting import FAULTS

__all__ = ["FAULTS", "TAMPER"]

TAMPER = [sys.executable, "-S", os.path.abspath(os.path.join(__file__, "../../tamper.py"))]

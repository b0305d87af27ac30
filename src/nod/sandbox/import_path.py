"""Keeps nod from importing a module that a confined command has written."""

import os
import sys
from collections.abc import Callable

from nod.system.import_guard import guard_imports


def stop_importing_from(is_writable: Callable[[str], bool]) -> None:
    """Take such folders off `sys.path`, as with `PYTHONPATH=.`, unless the program lives there."""
    modules = (module for name, module in sys.modules.copy().items() if "." not in name)
    files = (str(getattr(module, "__dict__", {}).get("__file__")) for module in modules)
    used = {os.path.dirname(file.removesuffix("/__init__.py")) for file in files}
    sys.path[:] = [it for it in sys.path if os.path.abspath(it) in used or not is_writable(it)]
    guard_imports(is_writable)

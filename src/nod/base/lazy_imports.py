"""Public names that are imported when they are first used, to keep start-up short."""

import gc
import sys
from collections.abc import Callable, Mapping
from importlib import import_module
from types import ModuleType
from typing import Any


def lazy_attributes(package: str, homes: Mapping[str, str]) -> Callable[[str], Any]:
    """A module's `__getattr__`. `homes` maps each module to its names, separated by spaces."""
    modules = {name: module for module, names in homes.items() for name in names.split()}

    def find(name: str) -> Any:
        if name not in modules:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        return getattr(import_uncollected(modules[name]), name)

    return find


def import_uncollected(name: str) -> ModuleType:
    """Import a module with garbage collection paused: it would scan every new class, in vain.

    The collector is left as it was found. A program that has set it up in its own way, by
    disabling or freezing it, gets a plain import.
    """
    if name in sys.modules or not gc.isenabled() or gc.get_freeze_count():
        return import_module(name)
    gc.disable()
    try:
        return import_module(name)
    finally:
        if not gc.get_freeze_count():
            gc.freeze()
            gc.unfreeze()  # This puts the new objects in the oldest generation, unscanned.
        gc.enable()

# Generated from the JSON Schemas. Do not edit.
"""Names of a package that are imported when they are first used. Creating a model is slow."""

import sys
from collections.abc import Callable, Iterable, Mapping
from importlib import import_module
from typing import Any


def lazy_names(
    package: str, homes: Mapping[str, Iterable[str]]
) -> tuple[Callable[[str], Any], Callable[[], list[str]]]:
    """The package's `__getattr__` and `__dir__`. `homes` has the names in each of its modules."""
    modules = {name: module for module, names in homes.items() for name in names}
    loaded = vars(sys.modules[package])

    def find(name: str) -> Any:
        if name not in modules:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        loaded[name] = getattr(import_module(f"{package}.{modules[name]}"), name)
        return loaded[name]

    return find, lambda: sorted({*loaded, *modules})

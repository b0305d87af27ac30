"""Keeps nod from importing a module that the model has put in a folder on `sys.path`.

Much is imported at its first use, which may come after a `write`. The workspace is on `sys.path`
with `python -m nod`, with `PYTHONPATH=.`, and for a program that lies in it. A new `yaml.py` there
would run unasked, and so would a module that some library only tries, such as `brotli.py`.
"""

import os
import site
import sys
import traceback
from collections.abc import Callable
from functools import cache
from importlib import machinery
from types import ModuleType

_OWN_PACKAGES = ("nod", "nod_protocol")
_LOADERS = (
    (machinery.ExtensionFileLoader, machinery.EXTENSION_SUFFIXES),
    (machinery.SourceFileLoader, machinery.SOURCE_SUFFIXES),
    (machinery.SourcelessFileLoader, machinery.BYTECODE_SUFFIXES),
)

_known_modules: dict[str, set[str]] = {}
"""By guarded folder, the modules that it held when it was first guarded."""


def guard_imports(is_writable: Callable[[str], bool]) -> None:
    """From now on, only the program's own code finds a new module in such a folder."""
    for folder in set(map(os.path.realpath, sys.path)) - {*_known_modules, *library_folders()}:
        if is_writable(folder) and not os.path.isfile(folder):
            import pkgutil

            _known_modules[folder] = {module.name for module in pkgutil.iter_modules([folder])}
            if _guarded_finder not in sys.path_hooks:
                sys.path_hooks.insert(0, _guarded_finder)
            sys.path_importer_cache.clear()


def child_import_path() -> str:
    """`PYTHONPATH` for a helper process: no guarded folder, unless nod is installed in it."""
    left_out = {folder for folder, modules in _known_modules.items() if "nod" not in modules}
    return os.pathsep.join(it for it in map(os.path.realpath, sys.path) if it not in left_out)


@cache
def library_folders() -> tuple[str, ...]:
    """The standard library and the installed packages. The gate and the sandbox protect these."""
    folders = [os.path.dirname(os.__file__), *site.getsitepackages(), site.getusersitepackages()]
    return tuple(map(os.path.realpath, folders))


def _guarded_finder(entry: str) -> machinery.FileFinder:
    if (folder := os.path.realpath(entry)) not in _known_modules:
        raise ImportError  # Python then tries its next hook.
    return _GuardedFinder(entry, _known_modules[folder])


class _GuardedFinder(machinery.FileFinder):
    def __init__(self, folder: str, known: set[str]) -> None:
        super().__init__(folder, *_LOADERS)
        self._known = known

    def find_spec(
        self, fullname: str, target: ModuleType | None = None
    ) -> machinery.ModuleSpec | None:
        spec = super().find_spec(fullname, target)
        # A dotted name is looked for in a package that is imported already.
        if spec is None or "." in fullname or fullname in self._known or _is_program_importing():
            return spec
        return None


def _is_program_importing() -> bool:
    """Whether the program is nearer on the stack than nod is. Libraries work for either."""
    known = {"__main__"}.union(*_known_modules.values())
    for frame, _ in traceback.walk_stack(None):
        module = str(frame.f_globals.get("__name__"))
        if (package := module.partition(".")[0]) in _OWN_PACKAGES:
            if module != __name__:
                return False
        elif package in known or _is_from_program_folder(package, frame.f_code.co_filename):
            return True
    return False


def _is_from_program_folder(package: str, file: str) -> bool:
    """Whether it was imported from a guarded folder, or from that of the main script."""
    folders = set(_known_modules)
    if script := getattr(sys.modules.get("__main__"), "__file__", None):
        folders |= {os.path.dirname(os.path.realpath(script))} - {*library_folders()}
    tops = (os.path.join(folder, package) for folder in folders)
    return any(os.path.realpath(file).startswith((f"{top}/", f"{top}.")) for top in tops)

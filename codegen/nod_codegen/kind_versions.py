"""What is generated for the versions of kinds of entry: the lock file, and stubs of upgrades."""

from pathlib import Path

from nod_codegen.kind_lock import LOCK_FILE, next_lock
from nod_codegen.output import render
from nod_codegen.python_types import PythonTypes


def version_files(types: PythonTypes, folder: Path) -> dict[str, str]:
    """By file name. `folder` holds what was generated last time, if anything."""
    kinds = types.catalog.kinds
    lock = next_lock(types.catalog, folder / LOCK_FILE)
    files = {LOCK_FILE: lock} if lock else {}
    claim = types.namespace.claim
    if upgrades := {claim(f"{it.model}Upgrade"): it for it in kinds if it.version > 1}:
        files["upgrades.py"] = render("record/upgrades.py", upgrades=upgrades)
    return files

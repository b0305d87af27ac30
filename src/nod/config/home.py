"""The user's nod folder."""

import os
from collections.abc import Mapping
from pathlib import Path

from nod.base.errors import SettingsError


def default_home(environ: Mapping[str, str] = os.environ) -> Path:
    folder = os.path.expanduser(environ.get("NOD_HOME") or "~/.nod")
    if folder.startswith("~"):
        raise SettingsError(f"{folder} is in the folder of no known user. Set NOD_HOME to a path.")
    return Path(folder).absolute()


def settings_file(folder: Path) -> Path:
    return folder / "settings.json"


def is_same_path(one: str | Path, other: str | Path) -> bool:
    """Whether two paths are equal once `~` and links are resolved."""
    return os.path.realpath(os.path.expanduser(one)) == os.path.realpath(os.path.expanduser(other))

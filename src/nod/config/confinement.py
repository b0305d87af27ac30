"""The workspace of a session, which for a confined user lies within the setting `sandbox.roots`."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from nod.base.errors import SettingsError
from nod.config.workspace import Workspace
from nod.system.boundary import SYSTEM_PATHS, Boundary
from nod.system.paths import resolve
from nod_protocol.settings import Settings


def checked_workspace(
    cwd: Path, given: Iterable[Path], shared: Iterable[Path], settings: Settings, home: Path | None
) -> Workspace:
    """More roots are `given` for this session, or `shared` by all that can reach them."""
    boundary = Boundary().widened(*settings.sandbox.roots)
    require_apart(list(map(Path, settings.sandbox.roots)))
    for root in boundary.folders:
        _check_root(root, home, (*SYSTEM_PATHS, *settings.sandbox.readable))
    _existing_folder("cwd", cwd, boundary)
    named = [*(each for each in shared if boundary.holds(resolve(each))), *given]
    more = [_existing_folder("an additional directory", each, boundary) for each in named]
    from_settings = (cwd / os.path.expanduser(each) for each in settings.additional_directories)
    more += [each for each in from_settings if boundary.holds(resolve(each))]
    return Workspace(cwd, tuple(dict.fromkeys(more)), boundary)


def require_apart(roots: Sequence[Path]) -> None:
    """Whoever can write in a root could replace one below it with a link to anywhere."""
    by_real = {resolve(root): root for root in roots}
    for root in roots:
        for above in map(resolve, (*root.parents, *Path(resolve(root)).parents)):
            if above in by_real:
                raise SettingsError(f"The root {root} lies in the root {by_real[above]}. Move one.")


def _existing_folder(name: str, path: Path, boundary: Boundary) -> Path:
    """The error does not tell whether a path outside the boundary exists."""
    if not boundary.holds(resolve(path)):
        roots = ", ".join(map(str, boundary.folders))
        raise SettingsError(f"{name} must be in this user's folders ({roots}), unlike {path}.")
    if not os.path.isdir(path):
        raise SettingsError(f"{name} must be a folder, and {str(path)!r} is not one.")
    return path


def _check_root(root: Path, home: Path | None, readable: Iterable[str]) -> None:
    if not os.path.isdir(root):
        raise SettingsError(f"A user's root must be a folder, and {str(root)!r} is not one.")
    if home and Path(resolve(home)).is_relative_to(root):
        raise SettingsError(f"{root} cannot be a user's root, since it holds nod's home.")
    for path in map(resolve, readable):
        if root.is_relative_to(path) or Path(path).is_relative_to(root):
            raise SettingsError(f"{root} cannot be a user's root: every user can read {path}.")

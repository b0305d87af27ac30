"""Merges the layers of settings: projects, the user's file, the environment and the options."""

import os
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from nod.base.errors import SettingsError
from nod.config.error_messages import key_path
from nod.config.files import read_document
from nod.config.home import is_same_path, settings_file
from nod.config.settings.presets import preset_settings
from nod.config.settings.project import split_restrictions
from nod.config.settings.subfolders import ancestors, is_foreign_owned, rebase_settings
from nod.config.settings.validation import validate_layer
from nod.system.boundary import NO_BOUNDARY, Boundary
from nod.system.paths import resolve
from nod_protocol.settings import Hooks, Permissions, Settings

_ADDITIVE_KEYS = (
    ("permissions", "deny"),
    ("permissions", "ask"),
    ("permissions", "saved"),
    ("sandbox", "hidden"),
)
_FILE_ONLY = ("workspaces", "mcp_approvals", "hook_approvals")
_CONFINED = {"sandbox": {"enabled": True, "writable": []}, "snapshots": False}
"""Users would share a writable folder, and could redirect a snapshot or a rewind with a link."""


class _Layer(NamedTuple):
    source: str
    values: dict[str, Any]
    """Only what the layer itself sets."""
    warnings: tuple[str, ...] = ()
    is_project: bool = False
    hooks: dict[str, Any] | None = None
    """A project's, which are kept out of its `values`."""


class SettingsFiles:
    """The files that hold in `cwd`, each read once. Without a `home`, none is the user's."""

    def __init__(self, home: Path | None, cwd: Path) -> None:
        self._home, self._cwd = home, cwd
        self._projects: dict[Boundary, dict[Path, _Layer]] = {}

    def load(self, environ: Mapping[str, str], *flags: Mapping[str, Any]) -> Settings:
        """The settings in force."""
        given = [_values(dict(each), "The options") for each in flags]
        own = [
            *self._user_layers,
            _Layer("NOD_MODEL", {"model": model} if (model := environ.get("NOD_MODEL")) else {}),
            *(
                _Layer("The options", {it: each[it] for it in each if it not in _FILE_ONLY})
                for each in given
            ),
        ]
        if roots := _merged(each.values for each in own).get("sandbox", {}).get("roots", ()):
            own.append(_Layer("sandbox.roots", _CONFINED))
        layers = [*self._project_layers(Boundary().widened(*roots)).values(), *own]
        return Settings.model_validate(_with_preset([*layers, *_sandbox_restrictions(layers)]))

    def warnings(self, boundary: Boundary = NO_BOUNDARY) -> list[str]:
        """One for each setting in the files that `load` ignores."""
        layers = (*self._project_layers(boundary).values(), *self._user_layers)
        return [warning for layer in layers for warning in layer.warnings]

    def project_hooks(self) -> Iterator[tuple[Path, Hooks]]:
        """The hooks of each enclosing project. They are not merged, since they need approval."""
        for folder, layer in self._project_layers(NO_BOUNDARY).items():
            if layer.hooks:
                yield folder, Hooks.model_validate(layer.hooks)

    @cached_property
    def _user_layers(self) -> list[_Layer]:
        return list(_read_user_layers(self._home, self._cwd)) if self._home else []

    def _project_layers(self, boundary: Boundary) -> dict[Path, _Layer]:
        """Weakest first. A folder's settings hold in every folder below it."""
        if boundary not in self._projects:
            lowest: dict[str, Any] = {}
            self._projects[boundary] = {
                folder: _project_layer(folder, subpath, lowest, boundary)
                for folder, subpath in ancestors(self._cwd, as_spelt=True).items()
                if _is_project(folder, self._home, is_cwd=not subpath)
                and boundary.holds(resolve(folder))
            }
        return self._projects[boundary]


def load_settings(
    home: Path | None, cwd: Path, environ: Mapping[str, str], *flags: Mapping[str, Any]
) -> Settings:
    """The settings in force in `cwd`, for a caller that needs nothing else of the files."""
    return SettingsFiles(home, cwd).load(environ, *flags)


def project_permissions(folder: Path, home: Path | None, boundary: Boundary) -> Permissions:
    """The deny and ask rules of the project in `folder`, if there is one."""
    values = _project_layer(folder, (), {}, boundary).values if _is_project(folder, home) else {}
    return Permissions.model_validate(values.get("permissions", {}))


def _sandbox_restrictions(layers: list[_Layer]) -> Iterator[_Layer]:
    """The projects' once more, on top. A sandbox that only they enable takes no approval away."""
    own = _merged(each.values for each in layers if not each.is_project).get("sandbox", {})
    for layer in layers:
        if layer.is_project and (sandbox := layer.values.get("sandbox")):
            asks = {"ask": True} if sandbox.get("enabled") and not own.get("enabled") else {}
            yield _Layer(layer.source, {"sandbox": sandbox | asks})


def _is_project(folder: Path, home: Path | None, *, is_cwd: bool = False) -> bool:
    """Whether `folder/.nod` is a project's, and not the user's own or another user's."""
    if not os.path.lexists(folder / ".nod") or (home and is_same_path(home, folder / ".nod")):
        return False
    return is_cwd or not (is_same_path("~", folder) or is_foreign_owned(folder / ".nod", folder))


def _project_layer(
    folder: Path, subpath: tuple[str, ...], lowest: dict[str, Any], boundary: Boundary
) -> _Layer:
    """A project's restrictions. `lowest` has the enclosing projects' limits, which cap its own."""
    path = settings_file(folder / ".nod")
    values = _values(read_document(path, boundary) or {}, str(path))
    hooks = values.pop("hooks", None)
    kept, ignored = split_restrictions(values)
    for name, value in kept.get("limits", {}).items():
        kept["limits"][name] = lowest[name] = min(value, lowest.get(name, value))
    warnings = (
        f"{path}: {key_path(place)} is ignored. A project may only add deny and ask rules, switch "
        "capabilities off, tighten the sandbox and lower limits. If you want it, put it in your "
        "own settings.json."
        for place in ignored
    )
    return _Layer(str(path), rebase_settings(kept, folder, subpath), tuple(warnings), True, hooks)


def _read_user_layers(home: Path, cwd: Path) -> Iterator[_Layer]:
    path, above = settings_file(home), ancestors(cwd)
    values = _values(read_document(path) or {}, str(path))
    workspaces = values.pop("workspaces", {})
    warning = f'{path}: mcp_approvals is ignored here. It counts only under workspaces["<path>"].'
    warnings = (warning,) if values.pop("mcp_approvals", None) else ()
    yield _Layer(str(path), values, warnings)
    places = {name: Path(os.path.realpath(os.path.expanduser(name))) for name in workspaces}
    for folder, subpath in above.items():
        for name in (name for name, place in places.items() if place == folder):
            source = f"{path}: {key_path(['workspaces', name])}"
            yield _Layer(
                source, rebase_settings(_values(workspaces[name], source), folder, subpath)
            )


def _values(document: dict[str, Any], source: str) -> dict[str, Any]:
    if not document:
        return {}
    return validate_layer(document, source=source).model_dump(exclude_unset=True)


def _with_preset(layers: list[_Layer]) -> dict[str, Any]:
    """Merge all the layers, with the preset just below the layer that chose it."""
    values = [layer.values for layer in layers]
    plain = _merged(values)
    if "preset" not in plain:
        return plain
    chooser = max(index for index, each in enumerate(values) if "preset" in each)
    try:
        preset = preset_settings(plain["preset"], plain.get("presets", {}))
    except ValueError as error:
        raise SettingsError(f"{layers[chooser].source}: preset: {error}") from None
    if "instructions" in plain and "instructions" in preset:
        values.append({"instructions": f"{plain['instructions']}\n\n{preset['instructions']}"})
    values.insert(chooser, preset)
    return _merged(values)


def _merged(layers: Iterable[dict[str, Any]], at: tuple[str, ...] = ()) -> dict[str, Any]:
    """Maps merge by key, restrictions and hooks add up, and otherwise the later value wins."""
    merged: dict[str, Any] = {}
    for layer in layers:
        for key, value in layer.items():
            place, earlier = (*at, key), merged.get(key)
            if isinstance(earlier, dict) and isinstance(value, dict):
                value = _merged([earlier, value], place)
            elif earlier and place in _ADDITIVE_KEYS:
                value = list(dict.fromkeys([*earlier, *value]))
            elif earlier and at == ("hooks",):
                value = [*earlier, *(each for each in value if each not in earlier)]
            merged[key] = value
    return merged

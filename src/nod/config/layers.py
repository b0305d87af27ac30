"""Settings, from their layers."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from nod.base.errors import SettingsError
from nod.config.checks import checked
from nod.config.files import read_document
from nod.config.home import is_same_place, settings_file
from nod.config.mistakes import key_path
from nod.config.presets import preset_settings
from nod.config.project import restrictions
from nod.config.subfolders import folders_above, is_a_strangers, seen_from_below
from nod_protocol.settings import Permissions, Settings

_ADDING_UP = (("permissions", "deny"), ("permissions", "ask"))


@dataclass(frozen=True)
class _Layer:
    source: str
    values: dict[str, Any]
    """Only what the layer itself sets."""
    warnings: tuple[str, ...] = ()


def load_settings(
    home: Path | None, cwd: Path, environ: Mapping[str, str], flags: Mapping[str, Any]
) -> Settings:
    """The settings in force in `cwd`. Without a `home`, none of the user's files is read."""
    given = _values(dict(flags), "The options")
    for only_in_the_file in ("workspaces", "mcp_approvals"):
        given.pop(only_in_the_file, None)
    layers = [
        *_file_layers(home, cwd),
        _Layer("NOD_MODEL", {"model": environ["NOD_MODEL"]} if environ.get("NOD_MODEL") else {}),
        _Layer("The options", given),
    ]
    return Settings.model_validate(_with_preset(layers))


def settings_warnings(home: Path | None, cwd: Path) -> list[str]:
    """A sentence for each setting in the files that `load_settings` ignores."""
    return [warning for layer in _file_layers(home, cwd) for warning in layer.warnings]


def project_permissions(folder: Path, home: Path | None) -> Permissions:
    """The deny and ask rules of the project in `folder`, if there is one."""
    values = _project_layer(folder, (), {}).values if _is_project(folder, home) else {}
    return Permissions.model_validate(values.get("permissions", {}))


def _file_layers(home: Path | None, cwd: Path) -> Iterator[_Layer]:
    """The layers in files, weakest first. Those of a folder hold in every folder below it."""
    real = os.path.realpath(cwd)
    lowest: dict[str, Any] = {}
    for folder, way_down in folders_above(real, os.path.abspath(cwd)).items():
        if _is_project(folder, home, is_cwd=not way_down):
            yield _project_layer(folder, way_down, lowest)
    if home is not None:
        yield from _user_layers(settings_file(home), folders_above(real))


def _is_project(folder: Path, home: Path | None, *, is_cwd: bool = False) -> bool:
    """What lies in the user's own folder is theirs, even where it is not in use."""
    if not os.path.lexists(folder / ".nod") or (home and is_same_place(home, folder / ".nod")):
        return False
    return is_cwd or not (is_same_place("~", folder) or is_a_strangers(folder / ".nod", folder))


def _project_layer(folder: Path, way_down: tuple[str, ...], lowest: dict[str, Any]) -> _Layer:
    """`lowest` has the limits of the projects around this one, which it cannot raise again."""
    path = settings_file(folder / ".nod")
    kept, ignored = restrictions(_values(read_document(path) or {}, str(path)))
    for name, value in kept.get("limits", {}).items():
        kept["limits"][name] = lowest[name] = min(value, lowest.get(name, value))
    warnings = (
        f"{path}: {key_path(place)} is ignored. A project may only add deny and ask rules, switch "
        "capabilities off and lower limits. If you want it, put it in your own settings.json."
        for place in ignored
    )
    return _Layer(str(path), seen_from_below(kept, folder, way_down), tuple(warnings))


def _user_layers(path: Path, above: Mapping[Path, tuple[str, ...]]) -> Iterator[_Layer]:
    values = _values(read_document(path) or {}, str(path))
    workspaces = values.pop("workspaces", {})
    warning = f'{path}: mcp_approvals is ignored here. It counts only under workspaces["<path>"].'
    warnings = (warning,) if values.pop("mcp_approvals", None) else ()
    yield _Layer(str(path), values, warnings)
    places = {name: Path(os.path.realpath(os.path.expanduser(name))) for name in workspaces}
    for folder, way_down in above.items():
        for name in (name for name, place in places.items() if place == folder):
            source = f"{path}: {key_path(['workspaces', name])}"
            yield _Layer(
                source, seen_from_below(_values(workspaces[name], source), folder, way_down)
            )


def _values(document: dict[str, Any], source: str) -> dict[str, Any]:
    return checked(document, source=source).model_dump(exclude_unset=True) if document else {}


def _with_preset(layers: list[_Layer]) -> dict[str, Any]:
    """All layers as one. The preset lies just below the layer that chose it."""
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
    """Maps merge by key, `deny` and `ask` add up, and otherwise the later value wins."""
    merged: dict[str, Any] = {}
    for layer in layers:
        for key, value in layer.items():
            place, earlier = (*at, key), merged.get(key)
            if isinstance(earlier, dict) and isinstance(value, dict):
                value = _merged([earlier, value], place)
            elif earlier and place in _ADDING_UP:
                value = list(dict.fromkeys([*earlier, *value]))
            merged[key] = value
    return merged

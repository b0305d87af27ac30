"""Validates what the schema cannot: rule syntax, capability names and workspace paths."""

import os
from collections.abc import Iterable, Iterator

from nod.base.errors import SettingsError
from nod.config.error_messages import KeyPath, key_path, suggestion
from nod.config.files import validate
from nod.config.rules import Rule
from nod_protocol.settings import Settings
from nod_protocol.tools import CAPABILITIES

Errors = Iterator[tuple[KeyPath, str]]


def validate_layer(document: object, *, source: str, at: KeyPath = ()) -> Settings:
    """Validate one layer of settings. Raises `SettingsError`, naming `source`."""
    settings = validate(document, Settings, source=source, at=at)
    for place, fix in _errors(settings, at):
        raise SettingsError(f"{source}: {key_path(place)}: {fix}")
    for path, section in settings.workspaces.items():
        validate_layer(section, source=source, at=("workspaces", path))
    return settings


def _errors(settings: Settings, at: KeyPath) -> Errors:
    for effect, rules in settings.permissions:
        for index, rule in enumerate(rules):
            try:
                Rule.parse(rule)
            except ValueError as error:
                yield (*at, "permissions", effect, index), str(error)
    yield from _unknown_capabilities(settings.capabilities, (*at, "capabilities"))
    for name, preset in settings.presets.items():
        switches = [*preset.capabilities, *(preset.only or ())]
        yield from _unknown_capabilities(switches, (*at, "presets", name))
    for path in settings.workspaces:
        place = (*at, "workspaces", path)
        if at:
            yield place, "Workspaces do not nest. Move this one to the top level."
        if "\0" in path or not os.path.isabs(os.path.expanduser(path)):
            yield place, "Name a workspace by its absolute path."


def _unknown_capabilities(names: Iterable[str], at: KeyPath) -> Errors:
    for name in names:
        if name not in CAPABILITIES:
            yield at, f"There is no capability {name!r}. {suggestion(name, CAPABILITIES)}"

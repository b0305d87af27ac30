"""Named sets of capability switches."""

from collections.abc import Mapping
from typing import Any

from nod.config.error_messages import suggestion
from nod_protocol.settings import Preset
from nod_protocol.tools import CAPABILITIES

BUILT_IN: dict[str, dict[str, Any]] = {
    "standard": {},
    "minimal": {"only": ["files", "commands"]},
    "read-only": {"read_only": True},
}


def preset_settings(name: str, own: Mapping[str, dict[str, Any]]) -> dict[str, Any]:
    """The settings that a preset stands for. Raises ValueError if there is none of that name."""
    presets = {**BUILT_IN, **own}
    if name not in presets:
        raise ValueError(f"There is no preset {name!r}. {suggestion(name, presets)}")
    preset = Preset.model_validate(presets[name])
    # `only` switches nothing on, so what a weaker layer has switched off stays off.
    off = [] if preset.only is None else [each for each in CAPABILITIES if each not in preset.only]
    switches = dict.fromkeys(off, False) | preset.capabilities
    return preset.model_dump(exclude={"only"}) | {"capabilities": switches}

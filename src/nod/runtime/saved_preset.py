"""A session keeps its preset, so that opening it again cannot quietly give it more tools."""

from collections.abc import Callable, Mapping
from typing import Any

from nod.engine.context import SessionContext
from nod.engine.session import EngineSession
from nod_protocol.record import Notice, PresetChoice, PromptAssemble, Watcher
from nod_protocol.settings import Settings


def settings_with_preset(
    load: Callable[[Mapping[str, Any]], Settings],
    options: Mapping[str, Any],
    saved: PresetChoice | None,
) -> Settings:
    """A saved preset gives way to one that is chosen now in the same way, or in a stronger."""
    settings = load(options)
    if saved is None or "preset" in options or (saved.by == "settings" and settings.preset):
        return settings
    layer = {**options, "preset": saved.name}
    if saved.definition is not None and saved.name not in settings.presets:
        layer["presets"] = {**options.get("presets", {}), saved.name: saved.definition}
    return load(layer)


def save_preset(session: EngineSession, options: Mapping[str, Any]) -> None:
    """Record the preset in force. If the session brought it along, its next turn says so."""
    name, saved = session.settings.preset, session.state.preset
    if name is None:
        return
    own = session.settings.presets.get(name)
    definition = own.model_dump(exclude_unset=True) if own else None
    choice = PresetChoice(name=name, by="settings", definition=definition)
    if "preset" in options:
        choice = choice.model_copy(update={"by": "option"})
    elif saved and saved.name == name:
        choice = choice.model_copy(update={"by": saved.by})
        if name != "standard":
            session.watchers.add(_KeptPresetNotice(name))
    if choice != saved:
        session.append(choice)


class _KeptPresetNotice(Watcher[SessionContext]):
    """In a turn, since a session that is only opened and read must stay as it was."""

    def __init__(self, name: str) -> None:
        self._name: str | None = name

    async def on_prompt_assemble(
        self, fact: PromptAssemble, session: SessionContext
    ) -> PromptAssemble:
        if self._name is not None:
            title = f"This session keeps its preset, {self._name}."
            detail = "For all the tools, open it with --preset standard."
            session.append(Notice(severity="info", title=title, detail=detail))
            self._name = None
        return fact

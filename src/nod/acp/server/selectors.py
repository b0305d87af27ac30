"""What the user can pick in a session: its config options, its mode and its slash commands."""

from nod import Session
from nod.acp.server.errors import invalid
from nod.acp.server.handshake import ClientFeatures
from nod_protocol import record
from nod_protocol.acp import v1 as acp

CHOICES = (
    record.ModelChoice,
    record.ModeChoice,
    record.EffortChoice,
    record.PlanningChoice,
    record.SandboxChoice,
)
"""The entries that change an option."""

_DEFAULT_EFFORT = "default"
_MODES: dict[record.Mode, tuple[str, str]] = {
    "ask": ("Ask", "Ask before each sensitive call that no rule settles"),
    "code": ("Code", "Edit the workspace freely, and have other sensitive calls reviewed"),
}
_SWITCHES = {
    "planning": ("Planning", "Only read and plan, until you accept a plan"),
    "sandbox": ("Sandbox", "Confine commands, and run them with no approval"),
}


def modes(session: Session) -> acp.SessionModeState:
    available = [
        acp.SessionMode(id=mode, name=name, description=about)
        for mode, (name, about) in _MODES.items()
    ]
    return acp.SessionModeState(current_mode_id=session.mode, available_modes=available)


def options(session: Session, features: ClientFeatures) -> list[acp.SessionConfigOption]:
    return [
        _model(session),
        _mode(session),
        *([_effort(session)] if session.efforts else []),
        _switch("planning", session.planning, features),
        *([] if session.confined else [_switch("sandbox", session.sandboxed, features)]),
    ]


def _model(session: Session) -> acp.SelectOption:
    models = [acp.SessionConfigSelectOption(value=m.id, name=m.name) for m in session.models]
    if session.model is None:
        models.insert(0, acp.SessionConfigSelectOption(value="", name="None: run `nod login`"))
    current = session.model or ""
    return acp.SelectOption(
        id="model", name="Model", category="model", current_value=current, options=models
    )


def _mode(session: Session) -> acp.SelectOption:
    choices = [
        acp.SessionConfigSelectOption(value=mode, name=name, description=about)
        for mode, (name, about) in _MODES.items()
    ]
    return acp.SelectOption(
        id="mode", name="Mode", category="mode", current_value=session.mode, options=choices
    )


def _effort(session: Session) -> acp.SelectOption:
    levels = (_DEFAULT_EFFORT, *session.efforts)
    return acp.SelectOption(
        id="effort",
        name="Effort",
        category="thought_level",
        current_value=session.effort if session.effort in session.efforts else _DEFAULT_EFFORT,
        options=[acp.SessionConfigSelectOption(value=it, name=it.capitalize()) for it in levels],
    )


def _switch(id_: str, is_on: bool, features: ClientFeatures) -> acp.SessionConfigOption:
    name, about = _SWITCHES[id_]
    if features.booleans:
        return acp.BooleanOption(id=id_, name=name, description=about, current_value=is_on)
    # A closed selector may show its value alone, so each value has the switch's name.
    choices = [acp.SessionConfigSelectOption(value=it, name=f"{name} {it}") for it in ("off", "on")]
    current = "on" if is_on else "off"
    return acp.SelectOption(
        id=id_, name=name, description=about, current_value=current, options=choices
    )


def commands(session: Session) -> acp.AvailableCommandsUpdate:
    available = [
        acp.AvailableCommand(
            name=name,
            description=command.description,
            input=acp.UnstructuredCommandInput(hint=command.hint) if command.hint else None,
        )
        for name, command in session.commands.items()
    ]
    return acp.AvailableCommandsUpdate(available_commands=available)


async def choose(session: Session, config_id: str, value: str | bool) -> None:
    """Nothing is awaited once the choice is made."""
    match config_id:
        case "model":
            _choose_model(session, value)
        case "mode":
            choose_mode(session, value, "value")
        case "effort":
            session.set_effort(None if value == _DEFAULT_EFFORT else str(value))
        case "planning":
            session.set_planning(_is_on(value))
        case "sandbox":
            await session.set_sandbox(_is_on(value))
        case _:
            raise invalid("configId", "must be model, mode, effort, planning or sandbox.")


def choose_mode(session: Session, value: object, field: str) -> None:
    mode = next((mode for mode in _MODES if mode == value), None)
    if mode is None:
        raise invalid(field, f"is not a mode. Choose from: {', '.join(_MODES)}.")
    session.set_mode(mode)


def _choose_model(session: Session, value: object) -> None:
    if value not in [choice.id for choice in session.models]:
        raise invalid("value", "is not one of the offered models. The setting `models` adds more.")
    session.set_model(str(value))


def _is_on(value: str | bool) -> bool:
    if value not in (True, False, "on", "off"):
        raise invalid("value", "must be on or off.")
    return value in (True, "on")

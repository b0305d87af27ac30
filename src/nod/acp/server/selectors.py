"""What the user can pick in a session: its model, its mode and its slash commands."""

from nod import Session
from nod.acp.server.errors import invalid
from nod_protocol.acp import v1 as acp
from nod_protocol.record import Mode

_MODES: dict[Mode, tuple[str, str]] = {
    "ask": ("Ask", "Ask before each sensitive call that no rule settles"),
    "code": ("Code", "Edit the workspace freely, and have other sensitive calls reviewed"),
}


def modes(session: Session) -> acp.SessionModeState:
    available = [
        acp.SessionMode(id=mode, name=name, description=about)
        for mode, (name, about) in _MODES.items()
    ]
    return acp.SessionModeState(current_mode_id=session.mode, available_modes=available)


def options(session: Session) -> list[acp.SessionConfigOption]:
    mode = acp.SelectOption(
        id="mode",
        name="Mode",
        category="mode",
        current_value=session.mode,
        options=[
            acp.SessionConfigSelectOption(value=mode, name=name, description=about)
            for mode, (name, about) in _MODES.items()
        ],
    )
    models = [acp.SessionConfigSelectOption(value=m.id, name=m.name) for m in session.models]
    if session.model is None:
        models.insert(0, acp.SessionConfigSelectOption(value="", name="None: run `nod login`"))
    model = acp.SelectOption(
        id="model",
        name="Model",
        category="model",
        current_value=session.model or "",
        options=models,
    )
    return [model, mode]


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


async def choose_mode(session: Session, value: object, field: str) -> None:
    mode = next((mode for mode in _MODES if mode == value), None)
    if mode is None:
        raise invalid(field, f"is not a mode. Choose from: {', '.join(_MODES)}.")
    session.set_mode(mode)
    await session.flush()


async def choose_model(session: Session, value: object) -> None:
    offered = [choice.id for choice in session.models]
    if value not in offered:
        raise invalid("value", "is not one of the offered models. The setting `models` adds more.")
    session.set_model(str(value))
    await session.flush()

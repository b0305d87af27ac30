"""The slash commands that choose how the session works."""

import sys
from collections.abc import Mapping
from typing import cast

from nod import Session
from nod.base.errors import NodError
from nod.cli.chat.input.foreground import run_in_foreground
from nod.cli.chat.input.picker import Option
from nod.cli.chat.state import ChatState, is_listed
from nod.cli.chat.status_line import model_name
from nod.system.threads import in_thread
from nod_protocol.record import Mode

_MODES = {"ask": "You approve each sensitive call", "code": "Edits run; a model reviews the rest"}
_DEFAULT_EFFORT = "default"
_SWITCH = {"on": "", "off": ""}
_SANDBOX_ON = "The sandbox is on: commands are confined, and need no approval."


def arguments(session: Session, name: str) -> Mapping[str, str]:
    """The words that complete a command, each with its description."""
    if name == "model":
        return {each.id: "" for each in session.models}
    if name == "effort":
        return dict.fromkeys([_DEFAULT_EFFORT, *session.efforts], "")
    return {"mode": _MODES, "plan": _SWITCH, "sandbox": _SWITCH}.get(name, {})


async def model(chat: ChatState, argument: str) -> None:
    if chosen := await _pick_model(chat, argument) if is_listed(argument) else argument:
        await chat.session.check_model(chosen)  # A typo must not be saved as the choice.
        chat.session.set_model(chosen)
        await chat.session.flush()
        chat.note(f"The model is {model_name(chat.session.model)} from the next turn on.")


async def _pick_model(chat: ChatState, number: str) -> str | None:
    ids, current = [each.id for each in await chat.session.list_models()], chat.session.model
    if not ids:
        raise NodError("There is no model to choose. /login adds a provider.")
    options = [Option(each, model_name(each), is_current=each == current) for each in ids]
    return await chat.pick("Which model?", options, number)


async def effort(chat: ChatState, argument: str) -> None:
    session = chat.session
    if not session.efforts:
        raise NodError(f"nod knows no levels of effort for {model_name(session.model)}.")
    current = session.effort or _DEFAULT_EFFORT
    options = [Option(it, it, is_current=it == current) for it in arguments(session, "effort")]
    if chosen := argument or await chat.pick("How hard should the model think?", options):
        session.set_effort(None if chosen == _DEFAULT_EFFORT else chosen)
        await session.flush()
        chat.note(f"The effort is {session.effort or 'the default'} from the next request on.")


async def mode(chat: ChatState, argument: str) -> None:
    options = [Option(it, it, text, it == chat.session.mode) for it, text in _MODES.items()]
    if chosen := argument or await chat.pick("Which mode?", options):
        chat.session.set_mode(cast(Mode, chosen))  # It refuses any other word.
        await chat.session.flush()
        chat.note(f"The mode is {chat.session.mode}.")


async def plan(chat: ChatState, argument: str) -> None:
    """Any words but `on` and `off` are a task to plan."""
    is_on = argument != "off" if argument else not chat.session.planning
    chat.session.set_planning(is_on)
    await chat.session.flush()
    chat.note("Planning: nothing changes until you accept a plan." if is_on else "Planning is off.")
    if argument not in ("", *_SWITCH):
        chat.submit(f" {chat.pastes.refold(argument)}")


async def sandbox(chat: ChatState, argument: str) -> None:
    if argument not in ("", *_SWITCH):
        raise NodError("Give /sandbox alone, or with on or off.")
    await chat.session.set_sandbox(argument == "on" if argument else not chat.session.sandboxed)
    await chat.session.flush()
    chat.note(_SANDBOX_ON if chat.session.sandboxed else "The sandbox is off.")


async def login(chat: ChatState, argument: str) -> None:
    """`nod login` reads the key in its own process, so that it is never on the input line."""
    catalog = await in_thread(chat.flags.catalog)
    options = [Option(name, name) for name in catalog.providers]
    if words := (argument or await chat.pick("Sign in to which provider?", options) or "").split():
        if await run_in_foreground([sys.executable, "-P", "-m", "nod", "login", *words]):
            chat.note("The sign-in was not completed.")
        elif (default := catalog.default()) and default.startswith(f"{words[0]}/"):
            await model(chat, default)
        else:
            chat.note("/model chooses one of its models.")

"""`!command`: the user runs a command, and it is drawn as the model's would be."""

from nod.base.errors import NodError
from nod.cli.chat.state import ChatState
from nod.cli.display.events import TrackedCall
from nod.cli.rendering.cards import FinishedCard
from nod_protocol.record import Card, RequestedCall, ToolResult

_MAX_SHOWN_LINES = 40


def shell_call(command: str) -> TrackedCall:
    if not command.strip():
        raise NodError("Give a command after the !, as in: !git status")
    card = Card(title=command.strip(), kind="execute")
    return TrackedCall(RequestedCall(id="user", name="bash", arguments="{}", card=card))


async def run_shell_command(chat: ChatState, command: str, tracked: TrackedCall) -> None:
    report = await chat.session.run_command(command, tracked.add_output)
    result = ToolResult(call_id="user", name="bash", text=report.text, details=report.details)
    chat.transcript.print_card(FinishedCard(tracked, result, _MAX_SHOWN_LINES))

"""One session's tool calls and their terminals, as patches by id."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field

from nod.acp.server import cards
from nod.acp.server.v2 import terminals
from nod.acp.server.v2.conversion import call_content, convert
from nod.acp.server.v2.jobs import Jobs
from nod.base.terminal_text import plain
from nod.record.calls import command_result
from nod_protocol.acp import v2 as acp
from nod_protocol.record import Code, RequestedCall, ToolCall, ToolResult

_SHELLS = ("bash", "pwsh")
_CANCELLED = (Code.ABORTED, Code.ABORTED_BEFORE_DISPATCH)
_MAX_REMEMBERED_CHARACTERS = 100_000  # More than a result holds.

Updates = Iterator[acp.SessionUpdate]


@dataclass
class OpenCall:
    request: RequestedCall
    parent_id: str | None
    """For an inner call, the id of the call that made it."""
    started: ToolCall | None = None
    links: list[acp.ToolCallContent] = field(default_factory=list)
    """Its terminal or its children."""
    output: str = ""

    @property
    def command(self) -> str | None:
        if self.started and self.started.name in _SHELLS:
            command = self.started.arguments.get("command")
            return command if isinstance(command, str) else None
        return None


@dataclass
class Calls:
    session_id: str
    jobs: Jobs
    open: dict[str, OpenCall] = field(default_factory=dict)

    def request(self, call: RequestedCall, parent_id: str | None = None) -> Updates:
        self.open[call.id] = OpenCall(call, parent_id)
        yield _announcement(call)

    def start(self, started: ToolCall) -> Updates:
        if call := self.open.get(started.call_id):
            call.started = started
            if call.command is not None:
                call.links = [acp.Terminal(terminal_id=started.call_id)]
            yield from self._running(call)

    def set_status(self, call_id: str, status: str) -> Updates:
        """Only a call that is running gets the update."""
        if (call := self.open.get(call_id)) and call.started:
            yield acp.ToolCallUpdate(tool_call_id=call_id, status=status)

    def link(self, call_id: str, child: str) -> Updates:
        reference = acp.SessionReference(session_id=child)
        if (call := self.open.get(call_id)) and reference not in call.links:
            call.links.append(reference)
            yield acp.ToolCallContentChunk(tool_call_id=call_id, content=reference)

    def show(self, call_id: str, text: str) -> Updates:
        if (call := self.open.get(call_id)) and call.command is not None:
            call.output = (call.output + text)[:_MAX_REMEMBERED_CHARACTERS]
            yield terminals.chunk(call_id, text)
        elif call:
            call.output = cards.running_output(call.output, text)
            content = call_content([cards.verbatim(plain(call.output))], ())
            yield acp.ToolCallUpdate(tool_call_id=call_id, content=[*call.links, *content])

    def end(self, result: ToolResult) -> Updates:
        if (call := self.open.pop(result.call_id, None)) is None:
            return
        shown = cards.end(result, call.request.card)
        content = call_content(shown.content or (), result.changes)
        if call.command is not None:
            facts = command_result(result)
            content = [] if facts else content  # The terminal shows it.
            if not facts or facts.kind == "foreground":
                yield from _last_output(call, terminals.output_of(result) if facts else "")
                yield terminals.exited(result.call_id, facts)
            elif not self.jobs.add(self.session_id, result.call_id):
                yield terminals.exited(result.call_id, facts)
        yield convert(
            acp.ToolCallUpdate,
            shown,
            status="cancelled" if result.code in _CANCELLED else shown.status,
            content=[*call.links, *content],
            capabilities=None,
        )

    def leftovers(self) -> Updates:
        """A final status for calls whose end could not be recorded."""
        for id_ in list(self.open):
            yield from self.end(ToolResult(call_id=id_, name="", code=Code.INTERRUPTED, text=""))

    def present(self) -> Updates:
        """All that is open, for a client that has been sent nothing."""
        for call in self.open.values():
            yield _announcement(call.request)
            yield from self._running(call)
        for id_, process in self.jobs.of(self.session_id).items():
            yield terminals.opened(id_, process.result().command, process.result().cwd)

    def _running(self, call: OpenCall) -> Updates:
        if call.started is None:
            return
        if call.command is not None:
            folder = str(call.started.arguments.get("workdir") or ".")
            cwd = os.path.normpath(self.jobs.session.cwd / os.path.expanduser(folder))
            yield terminals.opened(call.request.id, call.command, cwd)
        yield acp.ToolCallUpdate(
            tool_call_id=call.request.id,
            status="in_progress",
            content=list(call.links),
            capabilities=acp.ToolCallCapabilities(cancel=acp.ToolCallCancelCapabilities()),
        )


def _announcement(call: RequestedCall) -> acp.ToolCallUpdate:
    return convert(acp.ToolCallUpdate, cards.start(call), sessionUpdate="tool_call_update")


def _last_output(call: OpenCall, whole: str) -> Updates:
    """What was streamed may have gaps, or lines that were drawn over."""
    if not whole.startswith(call.output):
        yield terminals.snapshot(call.request.id, whole)
    elif rest := whole.removeprefix(call.output):
        yield terminals.chunk(call.request.id, rest)

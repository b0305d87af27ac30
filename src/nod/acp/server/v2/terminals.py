"""A command as a terminal, which has the id of its call."""

import base64
import re

from nod.base.terminal_text import plain
from nod.record.repair import ADVICE
from nod_protocol.acp import v2 as acp
from nod_protocol.record import Code, CommandResult, ToolResult

_STATUS_LINE = re.compile(r"^\[[^\n]*\](\nThe user stopped this one call\.)?\Z", re.MULTILINE)


def opened(id_: str, command: str, cwd: str) -> acp.TerminalUpdate:
    capabilities = acp.TerminalCapabilities(cancel=acp.TerminalCancelCapabilities())
    return acp.TerminalUpdate(
        terminal_id=id_,
        command=command,
        cwd=cwd,
        output=acp.TerminalOutput(data=""),
        capabilities=capabilities,
    )


def chunk(id_: str, text: str) -> acp.TerminalOutputChunk:
    return acp.TerminalOutputChunk(terminal_id=id_, data=_encoded(text))


def snapshot(id_: str, text: str) -> acp.TerminalUpdate:
    return acp.TerminalUpdate(terminal_id=id_, output=acp.TerminalOutput(data=_encoded(text)))


def exited(id_: str, facts: CommandResult | None) -> acp.TerminalUpdate:
    status = acp.TerminalExitStatus(
        exit_code=facts.exit_code if facts else None, signal=facts.signal if facts else None
    )
    return acp.TerminalUpdate(terminal_id=id_, exit_status=status, capabilities=None)


def output_of(result: ToolResult) -> str:
    """A result's text, without what is there for the model."""
    text = result.text.removeprefix(f"{Code.ABORTED}: {ADVICE[Code.ABORTED]}\n")
    return _STATUS_LINE.sub("", text)


def _encoded(text: str) -> str:
    """A client may give it to a real terminal, so a carriage return is the only control."""
    safe = "\r".join(map(plain, text.split("\r")))
    return base64.b64encode(safe.encode(errors="replace")).decode()

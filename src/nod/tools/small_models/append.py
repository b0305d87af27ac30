"""The `append` tool. It calls `read` and `edit`, so their permission rules apply.

A small model cannot add a line with `edit`, and with `write` it loses the lines that were there.
"""

from collections.abc import Collection
from dataclasses import dataclass
from textwrap import dedent, indent

from nod.base.errors import ToolError
from nod.engine import Call, CurrentTurn
from nod.tools.small_models.inner_calls import call_or_fail
from nod_protocol.record import Report
from nod_protocol.tools.small_models import AppendArguments, AppendResult, AppendTool


@dataclass
class Append(AppendTool[Call]):
    turn: CurrentTurn
    tools: Collection[str]

    def can_work(self) -> bool:
        return self.turn.model.is_small and {"read", "edit", "write"} <= {*self.tools}

    async def run(self, arguments: AppendArguments, call: Call) -> AppendResult:
        path, line = arguments.file_path, arguments.line.strip("\n")
        page = (await call_or_fail(call, "read", file_path=path)).value
        if page.get("next_offset") or page.get("unit", "line") != "line":
            raise ToolError(f"append is for short text files. Use bash to add to {path}.")
        if text := "\n".join(page["lines"]).rstrip("\n"):
            new = _with_line(text.split("\n"), line, arguments)
            await call_or_fail(call, "edit", file_path=path, old_string=text, new_string=new)
        else:
            await call_or_fail(call, "write", file_path=path, content=f"{line}\n")
        return AppendResult(path=path)

    def report(self, result: AppendResult) -> Report:
        return Report(text=f"Added the line to {result.path}.")


def _with_line(lines: list[str], line: str, arguments: AppendArguments) -> str:
    """Beside another line, it gets that line's indentation."""
    at = len(lines)
    if arguments.place == "top":
        at = int(lines[0].startswith("#!"))
    elif arguments.place in ("before", "after"):
        stripped, wanted = [each.strip() for each in lines], (arguments.other_line or "").strip()
        if stripped.count(wanted) != 1:
            raise ToolError(f"other_line must be exactly one line of {arguments.file_path}.")
        other = stripped.index(wanted)
        line = indent(dedent(line), lines[other].partition(wanted or "\n")[0])
        at = other + (arguments.place == "after")
    return "\n".join([*lines[:at], line, *lines[at:]])

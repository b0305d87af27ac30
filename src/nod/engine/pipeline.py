"""The tool pipeline: takes one call from the model's request to its recorded result."""

from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import Any

import anyio

from nod.base import json_text
from nod.base.errors import ToolError
from nod.base.events import CallOutput
from nod.base.redaction import redact
from nod.engine.approval import Refused, require_no_rejection, require_permission
from nod.engine.call_errors import (
    as_tool_error,
    checking_output,
    invalid_arguments,
    validate_arguments,
)
from nod.engine.cards import prepare_calls
from nod.engine.deferrals import Answer
from nod.engine.interruptions import require_uninterrupted
from nod.engine.results import fit_result, redacted_json
from nod.engine.session import EngineSession
from nod.engine.side_effects import snapshotted
from nod.engine.tool import Call, Outcome, Tool
from nod.engine.tracing import traced
from nod.record import TurnProgress
from nod.record.calls import as_repaired, parse_arguments
from nod.record.repair import ADVICE
from nod_protocol.record import (
    Code,
    InnerCall,
    InnerRequest,
    InnerResult,
    Report,
    RequestedCall,
    ToolAfter,
    ToolBefore,
    ToolCall,
    ToolResult,
)

_WITHOUT_SIDE_EFFECTS = ("read", "search", "think")


@traced("execute_tool")
async def run_call(
    session: EngineSession,
    asked: RequestedCall,
    max_result_bytes: int | None,
    *,
    inner: bool = False,
    answer: Answer | None = None,
) -> Outcome:
    """Take a call through the pipeline. Only a cancel, a full disk and `Deferred` are raised."""
    pipeline = _Pipeline(session, as_repaired(asked), max_result_bytes, inner, answer)
    with pipeline.scope as session.tree.calls[session.id, asked.id]:
        try:
            return await pipeline.run()
        finally:
            del session.tree.calls[session.id, asked.id]
    return Outcome(pipeline.stopped)


@dataclass
class _Pipeline:
    session: EngineSession
    asked: RequestedCall
    max_result_bytes: int | None
    inner: bool
    answer: Answer | None
    started: bool = False
    scope: anyio.CancelScope = field(default_factory=anyio.CancelScope)
    """Cancelling it stops this call alone."""
    stopped: ToolResult = field(init=False)
    _call: Call = field(init=False)

    async def run(self) -> Outcome:
        session, answer = self.session, self.answer
        call = self._call = Call(
            id=self.asked.id,
            session=self.session.context,
            show=self._show,
            max_result_bytes=self.max_result_bytes,
            require_permission=self._require_permission,
            call_tool=self._call_tool,
        )
        try:
            with as_tool_error():
                require_no_rejection(session, answer)
                require_uninterrupted(session, inner=self.inner)
                tool, raw = self._find(), await self._before()
                raw = call.arguments = answer.arguments(session, raw) if answer else raw
                arguments = validate_arguments(session, tool, raw)
                only_reads = await require_permission(session, tool, arguments, raw, call, answer)
                async with snapshotted(session, tool, call, only_reads=only_reads):
                    await self._start(tool, raw)
                    code, own_report, value = await _run(tool, arguments, call)
                    report = await self._after(raw, code, own_report)
        except ToolError as error:
            note = error.note if isinstance(error, Refused) else None
            return Outcome(self._record(error.code, _report(error), note))
        except anyio.get_cancelled_exc_class():
            if not (session.turn.is_closing and call.id in session.fold(TurnProgress).deferred):
                self._record_stop(call)
            raise
        finally:
            # It refers back here, and the results are too large to leave to the collector.
            del self._call
        result = self._record(code, report)
        if code or not self.inner:
            return Outcome(result)
        # What a watcher has changed in the report, a program must not get by way of the value.
        return Outcome(
            result, redacted_json(self.session, value) if report == own_report else result.text
        )

    def _find(self) -> Tool:
        name, tools = self.asked.name, self.session.registry.tools
        if name not in tools:
            near = get_close_matches(name[:100].lower(), tools, n=3, cutoff=0.7)
            advice = f"Did you mean {' or '.join(near)}?" if near else "Use one of those on offer."
            told = f"There is no tool named {name[:100]!r}. {advice}"
            raise ToolError(told, code=Code.UNKNOWN_TOOL)
        return tools[name]

    async def _before(self) -> dict[str, Any]:
        await anyio.lowlevel.checkpoint_if_cancelled()
        try:
            arguments = parse_arguments(self.asked.arguments)
        except ValueError as error:
            raise invalid_arguments(f"they are not a JSON object ({error})") from None
        if not self.session.watchers.watch(ToolBefore):
            return arguments
        fact = ToolBefore(call_id=self.asked.id, name=self.asked.name, arguments=arguments)
        return (await self.session.watchers.pass_through(fact)).arguments

    async def _require_permission(self, raw: dict[str, Any]) -> None:
        tool = self._find()
        arguments = validate_arguments(self.session, tool, raw)
        await require_permission(self.session, tool, arguments, raw, self._call)

    async def _start(self, tool: Tool, arguments: dict[str, Any]) -> None:
        await anyio.lowlevel.checkpoint_if_cancelled()
        require_uninterrupted(self.session, inner=self.inner)
        started = ToolCall(call_id=self.asked.id, name=self.asked.name, arguments=arguments)
        self.session.append(InnerCall(call=started) if self.inner else started)
        self.started = True
        if tool.spec.kind not in _WITHOUT_SIDE_EFFECTS:
            for session in self.session.ancestry:  # A parent's call has this effect too.
                await session.record.sync()
        else:
            await self.session.flush()
        await anyio.lowlevel.checkpoint_if_cancelled()

    async def _after(self, arguments: dict[str, Any], code: str | None, report: Report) -> Report:
        if not self.session.watchers.watch(ToolAfter):
            return report
        id_, name = self.asked.id, self.asked.name
        fact = ToolAfter(call_id=id_, name=name, arguments=arguments, code=code, report=report)
        return (await self.session.watchers.pass_through(fact)).report

    def _record_stop(self, call: Call) -> None:
        code = Code.ABORTED if self.started else Code.ABORTED_BEFORE_DISPATCH
        # What a stopped call had made has not passed `tool/after`, so a guard there withholds it.
        unguarded = not self.session.watchers.watch(ToolAfter)
        so_far = call.so_far() if call.so_far else Report(text="")
        by_user = "The user stopped this one call." if self.scope.cancel_called else ""
        text = "\n".join(filter(None, (ADVICE[code], so_far.text if unguarded else "", by_user)))
        self.stopped = self._record(code, Report(text=text.strip(), details=so_far.details))

    def _record(self, code: str | None, report: Report, note: str | None = None) -> ToolResult:
        text = f"{code}: {report.text}" if code else report.text
        result = ToolResult(
            call_id=self.asked.id,
            name=self.asked.name,
            code=code,
            note=note,
            text=fit_result(self.session, text, self.max_result_bytes),
            images=report.images,
            changes=report.changes,
            details=report.details and redacted_json(self.session, report.details),
        )
        self.session.append(InnerResult(result=result) if self.inner else result)
        return result

    async def _show(self, text: str) -> None:
        output = CallOutput(self.asked.id, redact(text, self.session.tree.secrets))
        self.session.events.publish(output)
        await self.session.events.drain()

    async def _call_tool(self, name: str, arguments: dict[str, Any]) -> Outcome:
        wanted = RequestedCall(id="", name=name, arguments=json_text.dumps(arguments).decode())
        [asked] = prepare_calls(self.session, [wanted], inner=True)
        self.session.append(InnerRequest(parent_id=self.asked.id, call=asked))
        outcome = await run_call(self.session, asked, self.max_result_bytes, inner=True)
        await self.session.events.drain()
        return outcome


async def _run(tool: Tool, arguments: Any, call: Call) -> tuple[str | None, Report, Any]:
    """The code, the report and the value. A tool's own failure passes `tool/after` too."""
    try:
        with as_tool_error(), checking_output(tool.spec.result):
            value = tool.spec.result.model_validate(await tool.run(arguments, call))
            return None, tool.report(value), value
    except Refused:
        raise  # A tool may ask again as it runs, as a fetch does when it is redirected.
    except ToolError as error:
        return error.code, _report(error), None


def _report(error: ToolError) -> Report:
    return Report(text=str(error), details=error.details)

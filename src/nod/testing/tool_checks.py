"""Drives a tool through the real pipeline with input that is drawn from its schema."""

from collections.abc import Mapping
from typing import Any, Unpack

from pydantic import BaseModel

from nod.api.function_tool import tool as function_tool
from nod.api.options import AgentOptions
from nod.base.errors import ToolError
from nod.engine import Call, Tool
from nod.providers.script import ScriptedModel
from nod.testing.checked_agent import checked_agent
from nod.testing.inputs import Attempt, Checked, check_inputs, draw, require_known, with_values
from nod_protocol import tools
from nod_protocol.record import Access, Approval, ApprovalRequest, Report

_DRIVER = "nod_check_tool"


async def check_tool(
    tool: Tool,
    /,
    *,
    examples: int = 30,
    seed: int = 0,
    values: Mapping[str, Any] = {},
    timeout: float = 10,
    **options: Unpack[AgentOptions],
) -> Checked:
    """Call a tool with valid and invalid arguments, and raise `AssertionError` if it goes wrong.

    The tool really runs, and is given permission. `values` replace the drawn ones, by property.
    """
    if not isinstance(tool, tools.Tool):
        raise TypeError(f"{tool!r} is no tool. Give an object of a stub, or use @nod.tool.")
    name, schema, observed = tool.spec.name, tool.spec.parameters, _ObservedTool(tool)
    [drawn] = await draw([schema], examples, seed)
    require_known(values, drawn)
    inputs = [with_values(each, values) for each in drawn]
    verdicts: list[Checked | Exception] = []

    @function_tool(name=_DRIVER)
    async def driver(call: Call) -> None:
        """Makes inner calls, since those of a model are repaired before they are validated."""

        async def send(arguments: Any, attempt: Attempt) -> None:
            observed.attempt = attempt
            result = (await call.call_tool(name, arguments)).result
            attempt.error = result.text if result.code else None

        try:
            verdicts.append(
                await check_inputs(name, schema, inputs, send, seed=seed, timeout=timeout)
            )
        except Exception as error:
            verdicts.append(error)

    own: AgentOptions = {
        "model": ScriptedModel([{"calls": [{"name": _DRIVER}]}, "Checked."]),
        "tools": [
            *(it for it in options.get("tools", ()) if it.spec.name != name),
            observed,
            driver,
        ],
        "mode": "ask",
        "on_permission": _allow,
    }
    async with checked_agent(options | own) as agent:
        await (await agent.new_session()).prompt(f"Check {name}.")
    if not verdicts:
        raise AssertionError(f"{name} was never called. A watcher or a rule stopped {_DRIVER}.")
    if isinstance(verdicts[0], Exception):
        raise verdicts[0]
    return verdicts[0]


async def _allow(request: ApprovalRequest) -> Approval:
    return Approval(decision="allow")


class _ObservedTool(tools.Tool[Any, Any, Call]):
    """The pipeline turns whatever a tool raises into a result, so a crash is noted here."""

    def __init__(self, tool: Tool) -> None:
        self.spec = tool.spec
        self.attempt = Attempt()
        self._tool = tool

    async def access(self, arguments: BaseModel, call: Call) -> Access | None:
        with self.attempt.running((ToolError,)):
            return await self._tool.access(arguments, call)

    async def run(self, arguments: BaseModel, call: Call) -> Any:
        with self.attempt.running((ToolError,)):
            return await self._tool.run(arguments, call)

    def report(self, result: BaseModel) -> Report:
        with self.attempt.running((ToolError,)):
            return self._tool.report(result)

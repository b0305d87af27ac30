"""The `run_code` tool: a sandboxed program that can only call the session's tools."""

from collections.abc import Mapping
from dataclasses import dataclass

from nod.engine import Call, Tool
from nod.tools.programs.functions import tool_functions
from nod.tools.programs.interpreter import Interpreter, describe
from nod_protocol.record import Report
from nod_protocol.tools.programs import RunCodeArguments, RunCodeResult, RunCodeTool


@dataclass
class RunCode(RunCodeTool[Call]):
    tools: Mapping[str, Tool]

    async def run(self, arguments: RunCodeArguments, call: Call) -> RunCodeResult:
        interpreter = Interpreter(call, seconds=arguments.timeout_ms / 1000)
        functions = tool_functions(call, self.tools, arguments.code)
        value = await interpreter.run(arguments.code, functions)
        return RunCodeResult(output=interpreter.output, value=value)

    def report(self, result: RunCodeResult) -> Report:
        return Report(text=describe(result.output, result.value))

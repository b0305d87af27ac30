"""The tools `bash` and `pwsh`."""

from abc import abstractmethod
from typing import ClassVar, Literal

import anyio

from nod.base.errors import ToolError
from nod.engine import Call
from nod.system.processes import find_bash
from nod.tools.commands import limits
from nod.tools.commands.execution import Execution
from nod.tools.commands.jobs import CommandTool
from nod_protocol.record import CommandAccess
from nod_protocol.tools.commands import BashTool, CommandOutput, PwshTool, ShellArguments

# By default, PowerShell exits with 1 whatever the failed last program's exit code was.
_KEEP_EXIT_CODE = (
    "if (-not $?) { $Host.SetShouldExit($(if ($LASTEXITCODE) { $LASTEXITCODE } else { 1 })) }"
)


class _Shell(CommandTool):
    shell: ClassVar[Literal["bash", "pwsh"]]

    @abstractmethod
    def program(self, command: str) -> list[str]:
        """The argv that runs `command`, which must never be parsed as an option."""

    async def access(self, arguments: ShellArguments, call: Call) -> CommandAccess:
        if "\0" in arguments.command:
            raise ToolError("A command cannot hold a NUL character. Write it as an escape.")
        cwd = call.locate(arguments.workdir or ".").given
        if not cwd.is_dir():
            raise ToolError(f"{cwd} is not a folder. Give another workdir, or make it first.")
        return CommandAccess(shell=self.shell, command=arguments.command, cwd=str(cwd))

    async def run(self, arguments: ShellArguments, call: Call) -> CommandOutput:
        command, program = arguments.command, self.program(arguments.command)
        cwd = call.locate(arguments.workdir or ".").real
        timeout = arguments.timeout_ms / 1000 if arguments.timeout_ms else None
        if arguments.run_in_background:
            return (await self.jobs.start(call, command, cwd, program, timeout)).take_output()
        execution = Execution(self.jobs.context, command, cwd, call.max_result_bytes)
        call.so_far = lambda: self.report(execution.take_output())
        await execution.start(program, timeout or limits.DEFAULT_TIMEOUT_SECONDS)
        try:
            await execution.follow(call)
        finally:
            if execution.running:
                with anyio.CancelScope(shield=True):
                    await execution.stop(limits.CANCEL_GRACE_SECONDS)
        return execution.take_output()


class Bash(_Shell, BashTool[Call]):
    shell = "bash"

    def program(self, command: str) -> list[str]:
        return [find_bash(), "-c", "--", command]


class Pwsh(_Shell, PwshTool[Call]):
    shell = "pwsh"

    def program(self, command: str) -> list[str]:
        script = f" {command}\n\n{_KEEP_EXIT_CODE}"
        return ["pwsh", "-NoLogo", "-NoProfile", "-NonInteractive", "-Command", script]

"""The tools `bash` and `pwsh`."""

import os
from abc import abstractmethod
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar, Literal
from weakref import WeakKeyDictionary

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
# It makes these as it starts, and crashes if it cannot, as in the sandbox.
_PWSH_FOLDERS = (
    ("XDG_CACHE_HOME", ".cache", "powershell"),
    ("XDG_CONFIG_HOME", ".config", "powershell"),
    ("XDG_DATA_HOME", ".local/share", "powershell/Modules"),
)


@dataclass
class _Shell(CommandTool):
    shell: ClassVar[Literal["bash", "pwsh"]]
    sandboxed: Callable[[], bool]
    _confines: WeakKeyDictionary[Call, bool] = field(default_factory=WeakKeyDictionary)
    """What the gate was told of each call. That is how it runs, even if the switch flips."""

    @abstractmethod
    def program(self, command: str) -> list[str]:
        """The argv that runs `command`, which must never be parsed as an option."""

    async def access(self, arguments: ShellArguments, call: Call) -> CommandAccess:
        if "\0" in arguments.command:
            raise ToolError("A command cannot hold a NUL character. Write it as an escape.")
        cwd = call.locate(arguments.workdir or ".").given
        if not cwd.is_dir():
            raise ToolError(f"{cwd} is not a folder. Give another workdir, or make it first.")
        is_on = self.sandboxed()
        self._confines[call] = is_on and not arguments.unconfined
        return CommandAccess(
            shell=self.shell,
            command=arguments.command,
            cwd=str(cwd),
            confined=self._confines[call] or None,
            leaves_sandbox=(is_on and arguments.unconfined) or None,
        )

    async def run(self, arguments: ShellArguments, call: Call) -> CommandOutput:
        command, program = arguments.command, self.program(arguments.command)
        cwd = call.locate(arguments.workdir or ".").real
        timeout = arguments.timeout_ms / 1000 if arguments.timeout_ms else None
        jobs, confined = self.jobs, self._confines[call]
        if confined:
            jobs.watcher.start()
        if arguments.run_in_background:
            job = await jobs.start(call, command, cwd, program, timeout, confined=confined)
            jobs.table.processes[call.session.id, call.id] = job
            return job.take_output()
        execution = Execution(jobs.context, command, cwd, call.max_result_bytes, confined=confined)
        call.so_far = lambda: self.report(execution.take_output())
        await execution.start(program, timeout or limits.DEFAULT_TIMEOUT_SECONDS)
        jobs.table.processes[call.session.id, call.id] = execution
        try:
            await execution.finish(call.show)
        finally:
            del jobs.table.processes[call.session.id, call.id]
        return execution.take_output()


class Bash(_Shell, BashTool[Call]):
    shell = "bash"

    def program(self, command: str) -> list[str]:
        return bash_program(command)


class Pwsh(_Shell, PwshTool[Call]):
    shell = "pwsh"

    async def run(self, arguments: ShellArguments, call: Call) -> CommandOutput:
        environ = self.jobs.context.environ()
        for variable, usual, name in _PWSH_FOLDERS if self._confines[call] else ():
            base = environ.get(variable) or os.path.join(environ.get("HOME") or Path.home(), usual)
            with suppress(OSError):
                os.makedirs(os.path.join(base, name), exist_ok=True)
        return await super().run(arguments, call)

    def program(self, command: str) -> list[str]:
        script = f" {command}\n\n{_KEEP_EXIT_CODE}"
        return ["pwsh", "-NoLogo", "-NoProfile", "-NonInteractive", "-Command", script]


def bash_program(command: str) -> list[str]:
    return [find_bash(), "-c", "--", command]

"""Runs a command that the user typed, with no approval, and tells the model of it."""

from collections.abc import Callable

from nod.base.errors import ToolError
from nod.base.redaction import redact
from nod.engine.results import redacted_json
from nod.engine.session import EngineSession
from nod_protocol.record import CommandResult, Report, TextPart, UserMessage

MAX_TOLD_BYTES = 16_000
"""Of the output of the user's own command, for the model."""


async def run_user_command(
    session: EngineSession, command: str, on_output: Callable[[str], object] | None
) -> Report:
    """It runs outside the sandbox, with no timeout. The model is told of it, even if cancelled."""
    # The command tools load only when they are needed.
    from nod.tools.commands import reports
    from nod.tools.commands.context import CommandContext
    from nod.tools.commands.execution import Execution
    from nod.tools.commands.shells import bash_program

    async def show(text: str) -> None:
        if on_output is not None:
            on_output(redact(text, tree.secrets))

    if "\0" in command:
        raise ToolError("A command cannot hold a NUL character.")
    if session.workspace.boundary:
        raise ToolError("This user's commands are confined, and this one would not be.")
    tree = session.tree
    context = CommandContext(
        environ=tree.environ,
        gate=tree.gate,
        sandbox=tree.sandbox,
        secrets=tree.secrets,
        tasks=session.tasks,
        outputs=session.outputs,
        root_outputs=tree.outputs,
    )
    tree.secrets.update(tree.provider_secrets())
    execution = Execution(context, command, session.workspace.cwd, MAX_TOLD_BYTES, by_user=True)
    await execution.start(bash_program(command), None)
    try:
        await execution.finish(show)
    finally:
        report = Report(**redacted_json(session, dict(reports.report(execution.take_output()))))
        told = TextPart(text=f"The user ran this command:\n$ {command}\n{report.text}")
        ran = CommandResult.model_validate((report.details or {})["command_result"])
        session.append(UserMessage(source="context", content=[told], command=ran))
    await session.flush()
    return report

"""Formats a command's output and status for the model."""

from nod.engine.jobs import status_of
from nod_protocol.record import Report
from nod_protocol.tools.commands import CommandOutput

_EXIT_COMMAND_NOT_FOUND = 127
_MAX_LISTED_CHARACTERS = 200


def report(result: CommandOutput) -> Report:
    facts = result.command_result
    lines = []
    if result.redrawn:
        lines.append(
            f"[The command drew over {result.redrawn:,} of its lines. `| cat -v` would show them.]"
        )
    if result.output:
        lines.append(result.output.removesuffix("\n"))
    lines += (f"[{note}]" for note in result.notes or ())
    status = status_of(facts, running=result.running)
    if result.job_id:
        advice = " Use job_output or job_kill." if result.running else ""
        lines.append(f"[{result.job_id}: {status}.{advice}]")
    elif facts.timed_out:
        lines.append(f"[{status}. Raise timeout_ms, or use run_in_background.]")
    elif facts.exit_code == _EXIT_COMMAND_NOT_FOUND:
        lines.append(f"[{status}. If a program is installed but not on PATH, give its full path.]")
    else:
        lines.append(f"[{status}]")
    return Report(text="\n".join(lines), details={"command_result": facts.model_dump()})


def job_line(job_id: str, status: str, command: str) -> str:
    return f"{job_id} ({status}): {brief(command)}"


def brief(command: str) -> str:
    return " ".join(command.split())[:_MAX_LISTED_CHARACTERS]

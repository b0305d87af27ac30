"""Runs `nod scripted-agent --replay` on standard input and output."""

from contextlib import nullcontext
from pathlib import Path

from nod.acp.recording.exchanges import read_exchanges
from nod.acp.recording.file import RecordingError, read_recording
from nod.acp.recording.guard import Guard
from nod.acp.recording.player import Player
from nod.acp.recording.replay import Replay
from nod.acp.recording.report import Report
from nod.cli.process.signals import run_until_signalled
from nod.rpc import Stdio
from nod.rpc.outbox import Outbox


def replay_on_stdio(
    path: Path, guard: Guard, report_path: Path | None, *, pause: float, patience: float
) -> int:
    """Returns the exit status, which is 1 if the client departed from the recording."""
    if not (exchanges := read_exchanges(read_recording(path))):
        raise RecordingError(f"{path} has no message of a client, so there is nothing to replay.")
    if report_path and report_path.exists() and report_path.samefile(path):
        raise RecordingError(f"The report would replace the recording {path}. Name another file.")
    with report_path.open("w", encoding="utf-8") if report_path else nullcontext() as file:
        report = Report(path, file)

        async def play() -> None:
            async with Stdio() as client:
                replay = Replay(Outbox(client), guard, report, pause, patience)
                await Player(exchanges, replay).run(client)

        return run_until_signalled(play) or int(report.has_departures)

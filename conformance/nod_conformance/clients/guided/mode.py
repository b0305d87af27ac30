"""The guided mode: the kit is the editor's agent, and tells the user in the chat what to do."""

import time
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import anyio
from anyio.abc import TaskGroup

from nod_conformance.clients.guided.plan import ScenarioPlan
from nod_conformance.core.agent import ScriptedAgent
from nod_conformance.core.connection import Connection
from nod_conformance.core.findings import Finding, Trial
from nod_conformance.core.grading import grade
from nod_conformance.core.probe import open_turn, run_probes
from nod_conformance.core.stdio import StdioHarness, stdio_connection
from nod_conformance.core.suite import CONTROL, Scenario
from nod_conformance.core.transcript import Line, Note
from nod_conformance.core.turn import Turn
from nod_conformance.reports import formatting
from nod_conformance.reports.files import ReportFiles
from nod_conformance.reports.gates import Gates
from nod_protocol.conformance import Report

_COMMAND = "nod check-client --guided"


@dataclass(frozen=True)
class GuidedMode:
    folder: Path
    """Where progress is kept."""
    report_files: ReportFiles
    expected: Mapping[str, str]
    harness: StdioHarness
    gates: Gates
    seed: int
    protocol: int

    async def serve(self) -> None:
        async with stdio_connection(CONTROL, self.protocol, self.seed) as (
            connection,
            tasks,
            scratch,
        ):
            editor = _Editor(self, connection, tasks, scratch)
            try:
                await connection.run(editor.on_call)
                await anyio.sleep(0.1)  # Let a probe that was cut short record its finding.
            finally:
                editor.save()


class _Editor:
    """One connection from an editor."""

    def __init__(self, mode: GuidedMode, connection: Connection, tasks: TaskGroup, scratch: Path):
        self._mode, self._connection, self._tasks, self._scratch = mode, connection, tasks, scratch
        self._began = time.monotonic()
        trial = Trial(CONTROL, [connection.transcript], attended=True, ending="was driven by hand")
        self._plan = ScenarioPlan(mode.folder, trial)
        self._suite = self._plan.suite
        self._agent: ScriptedAgent | None = None

    def on_call(self, call: Line) -> None:
        if self._agent is None:
            self._agent = self._create_agent(call)
        self._agent.on_call(call)
        self._tasks.start_soon(self._save_soon, call)

    def save(self) -> Report:
        mode = self._mode
        self._plan.current.seconds = time.monotonic() - self._began
        trials = self._plan.trials
        report = grade(
            self._suite,
            trials,
            name="An editor that gave no name",
            repeat=self._repeat_command,
            seconds=sum(trial.seconds for trial in trials),
            expected=mode.expected,
            is_full_run=False,
            seed=mode.seed,
        )
        report = mode.gates.apply(report)
        if self._plan.current.connected:
            self._plan.save()
            mode.report_files.write(report, mode.expected)
        return report

    def _repeat_command(self, name: str | None) -> str:
        flag = f" --protocol={self._suite.protocol}" if self._suite.protocol != 1 else ""
        return _COMMAND + flag + (f"  # send: {name}" if name in self._suite.guided_turns else "")

    def _create_agent(self, call: Line) -> ScriptedAgent:
        self._plan.load()
        handshake = CONTROL if self._plan.next_turn() else self._plan.next_handshake() or CONTROL
        self._plan.current.scenario = self._connection.scenario = call.scenario = handshake
        profile = self._suite.scenarios[handshake].profile
        return self._suite.agent(
            self._connection, profile, self._scratch, self._on_prompt, self._tasks
        )

    async def _save_soon(self, call: Line) -> None:
        """Save once the call is answered, because an editor may kill its agent at any moment."""
        if call.method == "session/prompt":
            return
        is_answered = partial(self._connection.transcript.response_to, call)
        await self._connection.notifier.until(is_answered, 3)
        await self._connection.flush(1)
        self.save()
        if self._plan.current.scenario == "wrong-version":
            await anyio.sleep(self._mode.harness.patience)
            self._connection.note(Note.STILL_CONNECTED)
            self.save()

    async def _on_prompt(self, agent: ScriptedAgent, prompt: Line) -> None:
        with open_turn(self._suite.turn, agent, prompt, self._mode.harness) as turn:
            name = self._plan.current.scenario
            if turn.prompt_text == "reset":
                self._plan.reset()
                turn.say("All progress is forgotten. **Restart the agent**, and send any message.")
                return
            if name != CONTROL:
                handshake = self._suite.scenarios[name]
                await run_probes(handshake.probes, turn, {})
                turn.say(f"### {handshake.description}\n\n{self._suite.guided_handshakes[name]}")
            elif turn.prompt_text in self._suite.guided_turns:
                self._plan.clear_findings(self._suite.scenarios[turn.prompt_text])
                await self._run_scenario(self._suite.scenarios[turn.prompt_text], turn)
            elif scenario := self._plan.next_turn():
                await self._run_scenario(scenario, turn)
            await self._connection.flush(1)
            files = self._mode.report_files
            path = files.html or files.json or files.junit
            turn.say(f"So far: {formatting.summary(self.save())} The report is `{path}`.")
            turn.say(self._plan.next_instruction())

    async def _run_scenario(self, scenario: Scenario, turn: Turn) -> None:
        findings = self._plan.findings
        known = set(findings)
        if turn.prompt_text == "skip":
            skipped = Finding("not_exercised", "The user skipped it.")
            findings = {probe.name: skipped for probe in scenario.probes} | findings
        turn.say(f"### {scenario.description}")
        self._connection.scenario = scenario.name
        try:
            is_done = False  # The kit cannot restart an editor, so it goes on after a hang.
            while not is_done and not self._connection.closed:
                is_done = await run_probes(scenario.probes, turn, findings)
        finally:
            self._plan.current.findings |= {k: v for k, v in findings.items() if k not in known}
        self._connection.scenario = CONTROL
        for probe in scenario.probes:
            if (finding := findings.get(probe.name)) and finding.status == "fail":
                turn.say(f"- `{probe.name}` failed. {finding.detail}")

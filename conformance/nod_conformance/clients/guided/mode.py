"""The guided mode: the kit is the editor's agent, and tells the user in the chat what to do."""

import time
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import anyio
from anyio.abc import TaskGroup

from nod_conformance.clients.guided.plan import ScenarioPlan
from nod_conformance.clients.run import RunPlan
from nod_conformance.core.agent import ScriptedAgent
from nod_conformance.core.connection import Connection
from nod_conformance.core.findings import Finding, Trial
from nod_conformance.core.grading import grade
from nod_conformance.core.probe import open_turn, run_probes
from nod_conformance.core.stdio import stdio_connection, stdio_harness
from nod_conformance.core.suite import CONTROL, Scenario
from nod_conformance.core.transcript import Line, Note
from nod_conformance.core.turn import Turn
from nod_conformance.reports import formatting
from nod_conformance.reports.files import ReportFiles
from nod_protocol.conformance import Report

_COMMAND = "nod check-client --guided"


async def serve_guided(options: RunPlan, folder: Path, files: ReportFiles) -> None:
    """Serve one editor on standard input and output. Its progress is kept in `folder`."""
    opening = stdio_connection(CONTROL, options.protocol, options.seed)
    async with opening as (connection, tasks, scratch):
        trial = Trial(CONTROL, [connection.transcript], attended=True, ending="was driven by hand")
        editor = _Editor(options, files, ScenarioPlan(folder, trial), connection, tasks, scratch)
        try:
            await connection.run(editor.on_call)
            await anyio.sleep(0.1)  # Let a probe that was cut short record its finding.
        finally:
            editor.save()


@dataclass
class _Editor:
    """One connection from an editor."""

    _options: RunPlan
    _files: ReportFiles
    _plan: ScenarioPlan
    _connection: Connection
    _tasks: TaskGroup
    _scratch: Path

    def __post_init__(self) -> None:
        self._began = time.monotonic()
        self._suite = self._plan.suite
        self._harness = stdio_harness(self._options.limits.patience)
        self._agent: ScriptedAgent | None = None

    def on_call(self, call: Line) -> None:
        if self._agent is None:
            self._agent = self._create_agent(call)
        self._agent.on_call(call)
        self._tasks.start_soon(self._save_soon, call)

    def save(self) -> Report:
        options = self._options
        self._plan.current.seconds = time.monotonic() - self._began
        trials = self._plan.trials
        report = grade(
            self._suite,
            trials,
            name="An editor that gave no name",
            repeat=self._repeat_command,
            seconds=sum(trial.seconds for trial in trials),
            expected=options.expected,
            is_full_run=False,
            seed=options.seed,
        )
        report = options.gates.apply(report)
        if self._plan.current.connected:
            self._plan.save()
            self._files.write(report, options.expected)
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
            await anyio.sleep(self._harness.patience)
            self._connection.note(Note.STILL_CONNECTED)
            self.save()

    async def _on_prompt(self, agent: ScriptedAgent, prompt: Line) -> None:
        with open_turn(self._suite.turn, agent, prompt, self._harness) as turn:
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
            path = self._files.html or self._files.json or self._files.junit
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

"""Grading an editor: the kit is its agent, and tells the user in the chat what to do."""

import tempfile
import time
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import anyio
from anyio.abc import TaskGroup

from nod_conformance.clients.guided.plan import HANDSHAKES, TURNS, Itinerary
from nod_conformance.clients.scenarios import CONTROL, SCENARIOS
from nod_conformance.clients.suite import SUITE
from nod_conformance.core.agent import ScriptedAgent
from nod_conformance.core.connection import Wire
from nod_conformance.core.findings import Finding, Trial
from nod_conformance.core.grading import grade
from nod_conformance.core.probe import open_turn, play
from nod_conformance.core.stdio import OwnProcess, on_stdio
from nod_conformance.core.suite import Scenario
from nod_conformance.core.transcript import OUTSTAYED, Line
from nod_conformance.core.turn import Turn
from nod_conformance.reports import formatting
from nod_conformance.reports.files import Destinations
from nod_protocol.conformance import Report


@dataclass(frozen=True)
class Guide:
    folder: Path
    """Where progress is kept."""
    destinations: Destinations
    expected: Mapping[str, str]
    host: OwnProcess

    async def serve(self) -> None:
        with tempfile.TemporaryDirectory(prefix="nod-") as scratch:
            async with on_stdio(CONTROL) as (wire, tasks):
                visit = _Visit(self, wire, tasks, Path(scratch))
                try:
                    await wire.run(visit.on_call)
                    await anyio.sleep(0.1)  # A probe that the closing cut short has its say.
                finally:
                    visit.save()


class _Visit:
    """One connection from the editor."""

    def __init__(self, guide: Guide, wire: Wire, tasks: TaskGroup, scratch: Path) -> None:
        self._guide, self._wire, self._tasks, self._scratch = guide, wire, tasks, scratch
        self._began = time.monotonic()
        trial = Trial(CONTROL, [wire.transcript], attended=True, ending="was driven by hand")
        self._way = Itinerary(guide.folder, trial)
        self._agent: ScriptedAgent | None = None

    def on_call(self, call: Line) -> None:
        if self._agent is None:
            self._agent = self._begin(call)
        self._agent.on_call(call)
        self._tasks.start_soon(self._save_soon, call)

    def save(self) -> Report:
        guide = self._guide
        self._way.current.seconds = time.monotonic() - self._began
        trials = self._way.trials
        report = grade(
            SUITE,
            trials,
            name="An editor that gave no name",
            repeat=lambda name: (
                "nod check-client --guided" + (f"  # send: {name}" if name in TURNS else "")
            ),
            seconds=sum(trial.seconds for trial in trials),
            expected=guide.expected,
            is_whole=False,
        )
        if self._way.current.connected:
            self._way.save()
            guide.destinations.write(report, guide.expected)
        return report

    def _begin(self, call: Line) -> ScriptedAgent:
        self._way.recall()
        stage = CONTROL if self._way.next_turn() else self._way.next_handshake() or CONTROL
        self._way.current.scenario = self._wire.scenario = call.scenario = stage
        offer = SCENARIOS[stage].offer
        return ScriptedAgent(self._wire, offer, self._scratch, self._perform, self._tasks)

    async def _save_soon(self, call: Line) -> None:
        """An editor may kill its agent at any moment."""
        if call.method == "session/prompt":
            return
        await self._wire.bell.until(lambda: self._wire.transcript.answer_to(call), 3)
        await self._wire.flush(1)
        self.save()
        if self._way.current.scenario == "wrong-version":
            await anyio.sleep(self._guide.host.patience)
            self._wire.note(OUTSTAYED)
            self.save()

    async def _perform(self, agent: ScriptedAgent, prompt: Line) -> None:
        with open_turn(agent, prompt, self._guide.host) as turn:
            stage = self._way.current.scenario
            if turn.words == "reset":
                self._way.reset()
                turn.say("All progress is forgotten. **Restart the agent**, and send any message.")
                return
            if stage != CONTROL:
                await play(SCENARIOS[stage].probes, turn, {})
                turn.say(f"### {SCENARIOS[stage].about}\n\n{HANDSHAKES[stage]}")
            elif turn.words in TURNS:
                self._way.forget(SCENARIOS[turn.words])
                await self._play(SCENARIOS[turn.words], turn)
            elif scenario := self._way.next_turn():
                await self._play(scenario, turn)
            await self._wire.flush(1)
            where = self._guide.destinations
            path = where.html or where.json or where.junit
            turn.say(f"So far: {formatting.conclusion(self.save())} The report is `{path}`.")
            turn.say(self._way.advice())

    async def _play(self, scenario: Scenario, turn: Turn) -> None:
        findings = self._way.findings
        known = set(findings)
        if turn.words == "skip":
            skipped = Finding("not_exercised", "The user skipped it.")
            findings |= {
                probe.name: skipped for probe in scenario.probes if probe.name not in known
            }
        turn.say(f"### {scenario.about}")
        self._wire.scenario = scenario.name
        try:
            while not self._wire.closed and not await play(scenario.probes, turn, findings):
                pass  # An editor cannot be started afresh, so the rest go to it as it is.
        finally:
            self._way.current.findings |= {k: v for k, v in findings.items() if k not in known}
        self._wire.scenario = CONTROL
        for probe in scenario.probes:
            if (finding := findings.get(probe.name)) and finding.status == "fail":
                turn.say(f"- `{probe.name}` failed. {finding.detail}")

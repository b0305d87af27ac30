"""Runs a headless client against one scenario."""

import math
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

import anyio

from nod_conformance.clients.headless.launch import CannotStart, ClientUnderTest, RunningClient
from nod_conformance.clients.headless.listener import AgentListener, AgentStub
from nod_conformance.core.agent import ScriptedAgent
from nod_conformance.core.connection import Connection
from nod_conformance.core.findings import Finding, TerminalSignIn, Trial
from nod_conformance.core.folders import temporary_folder
from nod_conformance.core.probe import open_turn, run_probes, shuffle_probes
from nod_conformance.core.profile import SIGN_IN_ARGS
from nod_conformance.core.suite import Scenario, Suite
from nod_conformance.core.transcript import Line, Note
from nod_conformance.core.turn import Harness
from nod_conformance.core.variation import Variation
from nod_conformance.core.waiting import Notifier


@dataclass(frozen=True)
class Limits:
    timeout: float = 60
    """Seconds for one start of the client."""
    patience: float = 10
    """Seconds for one answer."""


@dataclass(frozen=True)
class TrialSetup:
    """What all the trials of a run share."""

    suite: Suite
    client: ClientUnderTest
    limits: Limits = Limits()
    seed: int = 0


async def run_scenario(scenario: Scenario, setup: TrialSetup) -> list[Trial]:
    """Run a trial, and restart the client for the remaining probes while that makes progress."""
    if scenario.any_order:
        vary = Variation(setup.seed, scenario.name)
        scenario = replace(scenario, probes=shuffle_probes(scenario.probes, vary))
    trials: list[Trial] = []
    findings: dict[str, Finding] = {}
    while True:
        known = len(findings)
        trials.append(await _TrialRunner(setup, scenario, findings).run())
        trials[-1].findings = dict(list(findings.items())[known:])
        if trials[-1].error or len(findings) in (known, len(scenario.probes)):
            return trials


@dataclass
class _TrialRunner:
    setup: TrialSetup
    scenario: Scenario
    findings: dict[str, Finding]
    """Those of the scenario so far. The trial adds to them."""

    def __post_init__(self) -> None:
        self._trial = Trial(self.scenario.name)
        self._notifier = Notifier()
        self._connections: list[Connection] = []
        self._in_turn = False
        self._exit_deadline = math.inf

    async def run(self) -> Trial:
        began, trial = anyio.current_time(), self._trial
        with temporary_folder() as folder:
            (cwd := folder.resolve() / "project").mkdir()
            try:
                with closing(AgentListener(cwd.parent)) as listener:
                    await self._run_client(listener, cwd)
            except CannotStart as error:
                trial.error, trial.ending = str(error), "could not be started"
        if not trial.connected and not trial.error:
            trial.error = f"The client {trial.ending}, and never sent the agent a message."
        if any(transcript.find_note(Note.FLOODED) for transcript in trial.transcripts):
            trial.error = Note.FLOODED
        trial.seconds = anyio.current_time() - began
        return trial

    async def _run_client(self, listener: AgentListener, cwd: Path) -> None:
        trial = self._trial
        async with (
            self.setup.client.start(
                listener.launcher, cwd, trial.scenario, self._notifier
            ) as running,
            anyio.create_task_group() as tasks,
        ):
            tasks.start_soon(listener.serve, lambda stub: self._on_connect(stub, running, cwd))
            known = len(self.findings)
            with anyio.move_on_after(self.setup.limits.timeout) as limit:
                await self._wait_for_client(running)
            trial.left, trial.crashed = running.ending is not None, running.crashed
            trial.ending = running.ending or "was still running when the kit ended it"
            # A timeout is no error if a probe finished: the client is restarted for the rest.
            if limit.cancelled_caught and self._in_turn and len(self.findings) == known:
                trial.error = f"The time limit of {self.setup.limits.timeout:g} seconds ran out."
            for connection in self._connections:
                if not trial.left or not connection.closed:
                    connection.note(Note.STILL_CONNECTED)
            tasks.cancel_scope.cancel()
        trial.output = running.output.decode(errors="replace")

    async def _wait_for_client(self, client: RunningClient) -> None:
        """Return when the client has exited, or has been idle for too long."""
        patience = self.setup.limits.patience
        while True:
            is_connected = any(not connection.closed for connection in self._connections)
            if self._in_turn:
                seconds = math.inf
            elif client.ending and not is_connected:
                seconds = 0 if self._connections else 1  # A stub may still be starting.
            elif self._exit_deadline < math.inf:
                seconds = self._exit_deadline - anyio.current_time()
            else:
                seconds = 2 * patience if self._trial.connected else math.inf
            if seconds <= 0 or not await self._notifier.wait(seconds):
                return

    async def _on_connect(self, stub: AgentStub, client: RunningClient, cwd: Path) -> None:
        args, variable = stub.args, stub.sign_in_variable
        if self._connections and (variable or SIGN_IN_ARGS[0] in args):
            text = f"The agent was started with the arguments {args} and NOD_SIGN_IN={variable!r}."
            note = self._connections[-1].note(text)
            self._trial.sign_ins.append(TerminalSignIn(args, variable, note))
        else:
            await self._serve(stub, client, cwd)

    async def _serve(self, stub: AgentStub, client: RunningClient, cwd: Path) -> None:
        stub.unblock()
        suite, seed = self.setup.suite, self.setup.seed
        connection = Connection(stub, self.scenario.name, self._notifier, suite.protocol, seed)
        patience = self.setup.limits.patience
        self._connections.append(connection)
        self._trial.transcripts.append(connection.transcript)

        async def exit_agent() -> None:
            await connection.flush(patience)
            stub.exit(1)
            await self._notifier.until(lambda: connection.closed, patience)

        async def on_prompt(agent: ScriptedAgent, prompt: Line) -> None:
            if self._exit_deadline == math.inf and not self._in_turn:
                harness = Harness(patience, False, stub.write_stderr, exit_agent, client.interrupt)
                await self._run_turn(agent, prompt, harness)

        def on_call(call: Line) -> None:
            agent.signed_in |= bool(self._trial.sign_ins)
            agent.on_call(call)

        async with anyio.create_task_group() as tasks:
            tasks.start_soon(stub.wait_for_exit)
            async with anyio.create_task_group() as turns:
                agent = suite.agent(connection, self.scenario.profile, cwd, on_prompt, turns)
                await connection.run(on_call)
            tasks.cancel_scope.cancel()

    async def _run_turn(self, agent: ScriptedAgent, prompt: Line, harness: Harness) -> None:
        self._in_turn = True
        with open_turn(self.setup.suite.turn, agent, prompt, harness) as turn:
            is_responsive = await run_probes(self.scenario.probes, turn, self.findings)
        grace = self.setup.limits.patience if self.scenario.waits_after_turn else 1
        is_hung = not is_responsive and not agent.connection.closed
        self._exit_deadline = anyio.current_time() + (0 if is_hung else grace)
        self._in_turn = False
        self._notifier.notify()

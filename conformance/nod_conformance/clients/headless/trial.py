"""One start of a headless client against one scenario."""

import math
import tempfile
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import anyio

from nod_conformance.clients.headless.launch import CannotStart, ClientUnderTest, Running
from nod_conformance.clients.headless.listener import Dock, StandIn
from nod_conformance.core.agent import ScriptedAgent
from nod_conformance.core.connection import Wire
from nod_conformance.core.findings import Finding, SignIn, Trial
from nod_conformance.core.notifier import Bell
from nod_conformance.core.probe import open_turn, play
from nod_conformance.core.profile import SIGN_IN_ARGS
from nod_conformance.core.suite import Scenario
from nod_conformance.core.transcript import FLOODED, OUTSTAYED, Line


@dataclass(frozen=True)
class Limits:
    timeout: float = 60
    """Seconds for one start of the client."""
    patience: float = 10
    """Seconds for one answer."""


async def run_scenario(scenario: Scenario, client: ClientUnderTest, limits: Limits) -> list[Trial]:
    """Start the client again for the probes that are left, for as long as that gets anywhere."""
    trials: list[Trial] = []
    findings: dict[str, Finding] = {}
    while True:
        known = len(findings)
        trials.append(await _Stage(scenario, limits, findings).run(client))
        trials[-1].findings = dict(list(findings.items())[known:])
        if trials[-1].error or len(findings) in (known, len(scenario.probes)):
            return trials


@dataclass
class _Host:
    stand_in: StandIn
    wire: Wire
    client: Running
    patience: float
    user_patience: float

    async def log(self, size: int) -> None:
        await self.stand_in.log(size)

    async def die(self) -> None:
        await self.wire.flush(self.patience)
        self.stand_in.exit(1)
        await self.wire.bell.until(lambda: self.wire.closed, self.patience)

    def interrupt(self) -> bool:
        return self.client.interrupt()


class _Stage:
    def __init__(self, scenario: Scenario, limits: Limits, findings: dict[str, Finding]) -> None:
        self._scenario = scenario
        self._limits = limits
        self._findings = findings
        self._trial = Trial(scenario.name)
        self._bell = Bell()
        self._wires: list[Wire] = []
        self._is_playing = False
        self._leave_by = math.inf

    async def run(self, client: ClientUnderTest) -> Trial:
        began, trial = anyio.current_time(), self._trial
        with tempfile.TemporaryDirectory(prefix="nod-", ignore_cleanup_errors=True) as name:
            (cwd := Path(name).resolve() / "project").mkdir()
            try:
                with closing(Dock(cwd.parent)) as dock:
                    await self._host(client, dock, cwd)
            except CannotStart as error:
                trial.error, trial.ending = str(error), "could not be started"
        if not trial.connected and not trial.error:
            trial.error = f"The client {trial.ending}, and never sent the agent a message."
        if any(transcript.note(FLOODED) for transcript in trial.transcripts):
            trial.error = FLOODED
        trial.seconds = anyio.current_time() - began
        return trial

    async def _host(self, client: ClientUnderTest, dock: Dock, cwd: Path) -> None:
        trial = self._trial
        async with (
            client.start(dock.launcher, cwd, self._scenario.name, self._bell) as running,
            anyio.create_task_group() as tasks,
        ):
            tasks.start_soon(dock.serve, lambda stand_in: self._meet(stand_in, running, cwd))
            known = len(self._findings)
            with anyio.move_on_after(self._limits.timeout) as limit:
                await self._see_out(running)
            trial.left, trial.crashed = running.ending is not None, running.crashed
            trial.ending = running.ending or "was still running when the kit ended it"
            # A slow client that got somewhere is started again for the rest.
            if limit.cancelled_caught and self._is_playing and len(self._findings) == known:
                trial.error = f"The time limit of {self._limits.timeout:g} seconds ran out."
            for wire in self._wires:
                if not trial.left or not wire.closed:
                    wire.note(OUTSTAYED)
            tasks.cancel_scope.cancel()
        trial.output = running.output.decode(errors="replace")

    async def _see_out(self, client: Running) -> None:
        """Return when the client has left, or nothing more is to be expected of it."""
        patience = self._limits.patience
        while True:
            is_talking = any(not wire.closed for wire in self._wires)
            if self._is_playing:
                seconds = math.inf
            elif client.ending and not is_talking:
                seconds = 0 if self._wires else 1  # An agent that it started may be on its way.
            elif self._leave_by < math.inf:
                seconds = self._leave_by - anyio.current_time()
            else:
                seconds = 2 * patience if self._trial.connected else math.inf
            if seconds <= 0 or not await self._bell.hear(seconds):
                return

    async def _meet(self, stand_in: StandIn, client: Running, cwd: Path) -> None:
        if self._wires and (stand_in.sign_in_variable or SIGN_IN_ARGS[0] in stand_in.args):
            self._sign_in(stand_in)
        else:
            await self._talk(stand_in, client, cwd)

    def _sign_in(self, stand_in: StandIn) -> None:
        args, variable = stand_in.args, stand_in.sign_in_variable
        words = f"The agent was started with the arguments {args} and NOD_SIGN_IN={variable!r}."
        self._trial.sign_ins.append(SignIn(args, variable, self._wires[-1].note(words)))

    async def _talk(self, stand_in: StandIn, client: Running, cwd: Path) -> None:
        stand_in.unblock()
        wire = Wire(stand_in, self._scenario.name, self._bell)
        host = _Host(stand_in, wire, client, self._limits.patience, self._limits.patience)
        self._wires.append(wire)
        self._trial.transcripts.append(wire.transcript)

        async def perform(agent: ScriptedAgent, prompt: Line) -> None:
            if self._leave_by == math.inf and not self._is_playing:
                await self._play(agent, prompt, host)

        def on_call(call: Line) -> None:
            agent.signed_in |= bool(self._trial.sign_ins)
            agent.on_call(call)

        async with anyio.create_task_group() as tasks:
            tasks.start_soon(stand_in.watch)
            async with anyio.create_task_group() as turns:
                agent = ScriptedAgent(wire, self._scenario.offer, cwd, perform, turns)
                await wire.run(on_call)
            tasks.cancel_scope.cancel()

    async def _play(self, agent: ScriptedAgent, prompt: Line, host: _Host) -> None:
        self._is_playing = True
        with open_turn(agent, prompt, host) as turn:
            is_fit = await play(self._scenario.probes, turn, self._findings)
        linger = self._limits.patience if self._scenario.lingers else 1
        self._leave_by = anyio.current_time() + (linger if is_fit or agent.wire.closed else 0)
        self._is_playing = False
        self._bell.ring()

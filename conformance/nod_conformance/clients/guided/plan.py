"""The order of the scenarios in the guided mode, and an editor's progress through them.

The turn scenarios run on the first connection, one for each message. Each of the others needs its
own handshake, and so a restart of the agent. That is why progress is kept on disk.
"""

import time
from pathlib import Path

from pydantic import ConfigDict, TypeAdapter, ValidationError

from nod_conformance.clients.suites import load_suite
from nod_conformance.core.findings import Finding, Trial
from nod_conformance.core.grading import client_name
from nod_conformance.core.suite import CONTROL, Scenario

_TO_REFUSE = ("wrong-version", "refused-version", "no-sessions")

_TRIAL_FILE = TypeAdapter(
    list[Trial], config=ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")
)


class ScenarioPlan:
    """Each connection is a trial, in a file of its own."""

    def __init__(self, folder: Path, current: Trial) -> None:
        self.current = current
        self.suite = load_suite(current.transcripts[0].protocol)
        self._file = folder / f"trial-{time.time_ns()}.json"
        self._earlier: dict[Path, Trial] = {}

    @property
    def trials(self) -> list[Trial]:
        return [*self._earlier.values(), self.current]

    @property
    def findings(self) -> dict[str, Finding]:
        return {name: found for trial in self.trials for name, found in trial.findings.items()}

    def load(self) -> None:
        """Read this editor's earlier trials, once it has given its name."""
        for file in sorted(self._file.parent.glob("trial-*.json")):
            try:
                (trial,) = _TRIAL_FILE.validate_json(file.read_bytes())
            except ValidationError:
                continue  # Another version of the kit wrote it.
            is_ours = all(each.protocol == self.suite.protocol for each in trial.transcripts)
            is_known = is_ours and trial.scenario in self.suite.scenarios
            if is_known and client_name(trial) == client_name(self.current):
                self._earlier[file] = trial

    def save(self) -> None:
        _write(self._file, self.current)

    def clear_findings(self, scenario: Scenario) -> None:
        for file, trial in {**self._earlier, self._file: self.current}.items():
            for probe in scenario.probes:
                trial.findings.pop(probe.name, None)
            _write(file, trial)

    def reset(self) -> None:
        for file in [*self._earlier, self._file]:
            file.unlink(missing_ok=True)
        self._earlier, self.current = {}, Trial(CONTROL)

    def next_turn(self) -> Scenario | None:
        found = self.findings
        scenarios = (self.suite.scenarios[name] for name in self.suite.guided_turns)
        return next((s for s in scenarios if any(p.name not in found for p in s.probes)), None)

    def next_handshake(self) -> str | None:
        """One is done only after `session/new`: editors also start an agent just to inspect it."""
        done = {t.scenario for t in self.trials if t.calls("session/new")}
        done |= {trial.scenario for trial in self.trials if trial.scenario in _TO_REFUSE}
        return next((name for name in self.suite.guided_handshakes if name not in done), None)

    def next_instruction(self) -> str:
        turns, handshakes = self.suite.guided_turns, list(self.suite.guided_handshakes)
        if self.current.scenario == CONTROL and (scenario := self.next_turn()):
            step = f"step {turns.index(scenario.name) + 1} of {len(turns)}"
            return f"**Send any message** for {step} ({scenario.description}), or `skip`."
        if name := self.next_handshake():
            number = handshakes.index(name) + 1
            step = f"handshake {number} of {len(handshakes)}"
            then = "Send a message"
            if name in _TO_REFUSE:
                more = len(handshakes) - number
                rest = f"so restart it {more} more times" if more else "and that is the end"
                then = f"The editor should refuse it, {rest}"
            about = self.suite.scenarios[name].description
            return f"**Restart the agent** for {step} ({about}). {then}."
        return "**That was all.** Send a step's name to repeat it, or `reset` to start over."


def _write(file: Path, trial: Trial) -> None:
    (draft := file.with_suffix(".part")).write_bytes(_TRIAL_FILE.dump_json([trial]))
    draft.replace(file)

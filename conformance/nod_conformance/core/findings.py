"""The results of running a client. The guided mode stores these fields on disk, by name."""

from dataclasses import dataclass, field

from nod_conformance.core.transcript import Line, Transcript
from nod_protocol.conformance import Status


@dataclass(frozen=True)
class Finding:
    """One observation about one requirement."""

    status: Status
    detail: str = ""
    evidence: tuple[Line, ...] = ()
    scenario: str = ""


def judge(passed: object, failure: str, *evidence: Line) -> Finding:
    """A pass, or a fail with the message `failure`. The scenario is that of the last line."""
    scenario = evidence[-1].scenario
    if passed:
        return Finding("pass", scenario=scenario)
    return Finding("fail", failure, evidence, scenario)


@dataclass(frozen=True)
class TerminalSignIn:
    """A start of the agent's program for a terminal sign-in."""

    args: list[str]
    variable: str
    note: Line


@dataclass
class Trial:
    """One start of the client, with its transcripts and findings."""

    scenario: str
    transcripts: list[Transcript] = field(default_factory=list)
    findings: dict[str, Finding] = field(default_factory=dict)
    """By the name of the probe."""
    sign_ins: list[TerminalSignIn] = field(default_factory=list)
    attended: bool = False
    """A person operated the client, so a step that is missing may be their choice."""
    left: bool = False
    """The client exited before the kit ended it."""
    crashed: bool = False
    """The client exited with an error."""
    ending: str = ""
    output: str = ""
    seconds: float = 0
    error: str | None = None

    @property
    def connected(self) -> bool:
        return any(transcript.client_lines() for transcript in self.transcripts)

    def calls(self, *methods: str) -> list[Line]:
        return [call for transcript in self.transcripts for call in transcript.calls(*methods)]

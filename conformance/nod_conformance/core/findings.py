"""What is learned of a client."""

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


def judge(holds: object, otherwise: str, *evidence: Line) -> Finding:
    """A pass, or a failure that is told by `otherwise`, in the scenario of the last line."""
    scenario = evidence[-1].scenario
    if holds:
        return Finding("pass", scenario=scenario)
    return Finding("fail", otherwise, evidence, scenario)


@dataclass(frozen=True)
class SignIn:
    """A start of the agent's program for a terminal sign-in."""

    args: list[str]
    variable: str
    note: Line


@dataclass
class Trial:
    """One start of the client, and all that was seen of it."""

    scenario: str
    transcripts: list[Transcript] = field(default_factory=list)
    findings: dict[str, Finding] = field(default_factory=dict)
    """By the name of the probe."""
    sign_ins: list[SignIn] = field(default_factory=list)
    attended: bool = False
    """A person drove the client, so what it left undone may be their choice."""
    left: bool = False
    """The client ended by itself."""
    crashed: bool = False
    """It did so with an error."""
    ending: str = ""
    output: str = ""
    seconds: float = 0
    error: str | None = None

    @property
    def connected(self) -> bool:
        return any(transcript.sent() for transcript in self.transcripts)

    def calls(self, *methods: str) -> list[Line]:
        return [call for transcript in self.transcripts for call in transcript.calls(*methods)]

"""The forms of an audit. One that finds nothing leaves its requirement not exercised."""

from collections.abc import Callable, Iterable, Iterator

from nod_conformance.clients.scenarios import SCENARIOS
from nod_conformance.core.findings import Finding
from nod_conformance.core.suite import Audit, Trials
from nod_conformance.core.transcript import Line, Transcript

TranscriptAudit = Callable[[Transcript], Iterable[Finding]]

OPENINGS = ("session/new", "session/load", "session/resume")


class Audits(dict[str, Audit]):
    """Audits by requirement."""

    def whole(self, requirement: str) -> Callable[[Audit], Audit]:
        """Add one that compares trials."""

        def add(audit: Audit) -> Audit:
            self[requirement] = audit
            return audit

        return add

    def each(self, requirement: str) -> Callable[[TranscriptAudit], TranscriptAudit]:
        """Add one that looks at one connection at a time."""

        def add(audit: TranscriptAudit) -> TranscriptAudit:
            self[requirement] = lambda trials: (
                finding for transcript in transcripts(trials) for finding in audit(transcript)
            )
            return audit

        return add


def transcripts(trials: Trials) -> Iterator[Transcript]:
    return (transcript for trial in trials for transcript in trial.transcripts)


def is_fair(line: Line) -> bool:
    """Whether the agent was keeping to the protocol when the line came."""
    return not SCENARIOS[line.scenario].strays

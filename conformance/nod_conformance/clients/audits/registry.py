"""Registers audits. An audit that yields nothing leaves its requirement not exercised."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain

from nod_conformance.core.findings import Finding
from nod_conformance.core.suite import Audit, Trials
from nod_conformance.core.transcript import Line, Transcript

NONCONFORMING_SCENARIOS = frozenset(
    {"generated", "strain", "agent-exit", "unknown-option", "early-update", "idle-update"}
)
"""The agent violates the protocol in these, so the client's reaction cannot fail the verdict."""

TranscriptAudit = Callable[[Transcript], Iterable[Finding]]


class Audits(dict[str, Audit]):
    """Audits by requirement."""

    def across_trials(self, requirement: str, needs: str | None = None) -> Callable[[Audit], Audit]:
        """Register an audit that gets all trials at once. `needs` is a client capability."""

        def add(audit: Audit) -> Audit:
            self[requirement] = lambda trials: chain(_not_applicable(needs, trials), audit(trials))
            return audit

        return add

    def per_transcript(self, requirement: str) -> Callable[[TranscriptAudit], TranscriptAudit]:
        """Register an audit that is called for each connection."""

        def add(audit: TranscriptAudit) -> TranscriptAudit:
            self[requirement] = lambda trials: chain.from_iterable(map(audit, transcripts(trials)))
            return audit

        return add


def _not_applicable(needs: str | None, trials: Trials) -> Iterator[Finding]:
    if needs and not any(each.client_supports(needs) for each in transcripts(trials)):
        yield Finding("not_applicable", f"The client does not advertise {needs}.")


def transcripts(trials: Trials) -> Iterator[Transcript]:
    return (transcript for trial in trials for transcript in trial.transcripts)


def is_conforming(line: Line) -> bool:
    """Whether the line is from a scenario in which the agent follows the protocol."""
    return line.scenario not in NONCONFORMING_SCENARIOS

"""The suite for ACP v2 clients. Its requirements are the TOML files in `requirements/`."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path

from nod_conformance.clients.v1.suite import SUITE as V1_SUITE
from nod_conformance.clients.v1.suite import TRY
from nod_conformance.clients.v2.agent import V2Agent, V2Turn
from nod_conformance.clients.v2.audits import capabilities, handshake, prompts, sessions
from nod_conformance.clients.v2.scenarios import SCENARIOS
from nod_conformance.core.findings import Finding
from nod_conformance.core.suite import Audit, Suite, Trials, read_requirements

_REQUIREMENTS = read_requirements(Path(__file__).with_name("requirements"), V1_SUITE.requirements)
_AUDITS = handshake.audits | capabilities.audits | sessions.audits | prompts.audits


def _in_version_2(audit: Audit, trials: Trials) -> Iterable[Finding]:
    """Leave out the connections that ask for version 1. Only `init-version` is about those."""
    kept = []
    for trial in trials:
        current = [t for t in trial.transcripts if t.initialize_param("protocolVersion") != 1]
        kept.append(replace(trial, transcripts=current))
    return audit(kept)


SUITE = Suite(
    protocol=2,
    agent=V2Agent,
    turn=V2Turn,
    requirements=_REQUIREMENTS,
    scenarios=SCENARIOS,
    audits={
        id_: audit if id_ == "init-version" else partial(_in_version_2, audit)
        for id_, audit in {**V1_SUITE.audits, **_AUDITS}.items()
        if id_ in _REQUIREMENTS
    },
    guided_turns=(
        *("extensions", "updates", "states", "permissions", "elicitation"),
        *("withdrawal", "controls", "cancel", "strain"),
    ),
    guided_handshakes={
        "replay": "Reopen this thread from the editor's history, if it has one.",
        "late-echo": "",
        "all-capabilities": f"{TRY}: attach files, change options, and rename and delete sessions.",
        **{k: v for k, v in V1_SUITE.guided_handshakes.items() if k != "all-capabilities"},
        "refused-version": "",
        "no-sessions": "",
    },
)

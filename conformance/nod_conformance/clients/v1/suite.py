"""The suite for ACP v1 clients. Its requirements are the TOML files in `requirements/`."""

from pathlib import Path

from nod_conformance.clients.audits import messages
from nod_conformance.clients.v1.agent import V1Agent, V1Turn
from nod_conformance.clients.v1.audits import capabilities, config, handshake, schema, sessions
from nod_conformance.clients.v1.scenarios import SCENARIOS
from nod_conformance.core.suite import Suite, read_requirements

TRY = "Try whatever your editor offers"

_AUDIT_MODULES = messages, schema, handshake, capabilities, sessions, config

SUITE = Suite(
    protocol=1,
    agent=V1Agent,
    turn=V1Turn,
    requirements=read_requirements(Path(__file__).with_name("requirements")),
    scenarios=SCENARIOS,
    audits={id_: audit for each in _AUDIT_MODULES for id_, audit in each.audits.items()},
    guided_turns=(
        "extensions",
        "updates",
        "files",
        "editor",
        "terminals",
        "permissions",
        "elicitation",
        "cancel",
        "strain",
    ),
    guided_handshakes={
        "all-capabilities": f"{TRY}: attach files, change the mode, and list and reopen sessions.",
        "some-capabilities": f"{TRY}, as in the last step.",
        "other-capabilities": f"{TRY}, once more.",
        "sign-in": "If your editor can sign out, do that, and then send a message.",
        "slow-start": "",
        "categories": "",
        "unknown-option": "",
        "early-update": "",
        "idle-update": "",
        "wrong-version": "",
    },
)

"""The suite for ACP v1 clients. Its requirements are the TOML files in `requirements/`."""

import tomllib
from pathlib import Path

from nod_conformance.clients.audits import AUDITS
from nod_conformance.clients.scenarios import SCENARIOS
from nod_conformance.core.suite import Suite
from nod_protocol.conformance import Requirement

REQUIREMENTS = {
    id_: Requirement(id=id_, **fields)
    for file in sorted(Path(__file__).with_name("requirements").glob("*.toml"))
    for id_, fields in tomllib.loads(file.read_text("utf-8")).items()
}
SUITE = Suite(REQUIREMENTS, SCENARIOS, AUDITS, "https://agentclientprotocol.com/protocol/v1/")

"""The audits of ACP v2. They take the place of version 1's with the same id."""

from nod_conformance.clients.v2.audits import capabilities, handshake, prompts, sessions
from nod_conformance.core.suite import Audit

AUDITS: dict[str, Audit] = {
    **handshake.audits,
    **capabilities.audits,
    **sessions.audits,
    **prompts.audits,
}

"""Audits: passive checks of the transcripts, made after every scenario has run."""

from nod_conformance.clients.audits import messages
from nod_conformance.clients.v1.audits import (
    capabilities,
    config,
    handshake,
    schema,
    sessions,
)
from nod_conformance.core.suite import Audit

AUDITS: dict[str, Audit] = {
    **messages.audits,
    **schema.audits,
    **handshake.audits,
    **capabilities.audits,
    **sessions.audits,
    **config.audits,
}

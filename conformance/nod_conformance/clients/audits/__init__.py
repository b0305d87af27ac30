"""Audits: passive checks of the transcripts, made after every scenario has run."""

from nod_conformance.clients.audits import (
    capabilities,
    config,
    handshake,
    messages,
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

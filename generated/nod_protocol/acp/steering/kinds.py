# Generated from the JSON Schemas. Do not edit.
"""The kinds of entry, for `nod.Agent(kinds=KINDS)`."""

from nod_protocol.record import Kind

KINDS: tuple[Kind, ...] = ()

"""Subagents, each of which runs one task in a child session."""

from collections.abc import Iterator
from functools import partial

from nod.engine import Extension, Services
from nod.tools.lazy import Family, lazy_tools


def register(services: Services) -> Iterator[Extension]:
    return lazy_tools("delegation", partial(_family, services))


def _family(services: Services) -> Family:
    from nod.tools.delegation.tools import Subagent, SubagentFork
    from nod_protocol.tools.delegation import DelegationFamily

    return DelegationFamily(
        subagent=Subagent(services.children), subagent_fork=SubagentFork(services.children)
    )

"""Workflows: programs that direct many child agents."""

from collections.abc import Iterator
from functools import partial

from nod.engine import Extension, Services
from nod.tools.lazy import Family, lazy_tools


def register(services: Services) -> Iterator[Extension]:
    return lazy_tools("workflows", partial(_family, services))


def _family(services: Services) -> Family:
    from nod.tools.workflows.tool import Workflow
    from nod_protocol.tools.workflows import WorkflowsFamily

    tool = Workflow(services.registry.tools, services.children, services.storage.data)
    return WorkflowsFamily(workflow=tool)

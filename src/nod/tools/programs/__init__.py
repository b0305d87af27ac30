"""Sandboxed programs that call tools."""

from collections.abc import Iterator
from functools import partial

from nod.engine import Extension, Services
from nod.tools.lazy import Family, lazy_tools


def register(services: Services) -> Iterator[Extension]:
    return lazy_tools("programs", partial(_family, services))


def _family(services: Services) -> Family:
    from nod.tools.programs.tool import RunCode
    from nod_protocol.tools.programs import ProgramsFamily

    return ProgramsFamily(run_code=RunCode(services.registry.tools))

"""Runs the ACP server. It does not import typer, so that a bare `nod acp` starts quickly."""

import gc
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from nod.acp.server import serve
from nod.cli.process.logs import set_up_logging
from nod.cli.process.signals import run_until_signalled

if TYPE_CHECKING:
    from nod import Agent


def _default_agent() -> "Agent":
    from nod import Agent

    return Agent(personal=True)


def serve_stdio(
    make: Callable[[], "Agent"] = _default_agent, log_file: Path | None = None, *, v2: bool = False
) -> int:
    """Returns the exit status."""

    def make_and_freeze() -> "Agent":
        gc.freeze()  # Imported objects live until exit, so the collector need not scan them.
        agent = make()
        gc.freeze()
        return agent

    set_up_logging(log_file)
    return run_until_signalled(partial(serve, make_and_freeze, v2=v2))

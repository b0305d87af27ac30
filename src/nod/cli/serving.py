"""Serves an editor. This much of `nod acp` needs no parser of flags."""

import gc
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import anyio

from nod.acp.server import serve
from nod.cli.logs import log_to
from nod.cli.signals import until_signalled

if TYPE_CHECKING:
    from nod.api.agent import Agent


def _plain_agent() -> "Agent":
    from nod.api.agent import Agent

    return Agent(personal=True)


def serve_editor(make: Callable[[], "Agent"] = _plain_agent, log_file: Path | None = None) -> int:
    """Gives the exit status."""

    def make_and_freeze() -> "Agent":
        gc.freeze()  # All that has been imported stays for good, so no collection need visit it.
        agent = make()
        gc.freeze()
        return agent

    log_to(log_file)
    signal = anyio.run(until_signalled, partial(serve, make_and_freeze))
    return 128 + signal if signal else 0

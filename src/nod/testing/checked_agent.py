"""The agent on which tools and methods are checked."""

import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from nod.api.agent import Agent
from nod.api.options import AgentOptions
from nod.providers.script import ScriptedModel
from nod_protocol.settings import Preset


@asynccontextmanager
async def checked_agent(options: AgentOptions) -> AsyncIterator[Agent]:
    """In an empty folder. Unless `options` differ, it has no home, built-in tools or real model."""
    defaults: AgentOptions = {"home": None, "preset": Preset(only=[]), "model": ScriptedModel([])}
    with tempfile.TemporaryDirectory() as folder:
        async with Agent(folder, **defaults | options) as agent:
            yield agent

"""Loads the help for small models at a session's first turn on one."""

from collections.abc import Iterator
from functools import cached_property

from nod.engine import Services, SessionContext, Watcher
from nod_protocol.record import PromptAssemble


def small_model_watchers(services: Services) -> Iterator[Watcher]:
    """A root's model can change between turns. A child's is known when it is built."""
    if not services.is_child:
        yield _Loader(services)
    elif services.turn.model.is_small:
        yield _load(services)


class _Loader(Watcher):
    def __init__(self, services: Services) -> None:
        self._services = services

    async def on_prompt_assemble(
        self, fact: PromptAssemble, session: SessionContext
    ) -> PromptAssemble:
        if not self._services.turn.model.is_small:
            return fact
        return await self._help.on_prompt_assemble(fact, session)

    @cached_property
    def _help(self) -> Watcher:
        return _load(self._services)


def _load(services: Services) -> Watcher:
    from nod.tools.small_models import SmallModelHelp

    return SmallModelHelp(services)

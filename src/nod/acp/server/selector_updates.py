"""Tells a client when its session's options, mode or commands change, whoever changed them."""

from collections.abc import Awaitable, Callable

from nod import Session
from nod.acp.server import selectors
from nod.acp.server.errors import as_rpc_errors
from nod.acp.server.handshake import ClientFeatures
from nod_protocol.acp import v1 as acp


class SelectorUpdates:
    """It remembers what the client was last told, and sends only what differs."""

    def __init__(
        self,
        session: Session,
        features: ClientFeatures,
        send: Callable[[acp.SessionUpdate], Awaitable[None]],
    ) -> None:
        self._session = session
        self._features = features
        self._send = send
        self._commands: acp.AvailableCommandsUpdate | None = None
        self._options: list[acp.SessionConfigOption] = []
        self._mode = session.mode

    def options(self) -> list[acp.SessionConfigOption]:
        """The current options, which then count as told: the caller sends them."""
        self._mode = self._session.mode
        self._options = selectors.options(self._session, self._features)
        return self._options

    def commands(self) -> acp.AvailableCommandsUpdate:
        """The current commands, which then count as told."""
        self._commands = selectors.commands(self._session)
        return self._commands

    async def choose(self, config_id: str, value: str | bool) -> None:
        """Set an option and save it. The response tells of the change, so no update does."""
        with as_rpc_errors():
            await selectors.choose(self._session, config_id, value)
            self.options()
            await self._session.flush()

    async def tell_options(self) -> None:
        options, mode = self._options, self._mode
        if options and self.options() != options:
            await self._send(acp.ConfigOptionUpdate(config_options=self._options))
        if self._mode != mode:
            await self._send(acp.CurrentModeUpdate(current_mode_id=self._mode))

    async def tell_commands(self) -> None:
        while self._commands != (commands := self.commands()):  # They may change as it sends.
            await self._send(commands)

    async def watch_commands(self) -> None:
        while True:
            await self.tell_commands()
            await self._session.commands_changed()

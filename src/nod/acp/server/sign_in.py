"""Whether the user has to sign in, and what one client was last told of that."""

from dataclasses import dataclass

from nod import Agent
from nod_protocol.acp import v1 as acp

ADVICE = "Run `nod login` in a terminal."


@dataclass(eq=False, repr=False)
class SignInStatus:
    agent: Agent
    client: acp.Client
    _told: acp.AuthStatusResponse | None = None

    def status(self) -> acp.AuthStatusResponse:
        sign_in = self.agent.sign_in
        accounts = [
            acp.AuthAccount(label=each.provider, description=each.source, active=each.is_active)
            for each in sign_in.accounts
        ]
        self._told = acp.AuthStatusResponse(state=sign_in.state, accounts=accounts)
        return self._told

    async def tell_change(self) -> None:
        """Only a client that has asked is told: an older one warns of an unknown method."""
        if (told := self._told) is not None and (now := self.status()) != told:
            update = acp.AuthStatusUpdateNotification(state=now.state, accounts=now.accounts)
            await self.client.auth_status_update(update)

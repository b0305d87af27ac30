"""Whether the user has to sign in, as one connection's client knows it.

Both versions write the status in the same way.
"""

from dataclasses import dataclass

from nod import Agent
from nod.acp.server.errors import invalid
from nod.acp.server.handshake import SIGN_IN_METHOD, ClientFeatures
from nod_protocol import ErrorCode, RpcError
from nod_protocol.acp import v1 as acp

ADVICE = "Run `nod login` in a terminal."


@dataclass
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

    def authenticate(self, method_id: str, features: ClientFeatures) -> acp.AuthenticateResponse:
        """With the older form of a terminal sign-in, a client calls this once that has run."""
        if method_id != SIGN_IN_METHOD or not features.terminal_auth_by_meta:
            raise invalid("methodId", f"names no sign-in that works here. {ADVICE}")
        if self.agent.sign_in.state == "unauthenticated":
            raise RpcError(ErrorCode.AUTH_REQUIRED, f"There is no key yet. {ADVICE}")
        return acp.AuthenticateResponse()

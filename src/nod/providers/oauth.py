"""DataMind's sign-in service: the device grant of RFC 8628, and the refresh grant of RFC 6749."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

import anyio

from nod.providers.access import Pass, is_key
from nod.providers.address import Address
from nod.providers.connections import Connections
from nod.providers.model import ModelError
from nod.providers.refusals import Refusal
from nod_protocol.record import Code
from nod_protocol.settings import Credential

_DEVICE_GRANT = "urn:ietf:params:oauth:grant-type:device_code"
_POLL_SECONDS = 5
_LONGEST_SIGN_IN_SECONDS = 1800


@dataclass(frozen=True)
class SignInService:
    address: Address
    connections: Connections

    async def sign_in(self, invite: Callable[[str, str], None]) -> Credential:
        """Give `invite` the page to open and the code to enter there, and wait for the user."""
        match offer := await self._post("/oauth/device_authorization"):
            case {
                "device_code": str(device),
                "user_code": str(code),
                "verification_uri": str(page),
            }:
                invite(str(offer.get("verification_uri_complete") or page), code)
            case _:
                raise self._refused(offer)
        pause = _seconds(offer.get("interval"), _POLL_SECONDS)
        with anyio.move_on_after(_seconds(offer.get("expires_in"), _LONGEST_SIGN_IN_SECONDS)):
            while True:
                await anyio.sleep(pause)
                answer = await self._post(
                    "/oauth/token", grant_type=_DEVICE_GRANT, device_code=device
                )
                if answer.get("error") == "slow_down":
                    pause += _POLL_SECONDS
                elif answer.get("error") != "authorization_pending":
                    return self._tokens(answer, device)
        raise ModelError(Code.DATAMIND_AUTH, "The code ran out before it was entered. Try again.")

    async def refresh(self, token: str) -> Credential:
        answer = await self._post("/oauth/token", grant_type="refresh_token", refresh_token=token)
        return self._tokens(answer, token)

    async def _post(self, path: str, **fields: str) -> dict[str, Any]:
        body = urlencode({"client_id": "nod", **fields}).encode()
        headers = {"content-type": "application/x-www-form-urlencoded"}
        try:
            status, answer = await self.connections.fetch(self.address, path, body, headers)
        except ModelError as error:
            cause = error.message
        else:
            if status < 500 and isinstance(answer, dict):
                return answer
            cause = f"{self.address} answered {status}. Check the URL, or try again later."
        message = f"The DataMind sign-in service is not available. {cause}"
        raise ModelError(Code.DATAMIND_AUTH_UNAVAILABLE, message)

    def _tokens(self, answer: dict[str, Any], grant: str) -> Credential:
        match answer:
            case {"access_token": str(key), "refresh_token": str(token)} if key and is_key(key):
                return Credential(key=key, refresh_token=token or None)
            case {"access_token": str(key)} if key and is_key(key):
                return Credential(key=key)
        raise self._refused(answer, grant)

    def _refused(self, answer: dict[str, Any], grant: str | None = None) -> ModelError:
        refusal = Refusal.of_event(answer)
        words = answer.get("error_description") or refusal.words or refusal.code
        words = words or "no reason given"
        message = Pass(self.address, grant).fit_for_record(f"The sign-in service refused: {words}")
        return ModelError(Code.DATAMIND_AUTH, message)


def _seconds(given: Any, otherwise: float) -> float:
    is_number = isinstance(given, int | float)
    return min(max(given, 0.01), _LONGEST_SIGN_IN_SECONDS) if is_number else otherwise

"""DataMind's sign-in service: the device grant of RFC 8628, and the refresh grant of RFC 6749."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

import anyio

from nod.providers.auth.provider import Endpoint, is_valid_key
from nod.providers.errors.api_error import ApiError
from nod.providers.model import ModelError
from nod.providers.transport.address import Address
from nod.providers.transport.connections import Connections
from nod_protocol.record import Code
from nod_protocol.settings import Credential

_DEVICE_GRANT = "urn:ietf:params:oauth:grant-type:device_code"
_POLL_SECONDS = 5
_MAX_SIGN_IN_SECONDS = 1800


@dataclass(frozen=True, eq=False, repr=False)
class OAuthClient:
    """Gets and refreshes tokens at one server."""

    address: Address
    connections: Connections

    async def sign_in(self, invite: Callable[[str, str], None]) -> Credential:
        """Run the device flow. `invite` gets the URL to open and the code to enter there."""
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
        with anyio.move_on_after(_seconds(offer.get("expires_in"), _MAX_SIGN_IN_SECONDS)):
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
        key, token = answer.get("access_token"), answer.get("refresh_token")
        if not (key and isinstance(key, str) and is_valid_key(key)):
            raise self._refused(answer, grant)
        if isinstance(token, str):
            return Credential(key=key, refresh_token=token or None)
        return Credential(key=key)

    def _refused(self, answer: dict[str, Any], grant: str | None = None) -> ModelError:
        api_error = ApiError.from_event(answer)
        words = answer.get("error_description") or api_error.message or api_error.code
        words = words or "no reason given"
        message = Endpoint(self.address, grant).sanitize(f"The sign-in service refused: {words}")
        return ModelError(Code.DATAMIND_AUTH, message)


def _seconds(given: Any, otherwise: float) -> float:
    is_number = isinstance(given, int | float)
    return min(max(given, 0.01), _MAX_SIGN_IN_SECONDS) if is_number else otherwise

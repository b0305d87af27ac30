"""DataMind: a chat-completions server with a sign-in that can be renewed."""

import re
from functools import partial

import anyio

from nod.base.errors import SettingsError
from nod.providers.auth.oauth import OAuthClient
from nod.providers.auth.provider import Endpoint, Provider
from nod.providers.errors.api_error import ApiError, reworded
from nod.providers.model import ModelError
from nod_protocol.record import Code

RENEWABLE_CODES = frozenset(
    {
        Code.TOKEN_EXPIRED,
        Code.TOKEN_INVALID,
        Code.AUTH_REQUIRED,
        Code.IDLE_SESSION_EXPIRED,
        Code.PASSWORD_CHANGED,
        Code.SESSIONS_REVOKED,
    }
)

_SIGN_IN_AGAIN = "sign in again with `nod login datamind`"


class DataMindProvider(Provider):
    def classify_error(self, api_error: ApiError, endpoint: Endpoint) -> ModelError:
        failure = super().classify_error(api_error, endpoint)
        # The code is recorded, so redact any secret that the server echoed in it.
        code = re.sub("[^A-Z0-9]+", "_", endpoint.sanitize(api_error.code).upper())[:64]
        code = code.strip("_").removeprefix("DATAMIND_")
        summary = api_error.describe("DataMind")
        if code in RENEWABLE_CODES:
            message = f"{summary} If renewing does not mend this, {_SIGN_IN_AGAIN}."
            return ModelError(
                code, message, remedy=partial(self._renew, endpoint, anyio.current_time())
            )
        if failure.code == Code.CONTEXT_LENGTH:
            return failure
        if api_error.status == 401:
            return ModelError(Code.DATAMIND_AUTH, f"{summary} Please {_SIGN_IN_AGAIN}.")
        if api_error.status == 403:
            advice = "Choose another model, or ask the server's administrator for access."
            return ModelError(Code.DATAMIND_FORBIDDEN, f"{summary} {advice}")
        return reworded(failure, f"DATAMIND_{code or api_error.status}", failure.message)

    async def _renew(self, refused: Endpoint, refused_at: float) -> None:
        """Refresh the token under the file's lock, unless another task or process just has."""
        try:
            if self.key_in_environment or self.credentials.home is None:
                raise SettingsError(f"The key is from {self.row.key_variable}, not a sign-in.")
            async with self.credentials.editing() as saved:
                old = saved.get(self.name)
                if old and old.key != refused.key:
                    return
                if not old or not old.refresh_token:
                    raise SettingsError("There is nothing to renew it with.")
                failed_at, cause = self.connections.failed_renewal
                if failed_at >= refused_at:  # It failed while this task waited for the lock.
                    raise SettingsError(cause)
                # A refresh token may be single-use, so a cancellation must not lose the new one.
                with anyio.CancelScope(shield=True):
                    service = OAuthClient(refused.address, self.connections)
                    try:
                        tokens = await service.refresh(old.refresh_token)
                    except ModelError as error:
                        cause = refused.sanitize(error.message)
                        self.connections.failed_renewal = anyio.current_time(), cause
                        raise SettingsError(cause) from None
                saved[self.name] = old.model_copy(update=tokens.model_dump())
        except (SettingsError, OSError) as error:
            raise ModelError(
                Code.DATAMIND_RENEWAL_FAILED,
                "The sign-in could not be renewed. Check the connection to your DataMind server, "
                f"or {_SIGN_IN_AGAIN}. {error}",
            ) from None

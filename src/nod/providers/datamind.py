"""DataMind: a chat-completions server with a sign-in that can be renewed."""

import re
from dataclasses import dataclass
from functools import partial

import anyio

from nod.base.errors import SettingsError
from nod.providers.access import Access, Pass
from nod.providers.model import ModelError
from nod.providers.oauth import SignInService
from nod.providers.refusals import Refusal
from nod_protocol.record import Code

RENEWABLE = frozenset(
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


@dataclass
class DataMind(Access):
    def judge(self, refusal: Refusal, used: Pass) -> ModelError:
        usual = super().judge(refusal, used)
        # The code is recorded, so it too must be clean of whatever the server echoed.
        code = re.sub("[^A-Z0-9]+", "_", used.fit_for_record(refusal.code).upper())[:64]
        code = code.strip("_").removeprefix("DATAMIND_")
        said = refusal.said("DataMind")
        if code in RENEWABLE:
            message = f"{said} If renewing does not mend this, {_SIGN_IN_AGAIN}."
            return ModelError(
                code, message, remedy=partial(self._renew, used, anyio.current_time())
            )
        if usual.code == Code.CONTEXT_LENGTH:
            return usual
        if refusal.status == 401:
            return ModelError(Code.DATAMIND_AUTH, f"{said} Please {_SIGN_IN_AGAIN}.")
        if refusal.status == 403:
            advice = "Choose another model, or ask the server's administrator for access."
            return ModelError(Code.DATAMIND_FORBIDDEN, f"{said} {advice}")
        return type(usual)(
            f"DATAMIND_{code or refusal.status}",
            usual.message,
            retries=usual.retries,
            retry_after=usual.retry_after,
        )

    async def _renew(self, refused: Pass, refused_at: float) -> None:
        """The first to take the lock renews. The others find a new token, and use that."""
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
                if failed_at >= refused_at:  # Those who queued do not each wait for it to fail.
                    raise SettingsError(cause)
                # A refresh token may be good for one use, so its successor must not be lost.
                with anyio.CancelScope(shield=True):
                    service = SignInService(refused.address, self.connections)
                    try:
                        tokens = await service.refresh(old.refresh_token)
                    except ModelError as error:
                        cause = refused.fit_for_record(error.message)
                        self.connections.failed_renewal = anyio.current_time(), cause
                        raise SettingsError(cause) from None
                saved[self.name] = old.model_copy(update=tokens.model_dump())
        except (SettingsError, OSError) as error:
            raise ModelError(
                Code.DATAMIND_RENEWAL_FAILED,
                "The sign-in could not be renewed. Check the connection to your DataMind server, "
                f"or {_SIGN_IN_AGAIN}. {error}",
            ) from None

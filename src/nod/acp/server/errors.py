"""nod's errors, as JSON-RPC errors."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from nod.base.errors import NodError, SessionBusy, SessionNotFound, SettingsError, TurnError
from nod.providers.auth.datamind import RENEWABLE_CODES
from nod_protocol import ErrorCode, RpcError
from nod_protocol.record import Code

_NEEDS_SIGN_IN = {
    Code.NO_CREDENTIALS,
    Code.PROVIDER_AUTH,
    Code.DATAMIND_AUTH,
    Code.DATAMIND_RENEWAL_FAILED,
    *RENEWABLE_CODES,
}

_log = logging.getLogger("nod.acp")


def invalid(field: str, problem: str) -> RpcError:
    return RpcError(ErrorCode.INVALID_PARAMS, f"Invalid params: {field} {problem}")


@contextmanager
def as_rpc_errors() -> Iterator[None]:
    try:
        yield
    except (NodError, OSError) as error:
        told = rpc_error(error)
        _log.warning("%s", told.message)
        raise told from None


def rpc_error(error: Exception) -> RpcError:
    message = str(error) or type(error).__name__  # A `TimeoutError` often has no text.
    data = {"code": error.code} if isinstance(error, TurnError) else None
    return RpcError(_code(error), message, data)


def _code(error: Exception) -> ErrorCode:
    match error:
        case SessionNotFound():
            return ErrorCode.RESOURCE_NOT_FOUND
        case SessionBusy():
            return ErrorCode.INVALID_REQUEST
        case SettingsError():
            return ErrorCode.INVALID_PARAMS
        case TurnError() if error.code in _NEEDS_SIGN_IN:
            return ErrorCode.AUTH_REQUIRED
    return ErrorCode.INTERNAL_ERROR

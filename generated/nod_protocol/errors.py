# Generated from the JSON Schemas. Do not edit.
"""JSON-RPC errors."""

from enum import IntEnum
from typing import Any


class ErrorCode(IntEnum):
    """The codes that JSON-RPC and ACP define."""

    PARSE_ERROR = -32700
    INVALID_REQUEST = -32600
    METHOD_NOT_FOUND = -32601
    INVALID_PARAMS = -32602
    INTERNAL_ERROR = -32603
    REQUEST_CANCELLED = -32800
    AUTH_REQUIRED = -32000
    RESOURCE_NOT_FOUND = -32002
    UNSUPPORTED_PROTOCOL_VERSION = -32022


class RpcError(Exception):
    """An error response. A handler raises it to send one; a caller gets it for one received."""

    def __init__(self, code: int, message: str, data: Any = None) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.data = data

    @classmethod
    def method_not_found(cls, method: str) -> "RpcError":
        return cls(ErrorCode.METHOD_NOT_FOUND, f"Method not found: {method[:200]}")

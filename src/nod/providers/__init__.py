"""The `LanguageModel` interface, and the providers that implement it."""

from nod.providers.catalog import Catalog, Choice
from nod.providers.model import (
    LanguageModel,
    ModelError,
    OutputSchema,
    Reply,
    Request,
    RequestChanged,
    Show,
)
from nod.providers.transport.connections import Connections

__all__ = [
    "Catalog",
    "Choice",
    "Connections",
    "LanguageModel",
    "ModelError",
    "OutputSchema",
    "Reply",
    "Request",
    "RequestChanged",
    "Show",
]

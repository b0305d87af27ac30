"""Language models: what the engine asks of one, and the ones that nod can reach."""

from nod.providers.catalog import Catalog, Choice
from nod.providers.connections import Connections
from nod.providers.model import LanguageModel, ModelError, Reply, Request, RequestChanged, Show

__all__ = [
    "Catalog",
    "Choice",
    "Connections",
    "LanguageModel",
    "ModelError",
    "Reply",
    "Request",
    "RequestChanged",
    "Show",
]

# Generated from the JSON Schemas. Do not edit.
"""Offered only to small models: arguments and results."""

from typing import Annotated

from pydantic import ConfigDict, Field

from nod_protocol.base import Model


class RenameArguments(Model):
    """The arguments of `rename`."""

    model_config = ConfigDict(
        extra="forbid",
    )
    path: Annotated[str, Field(min_length=1)]
    to: Annotated[str, Field(min_length=1)]


class RenameResult(Model):
    """A rename that was made, by an inner call of `bash`."""

    path: str
    """The new path."""

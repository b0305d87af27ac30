# Generated from the JSON Schemas. Do not edit.
"""The models of `content.json`."""

from typing import Annotated, Literal

from pydantic import Field
from typing_extensions import TypeAliasType

from nod_protocol.acp.v1.base import AcpModel
from nod_protocol.acp.v1.models.common import Meta


class TextResourceContents(AcpModel):
    """A resource that holds text."""

    text: str
    uri: str
    mime_type: str | None = None
    meta: Meta | None = None


class BlobResourceContents(AcpModel):
    """A resource that holds bytes."""

    blob: str
    """The bytes in base64."""
    uri: str
    mime_type: str | None = None
    meta: Meta | None = None


Role = TypeAliasType("Role", Literal["assistant", "user"])
"""A party to the conversation."""


EmbeddedResourceResource = TypeAliasType(
    "EmbeddedResourceResource", TextResourceContents | BlobResourceContents
)
"""The contents of an embedded resource, as text or bytes."""


class Annotations(AcpModel):
    """Hints on how to show or route a piece of content."""

    audience: list[Role] | None = None
    """Whom the content is meant for."""
    last_modified: str | None = None
    """When the source last changed, in ISO 8601."""
    priority: float | None = None
    """How much the content matters next to the rest."""
    meta: Meta | None = None


class TextContent(AcpModel):
    """Plain or Markdown text."""

    type: Literal["text"] = "text"
    text: str
    annotations: Annotations | None = None
    meta: Meta | None = None


class ImageContent(AcpModel):
    """A picture, carried in the message."""

    type: Literal["image"] = "image"
    data: str
    """The image's bytes in base64."""
    mime_type: str
    annotations: Annotations | None = None
    uri: str | None = None
    """Where the image came from."""
    meta: Meta | None = None


class AudioContent(AcpModel):
    """A sound recording, carried in the message."""

    type: Literal["audio"] = "audio"
    data: str
    """The recording's bytes in base64."""
    mime_type: str
    annotations: Annotations | None = None
    meta: Meta | None = None


class ResourceLink(AcpModel):
    """A pointer to a resource that the receiver may read for itself."""

    type: Literal["resource_link"] = "resource_link"
    name: str
    uri: str
    annotations: Annotations | None = None
    description: str | None = None
    mime_type: str | None = None
    size: int | None = None
    """The resource's length in bytes."""
    title: str | None = None
    """A label to show in place of the name."""
    meta: Meta | None = None


class EmbeddedResource(AcpModel):
    """A resource sent together with its contents."""

    type: Literal["resource"] = "resource"
    resource: EmbeddedResourceResource
    annotations: Annotations | None = None
    meta: Meta | None = None


ContentBlock = TypeAliasType(
    "ContentBlock",
    Annotated[
        TextContent | ImageContent | AudioContent | ResourceLink | EmbeddedResource,
        Field(discriminator="type"),
    ],
)
"""One piece of a prompt, a message or a tool's output."""

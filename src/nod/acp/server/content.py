"""ACP's content blocks, to and from the parts of a recorded message."""

import base64
from collections.abc import Sequence
from typing import Any

from nod.acp.server.errors import invalid
from nod_protocol import Model
from nod_protocol.acp import v1 as acp
from nod_protocol.record import BlobPart, DocumentPart, ImagePart, LinkPart, Part, TextPart


def to_parts(blocks: Sequence[Model]) -> list[Part]:
    """The blocks are read as JSON, in which the versions agree."""
    if not blocks:
        raise invalid("prompt", "is empty.")
    return [_to_part(block.model_dump(), f"prompt[{at}]") for at, block in enumerate(blocks)]


def _to_part(block: dict[str, Any], field: str) -> Part:
    match block:
        case {"type": "text", "text": text}:
            return TextPart(text=text)
        case {"type": "image", "data": data}:
            data = _base64(data, f"{field}.data")
            return ImagePart(mime_type=block["mimeType"], data=data, uri=block.get("uri"))
        case {"type": "resource_link", "uri": uri, "name": name}:
            return LinkPart(uri=uri, name=name, mime_type=block.get("mimeType"))
        case {"type": "resource", "resource": {"uri": uri, "text": text} as resource}:
            return DocumentPart(uri=uri, text=text, mime_type=resource.get("mimeType"))
        case {"type": "resource", "resource": {"uri": uri, "blob": blob} as resource}:
            data = _base64(blob, f"{field}.resource.blob")
            return BlobPart(uri=uri, data=data, mime_type=resource.get("mimeType"))
    raise invalid(field, f"is {block['type'][:100]}, which nod does not take.")


def _base64(text: str, field: str) -> str:
    """Checked here, since a provider would refuse it in every later request of the session."""
    data = "".join(text.split())
    try:
        base64.b64decode(data, validate=True)
    except ValueError:
        raise invalid(field, "is not base64.") from None
    return data


def to_block(part: Part) -> acp.ContentBlock:
    match part:
        case TextPart():
            return acp.TextContent(text=part.text)
        case ImagePart():
            return acp.ImageContent(mime_type=part.mime_type, data=part.data, uri=part.uri)
        case LinkPart():
            return acp.ResourceLink(uri=part.uri, name=part.name, mime_type=part.mime_type)
        case DocumentPart():
            text = acp.TextResourceContents(uri=part.uri, text=part.text, mime_type=part.mime_type)
            return acp.EmbeddedResource(resource=text)
        case BlobPart():
            blob = acp.BlobResourceContents(uri=part.uri, blob=part.data, mime_type=part.mime_type)
            return acp.EmbeddedResource(resource=blob)

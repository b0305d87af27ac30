"""ACP's content blocks, to and from the parts of a recorded message."""

import base64
import binascii

from nod.acp.server.errors import invalid
from nod_protocol.acp import v1 as acp
from nod_protocol.record import BlobPart, DocumentPart, ImagePart, LinkPart, Part, TextPart


def to_parts(blocks: list[acp.ContentBlock]) -> list[Part]:
    if not blocks:
        raise invalid("prompt", "is empty.")
    return [_to_part(block, f"prompt[{index}]") for index, block in enumerate(blocks)]


def _to_part(block: acp.ContentBlock, field: str) -> Part:
    match block:
        case acp.TextContent():
            return TextPart(text=block.text)
        case acp.ImageContent():
            data = _base64(block.data, f"{field}.data")
            return ImagePart(mime_type=block.mime_type, data=data, uri=block.uri)
        case acp.ResourceLink():
            return LinkPart(uri=block.uri, name=block.name, mime_type=block.mime_type)
        case acp.EmbeddedResource(resource=acp.TextResourceContents() as text):
            return DocumentPart(uri=text.uri, text=text.text, mime_type=text.mime_type)
        case acp.EmbeddedResource(resource=acp.BlobResourceContents() as blob):
            data = _base64(blob.blob, f"{field}.resource.blob")
            return BlobPart(uri=blob.uri, data=data, mime_type=blob.mime_type)
    raise invalid(field, "is audio, which nod does not take.")


def _base64(text: str, field: str) -> str:
    """Checked here, since a provider would refuse it in every later request of the session."""
    data = "".join(text.split())
    try:
        base64.b64decode(data, validate=True)
    except (binascii.Error, ValueError):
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

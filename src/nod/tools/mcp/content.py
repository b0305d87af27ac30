"""Converts what an MCP server gives to text and images for the model."""

import base64
from typing import Any

from mcp import types

from nod.base import json_limits, json_text
from nod.base.image_types import image_type
from nod_protocol.record import ImagePart

_MAX_IMAGE_BYTES = 5 * 1024 * 1024


def render(result: types.CallToolResult) -> tuple[str, list[ImagePart]]:
    parts = [_convert_block(block) for block in result.content]
    texts = [part for part in parts if isinstance(part, str)]
    images = [part for part in parts if isinstance(part, ImagePart)]
    if (data := result.structured_content) is not None and not _is_repeated_in_text(data, result):
        texts.append(json_text.dumps(data).decode())
    return "\n".join(texts) or ("[An image]" if images else "[No content]"), images


def prompt_text(result: types.GetPromptResult) -> str:
    """A prompt's messages as one text. Their roles are named only if they differ."""
    has_roles = any(each.role != "user" for each in result.messages)
    texts = []
    for message in result.messages:
        part = _convert_block(message.content)
        text = part if isinstance(part, str) else "[An image is left out]"
        texts.append(f"[{message.role}]\n{text}" if has_roles else text)
    return "\n\n".join(texts)


def _is_repeated_in_text(data: Any, result: types.CallToolResult) -> bool:
    """Whether the text repeats the structured content, and is not only a summary of it.

    MCP's SDKs wrap a value that is no object as `{"result": ...}`, with a block for each item.
    """
    texts = [block.text for block in result.content if isinstance(block, types.TextContent)]
    values = list(map(_json_or_text, texts))
    bare = data["result"] if isinstance(data, dict) and data.keys() == {"result"} else data
    return data in values or bare in (*values, *texts) or (bool(texts) and bare in (values, texts))


def _json_or_text(text: str) -> Any:
    try:
        return json_limits.loads(text.encode(errors="replace"))
    except ValueError:
        return text


def _convert_block(block: types.ContentBlock) -> str | ImagePart:
    match block:
        case types.TextContent():
            return block.text
        case types.ImageContent():
            return _decode_image(block.data) or (
                "[An image is left out: it is not a PNG, JPEG, GIF or WebP of up to 5 MiB]"
            )
        case types.AudioContent():
            return f"[Audio is left out: {block.mime_type}]"
        case types.ResourceLink():
            return f"[Resource {block.name}: {block.uri}] {block.description or ''}".rstrip()
        case types.EmbeddedResource(resource=resource):
            if isinstance(resource, types.TextResourceContents):
                return f"[Resource {resource.uri}]\n{resource.text}"
            return (
                _decode_image(resource.blob) or f"[A binary resource is left out: {resource.uri}]"
            )


def _decode_image(encoded: str) -> ImagePart | None:
    try:
        data = base64.b64decode(encoded)
    except ValueError:
        return None
    if (mime_type := image_type(data)) and len(data) <= _MAX_IMAGE_BYTES:
        return ImagePart(mime_type=mime_type, data=base64.b64encode(data).decode())
    return None

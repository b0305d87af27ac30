"""Decides which images and files are sent, and writes a text placeholder for the others."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple
from urllib.parse import unquote

from nod.base.image_types import SIGNATURES
from nod.providers.formats.adaptations import Adaptations, AttachmentPlace
from nod.providers.formats.resizing import MAX_DECODED_PIXELS, FittedImage, TooManyPixels, fit_image
from nod.system.threads import in_thread
from nod_protocol.record import (
    BlobPart,
    DocumentPart,
    ImagePart,
    LinkPart,
    Message,
    Part,
    TextPart,
    ToolResult,
    UserMessage,
)

Attachment = ImagePart | BlobPart
PDF = "application/pdf"


class SentAttachment(NamedTuple):
    place: AttachmentPlace
    part: Attachment
    """The original, as recorded."""
    image: FittedImage | None
    """None for a PDF, and for an image that nod cannot decode, which is sent unchanged."""


class Attachments:
    """Prepares attachments for requests, and caches the resized images."""

    def __init__(self) -> None:
        self._fitted: dict[tuple[str, int], FittedImage | TooManyPixels | None] = {}

    async def prepare(self, messages: Sequence[Message], adaptations: Adaptations) -> None:
        """Resize the new images in a thread, for `resolve` to use."""
        for _, part in _attachments(messages) if adaptations.vision else ():
            key = part.data, adaptations.max_image_side
            if _is_image(part) and key not in self._fitted:
                self._fitted[key] = await in_thread(fit_image, *key, abandon_on_cancel=True)

    def resolve(
        self, message: UserMessage | ToolResult, index: int, adaptations: Adaptations
    ) -> UserMessage | ToolResult:
        """The message with each attachment resized, or replaced by a placeholder."""
        if not any(_attachments([message])):
            return message
        parts = [
            each
            for place, part in enumerate(_parts(message))
            for each in self._resolve(part, index, place, adaptations)
        ]
        if isinstance(message, UserMessage):
            return message.model_copy(update={"content": parts})
        notes = [part.text for part in parts if isinstance(part, TextPart)]
        images = [part for part in parts if isinstance(part, ImagePart)]
        text = "\n".join([message.text, *notes])
        return message.model_copy(update={"text": text, "images": images})

    def sent(self, messages: Sequence[Message], adaptations: Adaptations) -> list[SentAttachment]:
        """The attachments that a request includes, oldest first."""
        return [
            SentAttachment(place, part, self._image(part, adaptations))
            for place, part in _attachments(messages)
            if not self._omission_reason(part, place, adaptations)
        ]

    def _resolve(self, part: Part, index: int, place: int, adaptations: Adaptations) -> list[Part]:
        if not isinstance(part, Attachment):
            return [part]
        if reason := self._omission_reason(part, (index, place, part.data), adaptations):
            what = "An image" if isinstance(part, ImagePart) else "A file"
            facts = ", ".join(filter(None, [part.mime_type, (part.uri or "")[:300]]))
            return [TextPart(text=f"[{what} ({facts}) is left out: {reason}.]")]
        if not (image := self._image(part, adaptations)):
            return [part]
        fitted = ImagePart(mime_type=image.mime_type, data=image.data, uri=part.uri)
        if image.size == image.original_size:
            return [fitted]
        note = "[This image is scaled down from {}x{} to {}x{} pixels.]"
        return [fitted, TextPart(text=note.format(*image.original_size, *image.size))]

    def _image(self, part: Attachment, adaptations: Adaptations) -> FittedImage | None:
        fitted = self._fitted.get((part.data, adaptations.max_image_side))
        return fitted if isinstance(fitted, FittedImage) else None

    def _omission_reason(
        self, part: Attachment, place: AttachmentPlace, adaptations: Adaptations
    ) -> str | None:
        fitted = self._fitted.get((part.data, adaptations.max_image_side))
        if not adaptations.vision:
            return "this model takes only text"
        if isinstance(fitted, TooManyPixels):
            return f"it has more than {MAX_DECODED_PIXELS:,} pixels"
        if not fitted and part.mime_type != PDF and part.mime_type not in SIGNATURES:
            return "this model does not take its type"
        if part.data in adaptations.refused_attachments:
            return "the provider refused a request that held it"
        if place in adaptations.dropped_attachments:
            return "the request was too large with it, and the oldest go first"
        return None


def flatten_parts(parts: Sequence[Part]) -> list[str | Attachment]:
    """The parts of a message, with links and documents converted to text."""
    return [each for each in map(_text_or_attachment, parts) if each]


def _text_or_attachment(part: Part) -> str | Attachment:
    match part:
        case TextPart():
            return part.text
        case LinkPart():
            return f"[{part.name}]({part.uri})"
        case DocumentPart():
            return f'<document uri="{part.uri}">\n{part.text}\n</document>'
    return part


def data_url(attachment: Attachment) -> str:
    return f"data:{attachment.mime_type};base64,{attachment.data}"


def file_name(attachment: Attachment) -> str:
    return unquote((attachment.uri or "").rpartition("/")[2]) or "attachment.pdf"


def _is_image(part: Attachment) -> bool:
    return isinstance(part, ImagePart) or (part.mime_type or "").startswith("image/")


def _parts(message: Message) -> Sequence[Part]:
    if isinstance(message, UserMessage):
        return message.content
    return message.images if isinstance(message, ToolResult) else ()


def _attachments(messages: Sequence[Message]) -> Iterator[tuple[AttachmentPlace, Attachment]]:
    for index, message in enumerate(messages):
        for place, part in enumerate(_parts(message)):
            if isinstance(part, Attachment):
                yield (index, place, part.data), part

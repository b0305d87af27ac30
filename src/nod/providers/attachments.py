"""Which images and files a model is sent, and the words that stand in for the others."""

import re
from collections.abc import Iterator, Sequence
from urllib.parse import unquote

from nod.images import SIGNATURES
from nod.providers.refusals import Refusal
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

_ABOUT_IMAGES = re.compile(r"image|vision|multi-?modal", re.IGNORECASE)
_NO_VISION = re.compile(
    r"(not|n't|that) support (image|vision|multi)|not a multi|only supported by certain models"
    r"|(image input|vision|images) (is|are) not supported",
    re.IGNORECASE,
)


class Attachments:
    """A refused attachment stays in the conversation, and would fail every later request.

    Providers word that refusal in too many ways to list. So any bad request that had attachments
    is tried without them, and they stay out if that was the cure.
    """

    def __init__(self, vision: bool) -> None:
        self.vision = vision
        self._withheld: set[str] = set()
        self._on_trial: set[str] = set()

    def for_child(self) -> "Attachments":
        child = Attachments(self.vision)
        child._withheld = set(self._withheld)
        return child

    def sort(self, parts: Sequence[Part]) -> list[str | Attachment]:
        """Each part as text, or as an image or a PDF to be sent as it is."""
        return [each for each in map(self._sort, parts) if each]

    def blame(self, refusal: Refusal, messages: Sequence[Message]) -> bool:
        """Withhold the attachments of `messages`, if they may be why they were refused."""
        names_them = _ABOUT_IMAGES.search(refusal.words) and refusal.status in (404, 500)
        if not names_them and refusal.status not in (400, 413, 415, 422):
            return False
        sent = {
            each.data for each in self.sort(list(_parts(messages))) if not isinstance(each, str)
        }
        if sent and _NO_VISION.search(refusal.words):
            self.vision = False
        elif sent:
            self._on_trial |= sent
        return bool(sent)

    def end_trial(self, *, cured: bool) -> bool:
        """Returns whether any attachment is to be sent again."""
        tried, self._on_trial = self._on_trial, set()
        if cured:
            self._withheld |= tried
        return bool(tried) and not cured

    def _sort(self, part: Part) -> str | Attachment:
        match part:
            case TextPart():
                return part.text
            case LinkPart():
                return f"[{part.name}]({part.uri})"
            case DocumentPart():
                return f'<document uri="{part.uri}">\n{part.text}\n</document>'
        if not self.vision:
            reason = "this model takes only text"
        elif part.mime_type != PDF and part.mime_type not in SIGNATURES:
            reason = "this model does not take its type"
        elif part.data in self._withheld or part.data in self._on_trial:
            reason = "the provider refused a request that held it"
        else:
            return part
        what = "An image" if isinstance(part, ImagePart) else "A file"
        facts = ", ".join(filter(None, [part.mime_type, (part.uri or "")[:300]]))
        return f"[{what} ({facts}) is left out: {reason}.]"


def data_url(attachment: Attachment) -> str:
    return f"data:{attachment.mime_type};base64,{attachment.data}"


def file_name(attachment: Attachment) -> str:
    return unquote((attachment.uri or "").rpartition("/")[2]) or "attachment.pdf"


def _parts(messages: Sequence[Message]) -> Iterator[Part]:
    for message in messages:
        if isinstance(message, UserMessage):
            yield from message.content
        elif isinstance(message, ToolResult):
            yield from message.images

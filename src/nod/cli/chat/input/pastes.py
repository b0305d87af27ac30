"""Labels that stand in the draft for long pastes and for dropped images."""

import os
import re

from nod.base.terminal_text import one_line
from nod.cli.chat.input.mentions import mention
from nod.cli.display.formatting import plural

MAX_UNFOLDED_LINES = 5
MAX_UNFOLDED_CHARACTERS = 1000
MAX_DRAFT_CHARACTERS = 20_000
"""A longer draft would be slow, since it is laid out again on every key press."""

_LABEL = re.compile(r"\[(?:Paste|Image) \d+: [^\]\n]*\]")


class Pastes:
    def __init__(self) -> None:
        self._texts: dict[str, str] = {}
        self._images: dict[str, str] = {}

    def fold(self, text: str) -> str:
        """The text itself if it is short, or else a label."""
        lines = text.count("\n") + (not text.endswith("\n"))
        if lines <= MAX_UNFOLDED_LINES and len(text) <= MAX_UNFOLDED_CHARACTERS:
            return text
        size = plural(lines, "line") if lines > 1 else plural(len(text), "character")
        self._texts[label := f"[Paste {len(self._texts) + 1}: {size}]"] = text
        return label

    def image(self, path: str) -> str:
        name = one_line(os.path.basename(path).replace("]", ")"), 40)
        self._images[label := f"[Image {len(self._images) + 1}: {name}]"] = mention(path)
        return label

    def typed(self, draft: str) -> str:
        """With each image as a mention. Pastes stay folded, so an `@` in one attaches nothing."""
        return _LABEL.sub(lambda label: self._images.get(label[0], label[0]), draft)

    def expand(self, draft: str) -> str:
        return _LABEL.sub(lambda label: self._texts.get(label[0], label[0]), self.typed(draft))

    def refold(self, message: str) -> str:
        """The reverse of `expand`."""
        for label, text in (*self._texts.items(), *self._images.items()):
            message = message.replace(text, label)
        return message

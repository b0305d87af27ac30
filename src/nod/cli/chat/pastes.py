"""Placeholders for long pastes, which would otherwise be laid out again on every key press."""

import re

from nod.cli.display.formatting import plural

MAX_DRAFT_CHARACTERS = 20_000

_LABEL = re.compile(r"\[Paste \d+: [\d,]+ lines?\]")


class Pastes:
    def __init__(self) -> None:
        self._texts: dict[str, str] = {}

    def label(self, text: str) -> str:
        lines = plural(text.count("\n") + (not text.endswith("\n")), "line")
        self._texts[label := f"[Paste {len(self._texts) + 1}: {lines}]"] = text
        return label

    def expand(self, draft: str) -> str:
        return _LABEL.sub(lambda label: self._texts.get(label[0], label[0]), draft)

    def has_label(self, draft: str) -> bool:
        return any(label in self._texts for label in _LABEL.findall(draft))

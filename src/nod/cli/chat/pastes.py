"""Long pastes. The line shows a label for each, since every key would lay out the whole text."""

import re

from nod.cli.wording import count

MAX_DRAFT_CHARACTERS = 20_000

_LABEL = re.compile(r"\[Paste \d+: [\d,]+ lines?\]")


class Pastes:
    def __init__(self) -> None:
        self._texts: dict[str, str] = {}

    def label(self, text: str) -> str:
        lines = count(text.count("\n") + (not text.endswith("\n")), "line")
        self._texts[label := f"[Paste {len(self._texts) + 1}: {lines}]"] = text
        return label

    def expand(self, draft: str) -> str:
        return _LABEL.sub(lambda label: self._texts.get(label[0], label[0]), draft)

    def are_in(self, draft: str) -> bool:
        return any(label in self._texts for label in _LABEL.findall(draft))

"""Finds the user's own words in a prompt that an editor has added to.

A title and a slash command are read from the first part of a message, so the words go there.
"""

import re

from nod_protocol.record import Part, TextPart

_WRAPPED = re.compile(r"<previous_user_message>(.*)</previous_user_message>", re.DOTALL)
_AFTER_WRAPPED = re.compile(r"<system_context>Continuing from previous (ACP )?session")
_CONTEXT = re.compile(
    r"<(selected_code|system_context|previous_(user|assistant)_message)>"  # From avante.
    r"|Sharing the following file as context: |Sharing `[^\n]*`:\n\n---\n"  # From CodeCompanion.
)


def own_texts(parts: list[Part]) -> list[int]:
    """The indexes of the texts that are neither blank nor an editor's known addition."""
    return [at for at, text in _texts(parts).items() if text.strip() and not _CONTEXT.match(text)]


def with_words_first(parts: list[Part]) -> list[Part]:
    """All else is kept, in its order. A prompt with no known addition stays as it is."""
    texts, own = _texts(parts), own_texts(parts)
    wrapped = {at: found[1] for at, text in texts.items() if (found := _WRAPPED.fullmatch(text))}
    if wrapped and not own and (trailer := _AFTER_WRAPPED.match(texts[max(texts)])):
        # avante sends the new message as one of the previous ones.
        is_oldest_first = trailer[1]
        at = max(wrapped) if is_oldest_first else min(wrapped)
    elif own and own[0] != min(texts):
        at = own[0]
    else:
        return parts
    return [TextPart(text=wrapped.get(at, texts[at])), *parts[:at], *parts[at + 1 :]]


def without_resent(parts: list[Part], stopped: list[Part]) -> list[Part]:
    """Drop a stopped prompt that the editor sends again, or `/undo` would restart that work."""
    old, new = parts[: len(stopped)], parts[len(stopped) :]
    return new if old == stopped and own_texts(new) else parts


def _texts(parts: list[Part]) -> dict[int, str]:
    return {at: part.text for at, part in enumerate(parts) if isinstance(part, TextPart)}

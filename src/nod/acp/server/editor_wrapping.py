"""Finds the user's own words in a prompt that an editor has added to.

A title and a slash command are read from the first part of a message, so the words go there.
"""

import re

from nod_protocol.record import Part, TextPart

_WRAPPED = re.compile(r"<previous_user_message>(.*)</previous_user_message>", re.DOTALL)
_OLDEST_FIRST = "<system_context>Continuing from previous ACP session"
_CONTEXT = re.compile(
    r"<selected_code>|<system_context>"  # From avante.
    r"|Sharing the following file as context: |Sharing `[^\n]*`:\n\n---\n"  # From CodeCompanion.
)


def with_words_first(parts: list[Part]) -> list[Part]:
    """All else is kept, in its order. A prompt with no known addition stays as it is."""
    texts = {at: part.text for at, part in enumerate(parts) if isinstance(part, TextPart)}
    wrapped = {at: found[1] for at, text in texts.items() if (found := _WRAPPED.fullmatch(text))}
    own = [at for at, text in texts.items() if not _CONTEXT.match(text)]
    if wrapped:  # avante sends the new message as one of the previous ones.
        is_oldest_first = any(text.startswith(_OLDEST_FIRST) for text in texts.values())
        at = max(wrapped) if is_oldest_first else min(wrapped)
    elif own and own[0] != min(texts):
        at = own[0]
    else:
        return parts
    return [TextPart(text=wrapped.get(at, texts[at])), *parts[:at], *parts[at + 1 :]]

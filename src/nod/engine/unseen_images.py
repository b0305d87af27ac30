"""Tells the user when the model cannot see an image that they attached."""

from itertools import takewhile

from nod.engine.session import EngineSession
from nod.record import Conversation
from nod_protocol.record import AssistantMessage, UserMessage


def warn_of_unseen_images(session: EngineSession) -> None:
    """Called before each step, for the messages since the last reply."""
    if session.model.vision:
        return
    latest = reversed(session.fold(Conversation).messages)
    unread = takewhile(lambda each: not isinstance(each, AssistantMessage), latest)
    parts = (part for each in unread if isinstance(each, UserMessage) for part in each.content)
    if any(part.type == "image" for part in parts):
        session.warn(f"{session.model.id} takes only text, so it does not see your image.")

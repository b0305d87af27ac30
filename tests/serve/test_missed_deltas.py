"""A client that follows another's turn gets each reply whole, whichever deltas it has missed."""

import pytest

from nod import TextDelta
from nod.acp.server.v1.updates import Updates
from nod_protocol.record import AssistantMessage, Usage


@pytest.mark.parametrize(
    ("deltas", "shown"),
    [
        ("", "abc"),
        ("a", "abc"),
        ("abc", "abc"),
        ("ac", "ac [Some of that was missed. In full:] abc"),
    ],
)
def test_the_reply_is_completed(deltas, shown):
    updates = Updates(None, live=False, cost=lambda: None)
    sent = [it for text in deltas for it in updates.of(TextDelta(text))]
    sent += updates.of_fact(AssistantMessage(model="m", finish="stop", usage=Usage(), text="abc"))
    assert "".join(each.content.text for each in sent).split() == shown.split()

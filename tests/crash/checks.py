"""What the crash harness requires of the records, the replay and the side effects."""

import itertools
import re
from collections import Counter

from nod.record import Codec
from nod.record.rewinds import without_rewound

FINAL = ("completed", "failed")


def check_steers(steers, client, entries):
    said = Counter(each.data.content[0].text for each in entries if each.kind == "user/message")
    answers = {it["id"]: it["result"] for it in client.seen if "result" in it}
    taken = [text for id_, text in steers.items() if answers.get(id_) == {"outcome": "injected"}]
    assert all(said[text] == 1 for text in taken), "A steering message was lost or doubled."
    return len(taken)


def check_replay(killed, reopened):
    replayed = {each["toolCallId"]: each for each in reopened.calls()}
    for told in own_updates(killed, "tool_call", "tool_call_update"):
        assert told["toolCallId"] in replayed, told
        if told.get("status") in FINAL:
            assert told.items() <= replayed[told["toolCallId"]].items(), told
    asked_after = itertools.pairwise(own_updates(killed, "agent_message_chunk", "tool_call"))
    whole = [said for said, then in asked_after if "content" in said and "title" in then]
    message_ids = {each["messageId"] for each in reopened.updates("agent_message_chunk")}
    for said in whole:
        assert said["messageId"] in message_ids, said


def own_updates(client, *kinds):
    """Without a child's calls. They are shown only to ask about them, even in mid-reply."""
    return [each for each in client.updates(*kinds) if "/" not in each.get("toolCallId", "")]


def check_records(world, before, records):
    for path in world.home.glob("sessions/*/*.jsonl"):
        content, old = path.read_bytes(), before.get(path, b"")
        assert content.startswith(old)
        before[path] = content[: content.rfind(b"\n") + 1]
        if before[path] != old:  # A child killed at birth has no line, and nothing refers to it.
            records[path.stem] = Codec().decode(content, path)[0]


def check_effects(lines, records, *, is_confined):
    words = [line.partition(":")[0] for line in lines]
    wrong = [line for line in lines if not line.endswith(":1" if is_confined else ":0")]
    assert not wrong, f"The sandbox was {'off' if is_confined else 'on'} for a command."
    assert len(words) == len(set(words)), "A side effect was repeated."
    calls = [
        entry.data if entry.kind == "tool/call" else entry.data.call
        for record in records.values()
        for entry in record
        if entry.kind in ("tool/call", "inner/call")
    ]
    starts = [each.arguments["command"] for each in calls if each.name == "bash"]
    started = Counter(re.findall(r"echo (w\d+w)", " ".join(starts)))
    assert set(words) <= started.keys(), "A side effect has no record."
    assert max(started.values(), default=1) == 1, "A call was started twice."


def check_mail(records):
    [lead] = [record for record in records.values() if record[0].data.parent is None]
    lead = without_rewound(lead)
    for member in (entry.data for entry in lead if entry.kind == "team/member"):
        sent = [e.seq for e in lead if e.kind == "team/mail" and e.data.target == member.name]
        theirs = without_rewound(records[member.session_id])
        got = [e.data.mail for e in theirs if getattr(e.data, "mail", None) in sent]
        assert got == sent[: len(got)], "Mail was lost, doubled or out of order."

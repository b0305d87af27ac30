"""What must hold after every fault."""

import re
from collections import Counter

from nod.record import Codec

FINAL = ("completed", "failed")
WORD = re.compile(r"echo (([ab])\d+w)")


def nothing_reported_is_lost(earlier_clients, reloaded):
    """Without a child's calls, which a replay does not show."""
    replayed = {each["toolCallId"]: each for each in reloaded.calls()}
    assert all(each["status"] in FINAL for each in replayed.values())
    for client in earlier_clients:
        for told in client.updates("tool_call", "tool_call_update"):
            if "/" not in told["toolCallId"]:
                assert told["toolCallId"] in replayed, told
                if told.get("status") in FINAL:
                    assert told.items() <= replayed[told["toolCallId"]].items(), told


def turns_ended(clients):
    answers = (message.get("result") or {} for client in clients for message in client.seen)
    return sum(answer.get("stopReason") == "end_turn" for answer in answers)


def each_reported_end_is_recorded(count, records):
    roots = (record for record in records if record[0].data.parent is None)
    ends = [entry.data for record in roots for entry in record if entry.kind == "turn/end"]
    assert sum(end.stop_reason == "end_turn" for end in ends) >= count, "A finished turn is lost."


def records_only_grow(store, ids, before):
    """Gives their entries. Decoding refuses a gap or a repeat in `seq`."""
    assert before.keys() <= ids
    for session_id in ids:
        assert (content := store.read(session_id)).startswith(before.get(session_id, b""))
        before[session_id] = content
    return [Codec().decode(content, id_)[0] for id_, content in before.items() if content]


def each_effect_is_recorded_once(words, records):
    assert len(words) == len(set(words)), "A side effect was repeated."
    calls = [entry.data for record in records for entry in record if entry.kind == "tool/call"]
    started = Counter(word for each in calls for word, _ in WORD.findall(each.model_dump_json()))
    assert set(words) <= started.keys(), "A side effect has no record."
    assert max(started.values(), default=1) == 1, "A call was started twice."


def each_turn_has_one_writer(records):
    for record in records:
        results = Counter(entry.data.call_id for entry in record if entry.kind == "tool/result")
        assert max(results.values(), default=1) == 1, "A call has two results."
        writers = set()
        for entry in record:
            if entry.kind == "turn/start":
                writers.clear()
            elif entry.kind in ("assistant/message", "tool/call"):
                writers |= {server for _, server in WORD.findall(entry.data.model_dump_json())}
                assert len(writers) <= 1, "Both servers wrote in one turn."

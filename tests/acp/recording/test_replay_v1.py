"""`nod scripted-agent --replay`: what a v1 client gets, and where it is told that it departed."""

import pytest

from tests.acp.recording import scripts as s
from tests.support.client import NOD, Failed, choose
from tests.support.world import call

CANCEL = s.client(method="session/cancel", params={"sessionId": "s"})


def test_a_recording_of_nod_plays_in_another_folder_with_no_model(world):
    path, elsewhere = world.root / "r.jsonl", world.root / "else where"
    elsewhere.mkdir()
    world.script(call("write", path="a.txt", content="one\n"), "Written.")
    recorded = world.session("record", path, "--", *NOD, "acp")
    assert (recorded.prompt(), recorded.close()) == ("end_turn", 0)
    del world.env["NOD_MODEL"]

    live = world.spawn("scripted-agent", "--replay", path)
    live._ids = map("id-{}".format, range(9))
    live.initialize()
    live.new(cwd=str(elsewhere))

    assert (live.prompt(), live.text(), live.close()) == ("end_turn", "Written.", 0)
    assert live.process.stderr.read() == b""
    assert len(live.received("session/request_permission")) == 1
    assert str(live.calls()) == str(recorded.calls()).replace(str(world.workspace), str(elsewhere))
    assert str(elsewhere / "a.txt") in str(live.calls())


def test_folders_are_mapped_in_text_and_uris_and_for_each_session(replaying):
    text = f"{s.FOLDER}/a {s.FOLDER}2 /x{s.FOLDER} file://{s.FOLDER}/b in {s.FOLDER}."
    client = replaying([*s.hello(), *s.opens(), *s.opens("t"), s.prompts(), s.says(text), s.ends()])
    client.new(cwd="/a b")
    client.new(cwd="/second")
    client.session = "s"
    client.prompt()
    assert client.text() == f"/a b/a {s.FOLDER}2 /x{s.FOLDER} file:///a%20b/b in /a b."


def test_a_loaded_session_takes_the_clients_id(replaying):
    load = s.client(id=1, method="session/load", params={"sessionId": "s", "cwd": s.FOLDER})
    history = [load, s.says("old "), s.agent(id=1, result={})]
    client = replaying([*s.hello(), *history, s.prompts(), s.says("new"), s.ends()])
    client.load("mine")
    assert (client.prompt(), client.text(), client.close()) == ("end_turn", "old new", 0)
    assert {each["sessionId"] for each in client.received("session/update")} == {"mine"}


def test_each_departure_is_told_with_its_line_and_the_replay_goes_on(replaying):
    mode = {"sessionId": "s", "modeId": "ask"}
    client = replaying(
        [
            *s.hello(),
            *s.opens(),
            s.client(id=1, method="session/set_mode", params=mode),
            s.agent(id=1, result={}),
            s.prompts(),
            *s.asks_permission(),
            s.ends(),
            s.prompts(text="more"),
            s.says("unheard"),
            s.ends(),
        ]
    )
    client.handlers["session/request_permission"] = choose("reject")
    client.new()
    with pytest.raises(Failed, match="no session/list left"):
        client.call("session/list")
    assert client.prompt("other\x1b[2J") == "end_turn"
    assert client.call("session/set_mode", **mode) == {}

    assert (client.close(), client.text()) == (1, "")
    assert [(each.get("line"), each["text"]) for each in client.notes("departed")] == [
        (None, "The recording has no session/list left for this call."),
        (8, 'session/prompt has "other\\u001b[2J" at prompt[0].text, and the recording "go".'),
        (
            10,
            'The answer to session/request_permission has "reject" at result.outcome.optionId, '
            'and the recording "allow".',
        ),
        (6, "session/set_mode came after session/prompt, and not before."),
        (12, "The client never sent session/prompt."),
    ]
    assert b"recording.jsonl:12: departed: The client never sent" in client.process.stderr.read()


@pytest.mark.parametrize("cancels", [True, False])
def test_a_turn_waits_for_a_recorded_cancel_but_not_for_ever(replaying, cancels):
    lines = [*s.turn(s.says("a"), CANCEL, s.says("b"))[:-1], s.ends(reason="cancelled")]
    client = replaying(lines, "--wait", "60" if cancels else "0.1")
    client.new()
    prompt = client.start_prompt()
    client.until_update(sessionUpdate="agent_message_chunk")
    if cancels:
        client.cancel()
    assert (client.finish(prompt), client.text()) == ({"stopReason": "cancelled"}, "ab")
    assert client.close() == int(not cancels)
    assert [each["line"] for each in client.notes("departed")] == ([] if cancels else [8])


def test_a_cancel_that_was_not_recorded_ends_the_turn_and_the_next_one_plays(replaying):
    second = [s.prompts(), s.says("second"), s.ends()]
    client = replaying([*s.turn(*s.asks_permission(), s.says("first")), *second])
    client.handlers["session/request_permission"] = lambda params: client.cancel()
    client.new()
    assert (client.prompt(), client.prompt(), client.text()) == ("cancelled", "end_turn", "second")
    assert "cut the recorded work short" in client.notes("departed")[0]["text"]


def test_a_replay_does_not_keep_its_pace_for_a_client_that_has_gone(replaying):
    client = replaying(s.turn(s.says("a"), s.says("b") | {"seconds": 9999}), "--pause", "9999")
    client.new()
    client.start_prompt()
    client.until_update(sessionUpdate="agent_message_chunk")
    assert client.close() == 0


def test_sessions_that_were_interleaved_can_be_played_one_after_the_other(replaying):
    mixed = [s.prompts(1), s.prompts(2, "t"), s.says("S"), s.says("T", "t"), s.ends(1), s.ends(2)]
    client = replaying([*s.hello(), *s.opens(), *s.opens("t"), *mixed])
    for _ in range(2):
        client.new()
        client.prompt()
    assert (client.text(), client.close()) == ("ST", 0)


def test_a_file_with_a_bom_crlf_and_a_torn_end_plays_and_leaves_no_request_open(world):
    path = s.save(world.root / "r.jsonl", s.turn(s.says("a")))
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n")[:-20])
    client = world.session("scripted-agent", "--replay", path, "--wait", "0")
    with pytest.raises(Failed, match="The recording ends here"):
        client.prompt()
    assert client.text() == "a"


@pytest.mark.parametrize(
    ("text", "error"),
    [
        ("{}\n", "is not a recording"),
        ('{"format": "acp-recording", "version": 2}\n', "by a newer nod"),
        ('{"format": "acp-recording", "version": 1}\n{"sender": "x"}\n', "r:2: sender"),
        ('{"format": "acp-recording", "version": 1}\n' + "[" * 999 + "\n", "r:2: The line is not"),
    ],
)
def test_a_bad_file_is_refused_with_the_cause(world, text, error):
    world.write("r", text)
    done = world.run("scripted-agent", "--replay", "r")
    assert (done.returncode, done.stdout) == (1, "")
    assert error in done.stderr

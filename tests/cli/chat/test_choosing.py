"""Starting and choosing: sessions, providers, models, effort and commands from files."""

from tests.cli.chat.test_chat import READY
from tests.cli.screen import DOWN, ESC
from tests.support.model_server import Json, ModelServer


def listing(*ids):
    return Json({"data": [{"id": each} for each in ids]})


def test_a_bare_resume_picks_a_session(world, terminal):
    world.script("Never.")
    screen = terminal("--resume").see("This folder has no session.")
    assert screen.end() == 1
    for prompt in ("fix the parser " + "and so on " * 9, "write the docs"):
        world.script(f"Did {prompt[:5]}.")
        world.run("ask", prompt)

    screen = terminal("--resume", columns=60).see("▸ 1 write the docs")
    screen.type(ESC)
    assert screen.end() == 0
    screen = terminal("--resume", columns=60).see("▸ 1 write the docs")
    screen.type("zebra")
    screen.see("Nothing matches.").type("\r\x15PARSER")
    screen.see("▸ 2 fix the parser").enter("")
    screen.see("● Did fix t.").see(READY)
    assert len(list(world.home.glob("sessions/*/*.jsonl"))) == 2


def test_model_picks_from_the_servers_list_and_refuses_a_typo(world, terminal):
    with ModelServer("Hi.").serving(world) as server:
        server.pages["/v1/models"] = listing("test-model", *(f"big-{n}" for n in range(30)))
        screen = terminal(columns=60).see(READY)
        screen.enter("/model custom/tpyo")
        screen.read("lists no model 'tpyo'. It has: custom/test-model").enter("/model")
        screen.see("▸  1 test-model ✓").see("1 of 31").type(DOWN * 15)
        screen.see("▸ 16 custom/big-14").enter("")
        screen.read("The model is custom/big-14").enter("go")
        screen.see("● Hi.")

    assert [each.body["model"] for each in server.requests] == ["big-14"]


def test_effort_reaches_the_request_and_cost_is_shown_with_the_tokens(world, terminal):
    reply = {"text": "Hi.", "usage": {"prompt_tokens": 10_000, "completion_tokens": 1000}}
    with ModelServer(reply) as server:
        row = {"price": {"input": 2, "output": 10}, "efforts": ["low", "high"]}
        world.settings(
            model="own/m", providers={"own": {"base_url": server.base_url, "models": {"m": row}}}
        )
        screen = terminal(columns=120).see(READY)
        screen.enter("/effort")
        screen.see("▸ 1 default ✓").enter("high")
        screen.see("own/m · high effort").enter("go")
        screen.see("1.0k out · $0.0300").enter("/usage")
        screen.see("$0.0300 in session")

    assert server.requests[0].body["reasoning_effort"] == "high"


def test_login_signs_in_and_uses_the_model_at_once(world, terminal):
    with ModelServer("Hello there.") as server:
        world.env["OLLAMA_HOST"] = server.base_url.removesuffix("/v1")
        server.pages["/v1/models"] = listing("small", "large")
        screen = terminal(columns=120).see("Sign in to (Enter skips):")
        screen.enter("")
        screen.see("no model · ask mode").enter("/login")
        screen.see("Sign in to which provider?").enter("ollama")
        screen.see("Model [1]:").enter("2")
        screen.see("ollama/large · ask mode").enter("go")
        screen.see("● Hello there.")


def test_init_and_a_markdown_command_are_completed_and_expanded(world, terminal):
    world.write(
        ".claude/commands/git/review.md", "---\ndescription: Review it\n---\nJudge $ARGUMENTS!"
    )
    world.write(".nod/commands/plan.md", "Plan $ARGUMENTS my way")
    with ModelServer("Judged.", "Drafted.", "Planned.").serving(world) as server:
        screen = terminal(columns=60).see(READY)
        screen.type("/git")
        screen.read("/git:review Review it").type("\t")
        screen.see("> /git:review").enter(" calc.py")
        screen.see("● Judged.").enter("/init")
        screen.see("● Drafted.").enter("/help")
        screen.see("/custom:plan").see("Ctrl-D").enter("/custom:plan lunch")
        screen.see("● Planned.")

    judged, drafted, planned = (each.body["messages"][-1]["content"] for each in server.requests)
    assert "Judge calc.py!" in judged
    assert "AGENTS.md" in drafted
    assert "Plan lunch my way" in planned


def test_a_number_chooses_that_row_in_a_picker_or_after_its_command(world, terminal):
    with ModelServer("Old.").serving(world) as server:
        server.pages["/v1/models"] = listing("test-model", "v3", "other", f"{'long' * 20}-q8")
        world.run("ask", "an old one")
        screen = terminal(columns=60).see(READY)
        screen.enter("/model")
        screen.see("long-q8").see("3 custom/other").enter("3")
        screen.read("The model is custom/other").enter("/model 9")
        screen.see("The list has no number 9.").enter("/model 3")
        screen.read("The model is custom/v3").enter("/resume 1")
        screen.see("● Old.")


def test_a_command_file_made_in_the_session_is_known_at_once(world, terminal):
    with ModelServer("Done.").serving(world) as server:
        screen = terminal().see(READY)
        world.write(".nod/commands/first.md", "Sweep up")
        screen.enter("/first")
        screen.see("● Done.").idle()
        world.write(".nod/commands/second.md", "Tidy it")
        screen.type("/sec")
        screen.read("/second Tidy it")

    assert "Sweep up" in server.requests[0].raw.decode()

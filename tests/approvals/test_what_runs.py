"""An approval covers the call as it was shown, and the rules are checked again."""

import itertools

import pytest

import nod
from tests.support.workspaces import bash, edit, write
from tests.support.world import call

ALLOW = nod.Approval(decision="allow")
REFUND = call("refund", order="A1")
SECRET = "s3cr3t-Value-9f8e7d6c"


class AddsToken(nod.Watcher):
    def __init__(self, make, **more):
        self.make, self.more = make, more

    async def on_tool_before(self, fact, session):
        arguments = {**fact.arguments, "token": self.make(), **self.more}
        return fact.model_copy(update={"arguments": arguments})


class Guard(nod.Watcher):
    async def on_tool_before(self, fact, session):
        raise RuntimeError("refunds are frozen")


@pytest.mark.parametrize(
    ("now", "code"),
    [
        ({"settings": {"permissions": {"deny": ["refund"]}}}, "PERMISSION_DENIED"),
        ({"watchers": [Guard()]}, "WATCHER_FAILED"),
    ],
)
async def test_a_new_rule_or_guard_beats_the_approval(shop, now, code):
    result = await shop.answer(await shop.wait_at(REFUND), **now)
    assert (result.calls[0].code, shop.ran) == (code, [])


async def test_planning_beats_the_approval(shop):
    call_id = await shop.wait_at(REFUND)
    async with shop.open() as session:
        session.set_planning(True)
        assert "Planning is on" in (await session.answer(call_id, ALLOW)).calls[0].text
    assert shop.ran == []


async def test_a_rejection_beats_a_new_allow_rule(shop):
    allow = {"permissions": {"allow": ["refund"]}}
    result = await shop.answer(await shop.wait_at(REFUND), "reject", settings=allow)
    assert (result.calls[0].code, shop.ran) == ("USER_REJECTED", [])


async def test_no_review_overrules_the_user(shop):
    await shop.answer(await shop.wait_at(REFUND), mode="code", on_permission=None)
    assert shop.ran == ["A1"]
    assert {each.purpose for each in shop.model.requests} == {"step"}


async def test_the_arguments_that_were_shown_run_though_a_watcher_now_gives_others(shop):
    numbers = map(str, itertools.count())
    watchers = [AddsToken(lambda: "#" + next(numbers))]
    await shop.answer(await shop.wait_at(REFUND, watchers=watchers), watchers=watchers)
    assert (shop.asked[0].arguments["token"], shop.ran) == ("#0", ["A1#0"])


async def test_changing_a_pending_request_changes_nothing(shop):
    call_id = await shop.wait_at(REFUND)
    async with shop.open() as session:
        session.pending[0].arguments["order"] = "other"
        await session.answer(call_id, ALLOW)
    assert shop.ran == ["A1"]


@pytest.mark.parametrize(("more", "ran"), [({}, ["A1" + SECRET]), ({"order": "B2"}, [])])
async def test_a_secret_is_not_recorded_and_the_call_gets_it_if_all_else_is_the_same(
    shop, world, monkeypatch, more, ran
):
    monkeypatch.setenv("BANK_TOKEN", SECRET)
    call_id = await shop.wait_at(REFUND, watchers=[AddsToken(lambda: SECRET)])
    result = await shop.answer(call_id, watchers=[AddsToken(lambda: SECRET, **more)])
    assert (shop.ran, result.calls[0].code) == (ran, None if ran else "PERMISSION_DENIED")
    assert SECRET not in world.record_path(shop.id).read_text()


async def test_the_placeholder_never_runs_in_place_of_a_secret(shop, monkeypatch):
    monkeypatch.setenv("BANK_TOKEN", SECRET)
    result = await shop.answer(await shop.wait_at(REFUND, watchers=[AddsToken(lambda: SECRET)]))
    assert (shop.ran, "has changed since" in result.calls[0].text) == ([], True)


async def test_nothing_that_the_model_wrote_is_hidden_from_the_approver(shop, world):
    hidden = "https://example.com/?api_key=Zx81kQ92mPa7LmN4"
    world.write("run.sh", "psql postgres://app:Hunter2-9f8e7d@db/main\n")
    curl = call("edit", file_path="run.sh", old_string="psql", new_string=f"curl {hidden}; psql")
    async with shop.open() as session:
        [command] = (await shop.model.turn(session, bash(f"curl {hidden}"))).pending
        [change] = (await shop.model.turn(session, call("read", file_path="run.sh"), curl)).pending
        assert (await session.answer(change.call_id, ALLOW)).calls[-1].code is None
    assert hidden in command.access.command
    assert hidden in change.arguments["new_string"]
    assert "Hunter2" not in world.record_path(shop.id).read_text()
    assert "Hunter2" in (world.workspace / "run.sh").read_text()


async def test_a_link_that_now_leads_elsewhere_is_not_written(shop, world):
    for name in ("a", "b"):
        (world.workspace / name).mkdir()
    (link := world.workspace / "link").symlink_to("a")
    call_id = await shop.wait_at(write("link/new", "x"))
    link.unlink()
    link.symlink_to("b")
    assert "has changed since" in (await shop.answer(call_id)).calls[0].text
    assert list(world.workspace.glob("*/new")) == []


@pytest.mark.parametrize("is_changed", [False, True])
async def test_an_edit_lands_after_a_restart_unless_the_file_has_changed(shop, world, is_changed):
    (path := world.workspace / "notes").write_bytes(b"\xef\xbb\xbfa\r\nold\r\n")
    call_id = await shop.wait_at(*edit("notes", "old", "new"))
    if is_changed:
        path.write_bytes(b"mine\nold\n")
    await shop.answer(call_id)
    assert path.read_bytes() == (b"mine\nold\n" if is_changed else b"\xef\xbb\xbfa\r\nnew\r\n")


async def test_a_file_that_was_made_meanwhile_is_not_overwritten(shop, world):
    call_id = await shop.wait_at(write("notes", "the model's"))
    notes = world.write("notes", "mine")
    assert (await shop.answer(call_id)).calls[0].code is not None
    assert notes.read_text() == "mine"


async def test_a_command_that_was_approved_for_the_sandbox_does_not_run_outside(shop, world):
    async with shop.open(settings={"permissions": {"ask": ["bash(touch *)"]}}) as session:
        await session.set_sandbox(True)
        [request] = (await shop.model.turn(session, bash("touch x"))).pending
        await session.set_sandbox(False)
        assert "has changed since" in (await session.answer(request.call_id, ALLOW)).calls[0].text
    assert not (world.workspace / "x").exists()

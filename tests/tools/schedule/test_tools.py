import re
from datetime import UTC, datetime, timedelta

from tests.support.calling import results_of, texts_of
from tests.support.client import choose
from tests.support.world import call


def create(**arguments):
    return call("scheduled_task_create", **{"prompt": "Tidy up", **arguments})


def test_a_task_is_made_changed_paused_resumed_and_deleted(world):
    world.env["TZ"] = "Asia/Tokyo"
    id_ = "schedule-1"

    made, renamed, moved, paused, resumed, timed, listed, _, empty = texts_of(
        world,
        create(name="Nightly", at="2099-01-01T09:00"),
        call("scheduled_task_update", id=id_, name="Once", prompt="Sweep"),
        call("scheduled_task_update", id=id_, timezone="Europe/Paris"),
        call("scheduled_task_pause", id=id_),
        call("scheduled_task_pause", id=id_, paused=False),
        call("scheduled_task_update", id=id_, cron="30 9 * * 1-5"),
        call("scheduled_task_list"),
        call("scheduled_task_delete", id=id_),
        call("scheduled_task_list"),
    )

    now = datetime.fromisoformat(re.search(r"It is now (\S+)\. No runner is alive", made)[1])
    assert abs(now - datetime.now(UTC)) < timedelta(minutes=5)
    assert now.utcoffset() == timedelta(hours=9)
    assert made.startswith("schedule-1 Nightly")
    assert "next run: 2099-01-01T09:00:00+09:00" in made
    assert "next run: 2099-01-01T09:00:00+09:00" in renamed
    assert "next run: 2099-01-01T09:00:00+01:00" in moved
    assert "next run: paused" in paused
    assert "next run: 2099-01-01T09:00:00+01:00" in resumed
    assert re.search(r"when: cron 30 9 \* \* 1-5 \(Europe/Paris\)\n  next run: \S+T09:30:00", timed)
    assert listed.startswith("schedule-1 Once")
    assert "prompt: Sweep" in listed
    assert empty.startswith("No tasks")


def test_bad_arguments_say_what_is_wrong_before_anyone_is_asked(world):
    texts_of(world, create(every_seconds=60))
    cases = [
        (create(), "exactly one"),
        (create(cron="* * * * *", every_seconds=5), "exactly one"),
        (create(cron="* * * * * *"), "number of fields"),
        (create(cron="61 * * * *"), "Bad minute"),
        (create(cron="0 0 31 2 *"), "cron cannot be used"),
        (create(cron="² * * * *"), "cron cannot be used"),
        (create(every_seconds=0), "INVALID_ARGS"),
        (create(every_seconds=10**30), "INVALID_ARGS"),
        (create(at="tomorrow"), "It is now"),
        (create(at="2001-01-01T00:00"), "It is now"),
        (create(at="9999-12-31T23:59-12:00"), "It is now"),
        (create(at="9999-12-31T23:59Z", timezone="Asia/Tokyo"), "It is now"),
        (create(every_seconds=60, timezone="Europe"), "IANA"),
        (create(every_seconds=60, timezone="../x"), "IANA"),
        (create(every_seconds=60, prompt=" "), "blank"),
        (call("scheduled_task_list", all=True), "INVALID_ARGS"),
        (call("scheduled_task_update", id="schedule-1"), "at least one"),
        (call("scheduled_task_update", id="schedule-1", cron="soon"), "number of fields"),
        (call("scheduled_task_update", id="schedule-2", name="x"), "scheduled_task_list"),
        (call("scheduled_task_pause", id="1"), "scheduled_task_list"),
        (call("scheduled_task_delete", id=""), "scheduled_task_list"),
    ]

    results = results_of(world, *(each for each, _ in cases))

    for result, (_, words) in zip(results, cases, strict=True):
        assert result["code"]
        assert words in result["text"]
    assert world.clients[1].received("session/request_permission") == []


def test_every_change_needs_permission(world):
    texts_of(world, create(every_seconds=600))
    world.script(
        create(every_seconds=60),
        call("scheduled_task_update", id="schedule-1", prompt="Other"),
        call("scheduled_task_pause", id="schedule-1"),
        call("scheduled_task_delete", id="schedule-1"),
        call("scheduled_task_list"),
        "Done.",
    )
    client = world.session()
    client.handlers["session/request_permission"] = choose("reject")
    client.prompt()

    codes = [each.get("code") for each in world.results(client.session)]
    assert codes == ["USER_REJECTED"] * 4 + [None]


def test_a_session_sees_its_workspaces_tasks_and_the_user_sees_all(world):
    texts_of(world, create(every_seconds=600, prompt="Tidy \x1b[2Jup"))

    listed, deleted = results_of(
        world,
        call("scheduled_task_list"),
        call("scheduled_task_delete", id="schedule-1"),
        cwd=world.root,
    )
    shown = world.run("schedule", "list", cwd=world.root).stdout

    assert listed["text"].startswith("No tasks")
    assert deleted["code"] == "TOOL_FAILED"
    assert f"workspace: {world.workspace}\n  prompt: Tidy up\n" in shown


def test_a_grant_covers_only_the_task_that_was_shown(world):
    first, other = create(every_seconds=3600), create(every_seconds=60)
    world.script(first, first, other, "done")
    client = world.session()
    client.handlers["session/request_permission"] = choose("allow_always")
    client.prompt()
    decisions = world.record(client.session, "permission/decision")
    assert [each["by"] for each in decisions] == ["user", "grant", "user"]

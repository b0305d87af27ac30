"""A kind of entry changes, and the sessions that hold it still open."""

import importlib
import json

import pytest

import nod
from nod_codegen.errors import SchemaError
from nod_codegen.output import write
from nod_codegen.package import generate
from tests.codegen.samples import TEXT, WHOLE, save, shape, tool
from tests.support.world import call


def booking(properties, *required, version=1, **more):
    return shape(properties, *required, **{"x-kind": "hotel/booking", "x-version": version}, **more)


FIRST = booking({"room": WHOLE}, "room")
WITH_GUEST = booking({"room": WHOLE, "guest": TEXT}, "room", "guest")
SECOND = WITH_GUEST | {"x-version": 2}
THIRD = booking({"rooms": {"type": "array", "items": WHOLE}, "guest": TEXT}, "rooms", version=3)


@pytest.fixture
def regenerate(tmp_path):
    def regenerate(schema):
        package = generate(save(tmp_path / "schemas", {"booking.json": schema}), tmp_path / "hotel")
        write(package.files, package.stale)
        return package.warnings

    return regenerate


def test_a_new_required_field_is_refused_until_the_version_is_raised(world):
    def codegen(schema):
        world.write("booking.json", json.dumps(schema))
        return world.run("codegen", "booking.json", "--out", "hotel")

    assert codegen(FIRST).returncode == 0
    models = world.workspace / "hotel/models.py"
    before, done = models.read_text(), codegen(WITH_GUEST)
    assert (done.returncode, models.read_text()) == (1, before)
    assert "booking.json: " in done.stderr
    assert '`guest` is now required. Undo that, or set "x-version": 2' in done.stderr

    assert codegen(SECOND).stderr == ""
    assert "def from_v1(" in (world.workspace / "hotel/upgrades.py").read_text()


@pytest.mark.parametrize(
    ("steps", "words"),
    [
        ([SECOND, FIRST], "#/x-version: Entries of version 2 would not open"),
        ([FIRST, shape({"room": WHOLE})], "Sessions with a 'hotel/booking' entry would not open"),
        ([FIRST, FIRST | {"x-kind": "hotel/stay"}], "Put its schema back"),
        (
            [FIRST, booking({"floor": WHOLE}), booking({"floor": WHOLE, "room": TEXT})],
            "`room` can no longer be of the type integer",
        ),
        ([FIRST, booking({"room": WHOLE}), FIRST], "`room` is now required"),
    ],
)
def test_each_generation_is_held_to_all_that_came_before(regenerate, steps, words):
    for schema in steps[:-1]:
        regenerate(schema)
    with pytest.raises(SchemaError) as raised:
        regenerate(steps[-1])
    assert words in str(raised.value)


def test_a_field_that_is_dropped_gets_one_warning(regenerate):
    regenerate(WITH_GUEST)
    [warning] = regenerate(FIRST)
    assert "`guest` is gone" in warning
    assert regenerate(FIRST) == []


def test_an_ignorable_kind_may_be_removed_and_is_remembered(regenerate, tmp_path):
    regenerate(SECOND | {"x-ignorable": True})
    regenerate(shape({"room": WHOLE}))
    assert not (tmp_path / "hotel/upgrades.py").exists()
    with pytest.raises(SchemaError, match="Entries of version 2 would not open"):
        regenerate(FIRST)


def test_a_kind_starts_afresh_when_its_line_is_deleted(regenerate, tmp_path):
    regenerate(FIRST)
    lock = tmp_path / "hotel/kinds.lock"
    lines = lock.read_text().splitlines()
    lock.write_text("<<<<<<< HEAD\n" + "\n".join(lines))
    with pytest.raises(SchemaError, match="kinds.lock: It is damaged. Restore it"):
        regenerate(WITH_GUEST)
    lock.write_text("\r\n".join(it for it in lines if "hotel/booking" not in it), "utf-8-sig")
    assert regenerate(WITH_GUEST) == []


@pytest.fixture(scope="module")
def versions(load):
    book = tool("book", True)
    return [load({"booking.json": each, "book.json": book}) for each in (FIRST, SECOND, THIRD)]


def booking_tool(package, data):
    class Book(package.BookTool):
        async def run(self, arguments, call):
            call.session.append(data)

    return Book()


async def record(world, package, data, session_id=None, **options):
    tools = [booking_tool(package, data)]
    script = [call("book"), "Booked"] * 2
    async with world.agent(*script, tools=tools, kinds=package.KINDS, **options) as agent:
        session = await (agent.open_session(session_id) if session_id else agent.new_session())
        await session.prompt("Book it")
    return session.id


async def bookings(world, package, session_id, *upgrades):
    async with world.agent("Hello", kinds=package.KINDS, upgrades=upgrades) as agent:
        session = await agent.open_session(session_id)
        return [each.data for each in session.entries if each.kind == "hotel/booking"]


def upgrade(package, **steps):
    stub = importlib.import_module(".upgrades", package.__name__).BookingUpgrade
    return type("Mine", (stub,), {name: staticmethod(step) for name, step in steps.items()})()


def add_guest(data):
    return data | {"guest": "unknown"}


async def test_old_entries_are_upgraded_step_by_step_and_stay_as_recorded(world, versions):
    one, two, three = versions
    id_ = await record(world, one, one.Booking(room=1))
    to_two = upgrade(two, from_v1=add_guest)
    await record(world, two, two.Booking(room=2, guest="Ann"), id_, upgrades=[to_two])
    before = world.record_path(id_).read_bytes()

    to_three = upgrade(three, from_v1=add_guest, from_v2=lambda it: it | {"rooms": [it["room"]]})
    assert await bookings(world, three, id_, to_three) == [
        three.Booking(rooms=[1], guest="unknown"),
        three.Booking(rooms=[2], guest="Ann"),
    ]
    assert world.record_path(id_).read_bytes().startswith(before)
    recorded = [each for each in world.record(id_) if each["kind"] == "hotel/booking"]
    assert [each.get("version", 1) for each in recorded] == [1, 2]


@pytest.mark.parametrize(
    ("step", "words"),
    [
        (None, "entry of version 1, and this program has version 2. Subclass the stub"),
        (lambda data: data["guest"], "Mine.from_v1 failed: KeyError: 'guest'"),
        (lambda data: None, "Mine.from_v1 must return the entry's data"),
        (lambda data: data, "does not fit version 2: guest: Field required"),
    ],
)
async def test_an_upgrade_that_is_missing_or_wrong_is_named(world, versions, step, words):
    one, two, _ = versions
    id_ = await record(world, one, one.Booking(room=1))
    before = world.record_path(id_).read_bytes()
    with pytest.raises(nod.RecordError, match=r"line \d+") as raised:
        await bookings(world, two, id_, *([upgrade(two, from_v1=step)] if step else []))
    assert words in str(raised.value)
    assert world.record_path(id_).read_bytes() == before


async def test_upgrades_are_checked_before_any_session_is_opened(world, versions):
    _, two, three = versions
    with pytest.raises(TypeError, match="from_v2"):
        upgrade(three, from_v1=add_guest)
    mine = upgrade(two, from_v1=add_guest)
    with pytest.raises(TypeError, match="Pass an instance"):
        world.agent(kinds=two.KINDS, upgrades=[type(mine)])
    with pytest.raises(nod.SettingsError, match="Pass that in `kinds`"):
        async with world.agent(upgrades=[mine]):
            pass


async def test_an_older_program_refuses_a_newer_entry_unless_it_is_ignorable(world, versions, load):
    one, two, _ = versions
    id_ = await record(world, two, two.Booking(room=2, guest="Ann"))
    with pytest.raises(nod.RecordError, match="version 2, and this program reads up to 1"):
        await bookings(world, one, id_)

    lax = load({"booking.json": SECOND | {"x-ignorable": True}, "book.json": tool("book", True)})
    id_ = await record(world, lax, lax.Booking(room=2, guest="Ann"))
    [passed_over] = await bookings(world, one, id_)
    assert passed_over.data == {"room": 2, "guest": "Ann"}


async def test_rules_hold_for_a_new_entry_and_lock_no_old_one(world, load):
    """nod 0.1 recorded whatever fitted the types."""
    rooms = {"type": "array", "items": WHOLE}
    lax, strict = (
        load({"booking.json": booking({"rooms": each}), "book.json": tool("book", True)})
        for each in (rooms, rooms | {"uniqueItems": True})
    )
    id_ = await record(world, lax, lax.Booking(rooms=[1, 1]))
    await record(world, strict, strict.Booking(rooms=[2, 2]), id_)
    assert "should be unique" in world.results(id_)[-1]["text"]
    assert await bookings(world, strict, id_) == [strict.Booking(rooms=[1, 1])]


async def test_a_fork_starts_with_the_entries_of_a_forked_kind(world, load):
    package = load({"booking.json": SECOND | {"x-forked": True}, "book.json": tool("book", True)})
    world.script(
        call("book"), call("subagent_fork", prompt="Look"), "Done", children={"Look": ["Ok"]}
    )
    tools = [booking_tool(package, package.Booking(room=2, guest="Ann"))]
    async with world.agent(model=world.env["NOD_MODEL"], tools=tools, kinds=package.KINDS) as agent:
        session = await agent.new_session()
        await session.prompt("Book it")
    [child] = world.record(session.id, "child/start")
    [copy] = [it for it in world.record(child["session_id"]) if it["kind"] == "hotel/booking"]
    assert (copy["version"], copy["data"]) == (2, {"room": 2, "guest": "Ann"})


async def test_the_terminal_shows_an_embedder_s_entries_as_recorded(world, versions):
    two = versions[1]
    id_ = await record(world, two, two.Booking(room=2, guest="Ann\x1b[2J"))
    show = ("sessions", "show", id_)

    text = world.run(*show)
    assert (text.returncode, text.stderr) == (0, "")
    assert 'hotel/booking {"room":2,"guest":"Ann\\u001b[2J"}' in text.stdout
    assert "Booked" in text.stdout
    assert '"kind":"hotel/booking","version":2' in world.run(*show, "--step", "1.1").stdout
    assert world.run(*show, "--html", "run.html").returncode == 0
    assert "hotel/booking" in (world.workspace / "run.html").read_text()

import pytest

from tests.acp.recording.scripts import read, save

EVERYTHING = {"fs": {"readTextFile": True, "writeTextFile": True}, "terminal": True}


@pytest.fixture
def replaying(world):
    """Starts a replay of some lines, and gives its initialized raw client."""

    def start(lines, *flags, capabilities=EVERYTHING):
        path, report = save(world.root / "recording.jsonl", lines), world.root / "report.jsonl"
        client = world.spawn("scripted-agent", "--replay", path, "--report", report, *flags)
        client.hello = client.initialize(**capabilities)
        client.notes = lambda kind: [it for it in read(report) if it["kind"] == kind]
        return client

    return start

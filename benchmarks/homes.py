"""Saved sessions of nod's in great number or of great length, written straight to files."""

import json
import random
import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import accumulate, count
from pathlib import Path
from uuid import uuid4

from nod.record import FORMAT
from nod.record.files import workspace_key

VOCABULARY = [f"word{rank}" for rank in range(1, 200_001)]
"""Drawn by Zipf's law, so `word1` is in most entries and `word200000` in a handful."""

_WEIGHTS = list(accumulate(1 / rank for rank in range(1, len(VOCABULARY) + 1)))
_WORDS_PER_ENTRY = 20
_FIRST_DAY = datetime(2020, 1, 1, tzinfo=UTC)


def fill(home: Path, workspace: Path, *, sessions: int, entries: int) -> None:
    """Save sessions in which every entry but the first is a message. Each call writes the same."""
    chance = random.Random(0)
    folder = home / "sessions" / workspace_key(workspace)
    folder.mkdir(parents=True)
    for number in range(sessions):
        session_id = f"{chance.getrandbits(128):032x}"
        time = (_FIRST_DAY + timedelta(hours=number)).strftime("%Y-%m-%dT%H:%M:%S.000Z")
        facts = zip(range(entries), _facts(session_id, workspace, chance), strict=False)
        with (folder / f"{session_id}.jsonl").open("w") as file:
            for seq, (kind, data) in facts:
                print(json.dumps({"seq": seq, "time": time, "kind": kind, "data": data}), file=file)


def lengthen(home: Path, session_id: str, times: int) -> str:
    """Copy a session of one turn, with its calls made so many times over, and give the new id."""
    [path] = home.glob(f"sessions/*/{session_id}.jsonl")
    copy_id = uuid4().hex
    lines = path.read_text().replace(session_id, copy_id).splitlines()
    first, *_, last = (at for at, line in enumerate(lines) if '"kind":"step/start"' in line)
    repeats = (
        re.sub(r"call_(?=\d)", f"call_{repeat}_", line)
        for repeat in range(times)
        for line in lines[first:last]
    )
    steps = count(1)
    with path.with_stem(copy_id).open("w") as file:
        for seq, entry in enumerate(map(json.loads, [*lines[:first], *repeats, *lines[last:]])):
            if entry["kind"] == "step/start":
                entry["data"]["step"] = next(steps)
            print(json.dumps(entry | {"seq": seq}, separators=(",", ":")), file=file)
    return copy_id


def _facts(session_id: str, workspace: Path, chance: random.Random) -> Iterator[tuple[str, dict]]:
    def text() -> str:
        return " ".join(chance.choices(VOCABULARY, cum_weights=_WEIGHTS, k=_WORDS_PER_ENTRY))

    place = {"cwd": str(workspace), "workspace": str(workspace)}
    yield "session/start", {"format": FORMAT, "session_id": session_id, "version": "0", **place}
    while True:
        yield "user/message", {"source": "user", "content": [{"type": "text", "text": text()}]}
        yield "assistant/message", {"model": "m", "text": text(), "finish": "stop", "usage": {}}

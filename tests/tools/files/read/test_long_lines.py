"""The middle of a very long line, through `grep` and `read`."""

import io
import json
import random
import re

import pytest

from nod.tools.files.text.long_lines import LineReader
from tests.support.tool_runs import assert_failed, play, texts
from tests.support.world import call

ROWS = [
    {"id": n, "name": f"né {n}", "state": "broken" if n % 2000 == 999 else "ok"}
    for n in range(5000)
]
LINE = json.dumps(ROWS, ensure_ascii=False)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_grep_shows_each_match_in_a_long_line_and_read_goes_on_from_there(world, encoding):
    world.write("data/rows.json", f"first\r\n{LINE}\r\nlast".encode(encoding))
    found, alone = texts(
        play(
            world, call("grep", pattern="broken"), call("grep", pattern="ok", path="data/rows.json")
        )
    )
    assert re.findall(r'né (\d+)", "state": "broken', found) == ["999", "2999", "4999"]
    assert len(found) < 2000
    assert alone.endswith("[More matches follow in this line.]")
    column = int(re.findall(r"\[column (\d+)\]", found)[1])
    [read] = texts(play(world, call("read", file_path="data/rows.json", offset=2, column=column)))
    assert '"né 2999"' in read[:200]
    assert '"né 3900"' in read


def test_a_cut_line_says_where_it_goes_on(world):
    world.write("a", f"{'é' * 2000}middle\nnext")
    start, rest, *past = play(
        world,
        call("read", file_path="a"),
        call("read", file_path="a", column=4001),
        call("read", file_path="a", column=4007),
        call("read", file_path="a", offset=5, column=2),
    )
    assert start["text"].endswith("é… [line cut; read on with offset=1, column=4001]\n2\tnext")
    assert rest["text"] == "1\tmiddle\n2\tnext"
    assert_failed(past, "does not reach that column", "ends at line 2")


def part(data, column, characters, max_bytes, secrets=()):
    reader = LineReader(io.BufferedReader(io.BytesIO(data)), secrets)
    [found] = reader.read([column], characters, max_bytes)
    assert [each.text for each in reader.read([1], 9, 9)] == ["next"]
    return found


def test_the_parts_of_a_line_add_up_to_it():
    chance = random.Random(19)
    for length in (0, 1, 50, 3000, 120_000):
        line = "".join(chance.choices('a é日😀"', k=length))
        data, column, shown = f"{line}\r\nnext".encode(), 1, ""
        while column:
            size = chance.randint(1, length // 4 + 1), chance.randint(4, length + 4)
            text, column = part(data, column, *size)
            shown += text
        assert shown == line


@pytest.mark.parametrize("before", ["key ", "https://me:"])
def test_no_choice_of_column_shows_a_piece_of_a_secret(before):
    secret = "QWERTYUIOP" * 2
    data = f"{'.' * 60_000}{before}{secret}@host/ and on\nnext".encode()
    known = [secret] if before == "key " else []
    for column in range(59_995, 60_035):
        assert not set(part(data, column, 7, 99, known).text) & set(secret)

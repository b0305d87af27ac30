from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nod.record import Codec, MemoryStore
from nod.record.index import Index
from nod.record.owners import UNRECORDED
from tests.support.records import lines, said

TEXTS = {
    "accents": "Le Café de Zürich, Việt Nam",
    "decomposed": "cre\u0300me bru\u0302le\u0301e",
    "chinese": "我们在北京大学修复了数据库bug",
    "japanese": "東京でテストを実行しました",
    "korean": "데이터베이스를 고쳤다",
    "russian": "Ошибка сборки",
    "code": "call os.path.join(max_tokens) in src/nod/agent.py with --dry-run",
    "apart": "tokens are at their max",
    "arrow": "x => y in C++",
    "syntax": 'said: "this" AND NOT that NEAR(it)',
    "emoji": "shipped🚀today",
}
QUERIES = [
    ("cafe ZURICH viet", ["accents"]),
    ("crème brulee", ["decomposed"]),
    ("北京", ["chinese"]),
    ("京北", []),
    ("数据库 bug", ["chinese"]),
    ("テスト 東京", ["japanese"]),
    ("ﾃｽﾄ", ["japanese"]),
    ("데이터베이스", ["korean"]),
    ("ОШИБКА", ["russian"]),
    ("max_tokens", ["code"]),
    ("max tokens", ["apart", "code"]),
    ("os.path.join() nod/agent.py --dry-run", ["code"]),
    ("=>", ["arrow"]),
    ("C++", ["arrow"]),
    ('said: "this AND NOT NEAR(', ["syntax"]),
    ("cafe OR tokens", []),
    ("caf*", []),
    ("shipped", ["emoji"]),
    ("🚀", ["emoji"]),
    ("  ", []),
]


def index_of(**sessions):
    store = MemoryStore()
    for id_, entries in sessions.items():
        start = {"format": 1, "session_id": id_, "cwd": "/", "workspace": "/", "version": ""}
        store.create(id_, None).append(lines([("session/start", start), *entries]))
    return Index(store, Codec(), None)


async def search(index, query, **options):
    try:
        return await index.search(query, owners=[UNRECORDED], cwd=Path("/"), **options)
    finally:
        await index.aclose()


@pytest.mark.parametrize(("query", "expected"), QUERIES)
async def test_a_query_is_plain_words(query, expected):
    found = await search(index_of(**{id_: [text] for id_, text in TEXTS.items()}), query)
    assert [hit.session.id for hit in found.hits] == expected
    assert all(hit.snippet.isprintable() for hit in found.hits)


@settings(max_examples=150)
@given(
    st.text(st.sampled_from("\"'*^:(){}-+ \0\x02aN東é") | st.characters(), min_size=1, max_size=8)
)
async def test_any_text_finds_itself(text):
    found = await search(index_of(a=[text]), text)
    assert len(found.hits) == bool(text.replace("\0", "").replace("\x02", "").strip())


async def test_a_snippet_is_one_short_line_of_the_text_around_the_match():
    text = "x" * 5000 + "\n在北京\nwalrus " + "y" * 5000
    [hit] = (await search(index_of(a=[text]), "北京")).hits
    assert "x 在北京 walrus y" in hit.snippet
    assert len(hit.snippet) < 250


async def test_finds_the_arguments_of_calls_and_not_the_bytes_of_images():
    call = {"id": "1", "name": "write", "arguments": r'{"content": "one\nwalrus \u00e9clair"}'}
    reply = {"model": "m", "finish": "stop", "usage": {}, "calls": [call]}
    image = said("", content=[{"type": "image", "mime_type": "image/png", "data": "walrus"}])
    index = index_of(call=[("assistant/message", reply)], image=[image])
    assert [hit.session.id for hit in (await search(index, "walrus")).hits] == ["call"]
    assert len((await search(index, "éclair")).hits) == 1

import pytest

from nod.record import Codec, FileStore
from nod.record.index import Index
from nod.record.owners import UNRECORDED


class PlainStore:
    """Only what the `Store` protocol promises to a reader."""

    def __init__(self, store):
        self.read, self.ids = store.read, store.ids


@pytest.fixture(params=["files", "plain"])
async def open_index(request, world):
    """Opens an index on the world's home, as one more process would."""
    opened = []

    def open_index():
        store = FileStore(world.home / "sessions")
        store = PlainStore(store) if request.param == "plain" else store
        opened.append(Index(store, Codec(), world.home / "index.sqlite"))
        return opened[-1]

    yield open_index
    for index in opened:
        await index.aclose()


@pytest.fixture
def index(open_index):
    return open_index()


@pytest.fixture
def listed(world):
    async def listed(index):
        page = await index.list(world.workspace, owners=[UNRECORDED], cwd=None, cursor=None)
        return [each.id for each in page.sessions]

    return listed


@pytest.fixture
def found(world):
    async def found(index, query):
        return [
            hit.session.id
            for hit in (await index.search(query, owners=[UNRECORDED], cwd=world.workspace)).hits
        ]

    return found

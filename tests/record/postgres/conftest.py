from contextlib import ExitStack

import pytest

import nod


@pytest.fixture
def connect(postgres_url):
    """Makes a store on the test's database, as one more process would."""
    with ExitStack() as stack:
        yield lambda: stack.enter_context(nod.PostgresStore(postgres_url))


@pytest.fixture
def store(connect):
    return connect()

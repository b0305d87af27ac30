"""Pages and skills that are small on the wire, and vast once they are opened."""

import gzip
import tarfile
from functools import partial

import pytest

from tests.limits import bombs
from tests.limits.capped import GIB, MIB
from tests.support.model_server import Json


def fetched(nod, tool, field, body, **headers):
    """The model's server is the site too."""
    nod.model.pages["/v1/page"] = Json(body, headers={"content-type": "text/html", **headers})
    return nod.use(tool, **{field: f"{nod.model.base_url}/page"})


@pytest.mark.parametrize(
    ("encoding", "pack", "words"),
    [
        ("gzip", bombs.gzipped, "over 5,000,000 bytes"),
        ("x-gzip", bombs.gzipped, "over 5,000,000 bytes"),
        ("deflate", bombs.zlibbed, "over 5,000,000 bytes"),
        ("gzip, gzip", lambda size: gzip.compress(bombs.gzipped(size)), "cannot unpack"),
    ],
)
def test_a_page_is_unpacked_only_up_to_the_limit(nod, encoding, pack, words):
    assert words in fetched(nod, "web_fetch", "url", pack(GIB), **{"content-encoding": encoding})


PAGES = {
    "tags": "<b>" * 1_600_000,
    "attributes": "<b " + "a " * 2_400_000 + ">",
    "unclosed tags": "<a " * 1_600_000,
    "links to a long base": f"<base href='http://a.test/{'a' * MIB}/'>" + "<a href=b>c</a>" * 5000,
    "wide cells": "<table><tr>" + "<td colspan=1000>a</td>" * 3000,
}


@pytest.mark.parametrize("name", PAGES)
def test_a_page_that_would_swell_as_markdown_is_given_as_text(nod, name):
    page = gzip.compress(f"<h1>The start.</h1>{PAGES[name]}".encode(), 1)
    text = fetched(nod, "web_fetch", "url", page, **{"content-encoding": "gzip"})
    assert text.partition("\n\n")[2].startswith("The start.")


ARCHIVES = {
    **{kind: (partial(bombs.tarred, GIB, kind), "more than 50 MiB") for kind in bombs.PACKERS},
    "zip": (partial(bombs.zipped, GIB, declared=GIB), "more than 50 MiB"),
    "zip that hides its size": (partial(bombs.zipped, GIB, declared=9), "damaged"),
    "zip of names": (partial(bombs.zipped_names, 1_000_000), "list of files is too long"),
    "tar with a long name": (
        partial(bombs.tarred, 40 * MIB, "gz", tarfile.GNUTYPE_LONGNAME),
        "list of files is too long",
    ),
    "tar of headers": (partial(bombs.tarred_headers, 6000), "list of files is too long"),
}


@pytest.mark.parametrize("name", ARCHIVES)
def test_a_skill_is_unpacked_only_up_to_the_limit(nod, name):
    make, words = ARCHIVES[name]
    text = fetched(nod, "skill_install", "source", make())
    assert text.startswith("TOOL_FAILED: Nothing was installed")
    assert words in text
    assert list(nod.world.workspace.glob(".nod/skills/*")) == []

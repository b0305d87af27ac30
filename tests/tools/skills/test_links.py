"""Installing from links, all to a server on loopback."""

import gzip
import os
import subprocess
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.support.world import call
from tests.tools.skills.samples import installed, put, results_of, text, zipped

ALLOWED = {"web": {"allow_hosts": ["127.0.0.1"]}}
GIT_ENV = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}


def git(folder, *arguments, input=b""):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    command = ["git", "-C", folder, *identity, *arguments]
    return subprocess.run(command, input=input, env=GIT_ENV, check=True, capture_output=True).stdout


class Site(BaseHTTPRequestHandler):
    """Serves `server.pages`, and `server.repository` through the real `git upload-pack`."""

    def do_GET(self):
        self.server.asked.append(self.path)
        if self.path == "/team/skills/info/refs?service=git-upload-pack":
            refs = self.upload_pack("--advertise-refs")
            self.answer(200, b"001e# service=git-upload-pack\n0000" + refs)
        else:
            self.answer(*self.server.pages.get(self.path, (404, b"Not here")))

    def do_POST(self):
        assert self.headers["Content-Type"] == "application/x-git-upload-pack-request"
        self.answer(
            200, self.upload_pack(input=self.rfile.read(int(self.headers["Content-Length"])))
        )

    def upload_pack(self, *options, input=b""):
        return git(
            self.server.repository, "upload-pack", "--stateless-rpc", *options, ".", input=input
        )

    def answer(self, status, body, headers=()):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **dict(headers)}.items():
            self.send_header(name, value)
        self.end_headers()
        with suppress(ConnectionError):
            self.wfile.write(body)

    def log_message(self, *args):
        pass


@pytest.fixture
def site():
    with ThreadingHTTPServer(("127.0.0.1", 0), Site) as server:
        server.pages, server.asked = {}, []
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def repository(world, site):
    """`a` and `b` on the default branch and at the tag `v1`, and `c` too on `next/big`."""
    site.repository = folder = world.root / "repository"
    put(folder / "skills", "a")
    put(folder / "skills", "b")
    git(folder, "init", "-b", "main")
    git(folder, "add", ".")
    git(folder, "commit", "-m", "One")
    git(folder, "tag", "-a", "v1", "-m", "One")
    git(folder, "checkout", "-b", "next/big")
    put(folder / "skills", "c")
    git(folder, "add", ".")
    git(folder, "commit", "-m", "Two")
    git(folder, "checkout", "main")
    return f"{site.url}/team/skills"


def install(source):
    return call("skill_install", source=source)


def test_an_archive_and_a_single_file_are_installed(world, site):
    site.pages["/latest"] = 302, b"", {"Location": "/a.zip"}
    site.pages["/a.zip"] = 200, zipped({"SKILL.md": text("a"), "notes.md": "Notes"})
    site.pages["/SKILL.md"] = 200, text("b").encode()
    world.settings(**ALLOWED)
    links = install(f"{site.url}/latest"), install(f"{site.url}/SKILL.md")
    world.script(*links, call("skill", name="a", file="notes.md"), "done")
    client = world.session()
    client.prompt()

    assert installed(world) == ["a", "b"]
    assert world.results(client.session)[-1]["text"] == "Notes"


@pytest.mark.parametrize(
    ("place", "names"),
    [
        ("", ["a", "b"]),
        ("/tree/next/big", ["a", "b", "c"]),
        ("/-/tree/next/big/skills/c", ["c"]),
        ("/blob/v1/skills/b/SKILL.md?plain=1", ["b"]),
    ],
)
async def test_a_repository_or_a_folder_of_it_is_installed(world, repository, place, names):
    await results_of(world, install(repository + place), settings=ALLOWED)
    assert installed(world) == names


async def test_a_skill_comes_as_committed_whatever_else_its_repository_holds(
    world, site, repository
):
    folder, kept = site.repository, b"$Format:%H$ $Id$\n"
    (folder / "skills/a/notes.md").write_bytes(kept)
    (folder / "outside").symlink_to(world.root)
    (folder / "src").mkdir()
    for number in range(5100):
        (folder / f"src/{number}").touch()
    git(folder, "add", ".")
    rules = "skills/b export-ignore\n*.md export-ignore export-subst ident text eol=crlf\n"
    (folder / ".gitattributes").write_text(rules)
    git(folder, "add", ".gitattributes")
    git(folder, "commit", "-m", "Three")
    await results_of(world, install(repository), settings=ALLOWED)
    assert installed(world) == ["a", "b"]
    assert (world.workspace / ".nod/skills/a/notes.md").read_bytes() == kept


async def test_a_repository_that_has_moved_is_followed(world, site, repository):
    query = "/info/refs?service=git-upload-pack"
    site.pages[f"/old.git{query}"] = 301, b"", {"Location": repository + query}
    await results_of(world, install(f"{site.url}/old.git"), settings=ALLOWED)
    assert installed(world) == ["a", "b"]


async def test_a_private_address_is_not_reached(world, site, repository):
    results = await results_of(world, install(f"{site.url}/a.zip"), install(f"{repository}.git"))
    assert all("allow_hosts" in each["text"] for each in results)
    assert site.asked == []


async def test_an_unfit_link_installs_nothing(world, site, repository):
    (site.repository / "skills/b/out").symlink_to(world.root)
    git(site.repository, "add", ".")
    git(site.repository, "commit", "-m", "Three")
    site.pages |= {
        "/page": (200, b"<html>"),
        "/bomb": (200, gzip.compress(bytes(51 << 20), 1), {"Content-Encoding": "gzip"}),
        "/away": (302, b"", {"Location": f"http://localhost:{site.server_port}/reached"}),
        "/ruled": (302, b"", {"Location": "/denied/reached"}),
    }
    causes = {
        f"{site.url}/absent.zip": "404",
        f"{site.url}/page": "not an archive",
        f"{site.url}/bomb": "50 MiB",
        f"{site.url}/away": "allow_hosts",
        f"{site.url}/ruled": "rule",
        repository: "leads out",
        f"{repository}/tree/nope": "no branch or tag named 'nope'",
        f"{repository}/tree/v1/%2E%2E": "leads out",
        f"file://{site.repository}": "http://",
    }
    rules = {"permissions": {"deny": [f"web_fetch({site.url}/denied/*)"]}}
    results = await results_of(world, *map(install, causes), settings=ALLOWED | rules)

    for result, words in zip(results, causes.values(), strict=True):
        assert words in result["text"]
    assert installed(world) == []
    assert not any("reached" in each for each in site.asked)

"""`read` on a PDF."""

import io
import zlib

from pypdf import PdfWriter
from pypdf.generic import DictionaryObject, NameObject, StreamObject

from nod.tools.files import limits
from tests.support.tool_runs import assert_failed, play, texts
from tests.support.world import call


def names(**members):
    return DictionaryObject({NameObject(f"/{key}"): value for key, value in members.items()})


def pdf(*pages, password=None):
    """A page is its text, or its drawing operators as bytes."""
    writer = PdfWriter()
    font = names(Subtype=NameObject("/Type1"), BaseFont=NameObject("/Helvetica"))
    for each in pages:
        drawn = each if isinstance(each, bytes) else f"BT /F 12 Tf ({each}) Tj ET".encode()
        (content := StreamObject()).set_data(zlib.compress(drawn))
        content.update(names(Filter=NameObject("/FlateDecode")))
        page = writer.add_blank_page(200, 200)
        page.update(names(Resources=names(Font=names(F=font))))
        page.replace_contents(content)
    if password is not None:
        writer.encrypt(password, "owner")
    writer.write(file := io.BytesIO())
    return file.getvalue()


def read(path, **more):
    return call("read", file_path=path, **more)


def test_a_pdf_is_read_by_page(world):
    world.settings(limits={"tool_result": 500})
    world.write("a.pdf", pdf("First", b"", "x" * 400, "Last"))
    world.write("restricted", pdf("Open to all", password=""))
    results = play(world, read("a.pdf"), read("a.pdf", offset=3, limit=1), read("restricted"))
    assert texts(results) == [
        "[Page 1 of 4]\nFirst\n[Page 2 of 4]\n"
        "[This page has no text. It may be a scan or a picture.]\n"
        "[There is more. Read on with offset=3.]",
        f"[Page 3 of 4]\n{'x' * 400}\n[There is more. Read on with offset=4.]",
        "[Page 1 of 1]\nOpen to all",
    ]


def test_what_cannot_be_done_with_a_pdf_is_named(world):
    path = world.write("a.pdf", content := pdf("Text"))
    world.write("locked.pdf", pdf("Text", password="secret"))
    world.write("cut.pdf", content[:100])
    results = play(
        world,
        *(read("a.pdf", offset=2), read("locked.pdf"), read("cut.pdf")),
        call("write", file_path="a.pdf", content="Text"),
    )
    assert_failed(results, "ends at page 1", "needs a password", "is damaged", "is a PDF")
    assert path.read_bytes() == content


async def test_a_page_that_takes_too_long_is_given_up(world, monkeypatch):
    monkeypatch.setattr(limits, "MAX_PDF_SECONDS", 0.5)
    world.write("a.pdf", pdf(b"BT /F 12 Tf (x) Tj ET " * 2_000_000))
    async with world.agent(read("a.pdf"), "done") as agent:
        await (session := await agent.new_session()).prompt("go")
    assert_failed(world.results(session.id), "takes too much time or memory")

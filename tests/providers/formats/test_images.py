"""Images that a server would refuse, now and in every later request."""

import io
import random
import re
from base64 import b64decode, b64encode

import pytest
from PIL import Image

from nod_protocol.record import BlobPart, ImagePart, TextPart
from tests.providers.streams import FORMATS, agent, calls, entries, says
from tests.support.model_server import HttpError, Json

each_wire = pytest.mark.parametrize("wire", FORMATS)
SENT = re.compile(r'image/(\w+)(?:;base64,|","data":")([^"]*)')


def encoded(size, kind="PNG", mode="RGB", noise=None, **options):
    image = Image.new(mode, size)
    if noise is not None:
        image.frombytes(random.Random(noise).randbytes(len(image.tobytes())))
    image.save(buffer := io.BytesIO(), kind, **options)
    return buffer.getvalue()


def part(data, mime_type="image/png"):
    return ImagePart(mime_type=mime_type, data=b64encode(data).decode())


def images(request):
    found = SENT.findall(request.raw.decode())
    return [Image.open(io.BytesIO(b64decode(data))) for _, data in found]


def judging(wire, side=8000, status=400):
    def answer(request):
        for label, data in SENT.findall(request.raw.decode()):
            try:
                (image := Image.open(io.BytesIO(b64decode(data)))).load()
            except OSError:
                return HttpError(status, "Could not process the input")
            if image.format.lower() != label or getattr(image, "is_animated", False):
                return HttpError(400, "Image does not match the provided media type")
            if max(image.size) > side:
                return HttpError(400, f"image dimensions exceed max allowed size: {side} pixels")
            if len(data) > 5 * 2**20:
                return HttpError(400, "image exceeds 5 MB maximum")
        return says(wire)

    return answer


@each_wire
async def test_an_image_past_the_pixel_limit_is_scaled_down(world, server, wire):
    original = world.write("tall.png", encoded((400, 9000))).read_bytes()
    look = calls(wire, '{"file_path": "tall.png"}', name="read_image")
    server.play(lambda request: judging(wire)(request) if server.requests[1:] else look)
    async with agent(world, server, f"{wire}/m") as nod:
        await (session := await nod.new_session()).prompt("look")

    [_, request] = server.requests
    assert [image.size for image in images(request)] == [(356, 8000)]
    assert b"scaled down from 400x9000 to 356x8000" in request.raw
    assert b64decode(entries(session, "tool/result")[0].images[0].data) == original


async def test_a_lower_limit_that_the_server_states_is_adopted(world, server):
    server.play(judging("anthropic", side=2000))
    async with agent(world, server, "anthropic/m") as nod:
        await (await nod.new_session()).prompt([part(encoded((3000, 30)))])

    assert [images(each)[0].size for each in server.requests] == [(3000, 30), (2000, 20)]


def turned():
    (exif := Image.Exif())[0x0112] = 6
    return encoded((9000, 90), "JPEG", exif=exif)


def animated():
    return encoded((8, 8), "GIF", save_all=True, append_images=[Image.new("RGB", (8, 8), "red")])


@pytest.mark.parametrize(
    ("make", "size"),
    [
        (lambda: encoded((8, 8), "JPEG"), (8, 8)),
        (lambda: encoded((8, 8), "BMP"), (8, 8)),
        (animated, (8, 8)),
        (turned, (80, 8000)),
        (lambda: encoded((1200, 1200), mode="RGBA", noise=1), (1200, 1200)),
    ],
    ids=["mislabelled", "another format", "animated", "turned", "many bytes"],
)
async def test_an_image_arrives_at_the_first_try(world, server, make, size):
    server.play(judging("chat"))
    async with agent(world, server) as nod:
        await (await nod.new_session()).prompt([part(make())])

    assert [images(each)[0].size for each in server.requests] == [size]


async def test_an_image_too_large_to_decode_is_left_out_at_once(world, server):
    server.play("Done.")
    async with agent(world, server) as nod:
        await (await nod.new_session()).prompt([part(encoded((10_000, 10_000), mode="1"))])

    assert b"is left out: it has more than 80,000,000 pixels" in server.requests[0].raw


@each_wire
@pytest.mark.parametrize("status", [400, 500])
async def test_a_corrupt_image_goes_and_the_good_ones_stay(world, server, wire, status):
    good, corrupt = encoded((8, 8)), encoded((64, 64), noise=1)[:500]
    server.play(judging(wire, status=status))
    async with agent(world, server, f"{wire}/m") as nod:
        await (session := await nod.new_session()).prompt([part(good), part(corrupt)])
        await session.prompt("again")
    async with agent(world, server, f"{wire}/m") as nod:
        await (await nod.open_session(session.id)).prompt([part(encoded((9, 9)))])

    assert [image.size for image in images(server.requests[-1])] == [(8, 8), (9, 9)]
    assert b"is left out: the provider refused" in server.requests[-1].raw
    assert "refused an attachment" in entries(session, "session/notice")[0].title


async def test_a_refused_file_takes_no_image_with_it(world, server):
    server.play(lambda it: HttpError(400, "Bad part") if b'"file_data"' in it.raw else "Done.")
    pdf = BlobPart(uri="file:///c.pdf", mime_type="application/pdf", data="JVBERg==")
    async with agent(world, server) as nod:
        await (await nod.new_session()).prompt([pdf, part(encoded((8, 8)))])

    assert len(images(server.requests[-1])) == 1


@each_wire
@pytest.mark.parametrize(
    "refusal",
    [
        Json(b"<h1>413 Request Entity Too Large</h1>", 413),
        HttpError(400, "At most 4 image(s) may be provided in one prompt."),
    ],
)
async def test_the_oldest_go_when_five_are_too_many(world, server, wire, refusal):
    server.play(lambda request: refusal if len(images(request)) > 4 else says(wire))
    async with agent(world, server, f"{wire}/m") as nod:
        session = await nod.new_session()
        for width in 1, 2, 3, 1, 5, 6:
            await session.prompt([TextPart(text="look"), part(encoded((width, 8)))])

    assert [image.width for image in images(server.requests[-1])] == [3, 1, 5, 6]
    assert server.requests[-1].raw.count(b"the oldest go first") == 2
    assert not entries(session, "summary/start")


async def test_one_image_that_makes_the_request_too_large_is_made_smaller(world, server):
    server.play(lambda request: Json(b"", 413) if len(request.raw) > 2**20 else "Done.")
    async with agent(world, server) as nod:
        await (await nod.new_session()).prompt([part(encoded((700, 700), noise=1))])

    assert len(images(server.requests[-1])) == 1

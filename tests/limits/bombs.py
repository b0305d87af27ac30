"""Small files that unpack to a gibibyte, made without packing one."""

import bz2
import gzip
import io
import lzma
import struct
import tarfile
import zipfile
import zlib

from tests.limits.capped import MIB

ZEROS = bytes(MIB)
PACKERS = {"gz": gzip.compress, "bz2": bz2.compress, "xz": lzma.compress, "tar": bytes}


def deflated(size):
    """After a full flush, a block refers to nothing before it, and so can be repeated."""
    packer = zlib.compressobj(9, wbits=-15)
    block = packer.compress(ZEROS) + packer.flush(zlib.Z_FULL_FLUSH)
    return block * (size // MIB) + packer.flush()


def gzipped(size):
    """Its checksum is wrong, which only a reader that has come to its end can know."""
    return gzip.compress(b"")[:10] + deflated(size) + bytes(8)


def zlibbed(size):
    return zlib.compress(b"")[:2] + deflated(size) + bytes(4)


def tarred(size, kind, member=tarfile.REGTYPE):
    """One member of zeros. Each of the formats reads streams that are joined as one."""
    info, pack = tarfile.TarInfo("a/big"), PACKERS[kind]
    info.size, info.type = size, member
    return pack(info.tobuf()) + pack(ZEROS) * (size // MIB if kind != "tar" else 1)


def zipped(size, declared):
    """One member of zeros, which is `declared` to have any size."""
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("a/big", deflated(size))
        [info] = archive.infolist()
        info.compress_type, info.file_size = zipfile.ZIP_DEFLATED, declared
    return buffer.getvalue()


def zipped_names(count):
    """A zip that is nearly all directory."""
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("a", "")
    member, mark, rest = buffer.getvalue().partition(b"PK\x01\x02")
    directory = (mark + rest[:-22]) * count
    end = struct.pack("<4s4H2LH", b"PK\x05\x06", 0, 0, 1, 1, len(directory), len(member), 0)
    return member + directory + end


def tarred_headers(count):
    """A tar whose header for all members has `count` fields, which each member gets a copy of."""
    fields = {str(n): "" for n in range(count)}
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w:gz", pax_headers=fields) as tar:
        for n in range(4000):
            tar.addfile(tarfile.TarInfo(str(n)))
    return buffer.getvalue()

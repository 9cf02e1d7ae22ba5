"""The capture file: a header, then `records.Capture` as MessagePack, compressed with zlib."""

from __future__ import annotations

import struct
import zlib
from typing import Any, BinaryIO

import msgspec

from softgl.debug.records import Capture, CaptureError

MAGIC = b"\x89SGC"
VERSION = 1
MAX_BYTES = 1 << 31  # once it is unpacked

_HEADER = struct.Struct("<4sIQ")  # magic, version, and the unpacked size


def _plain(number: Any) -> Any:
    """Programs give GL numpy's numbers as well as Python's."""
    return number.item()


def encode(capture: Capture) -> bytes:
    body = msgspec.msgpack.encode(capture, enc_hook=_plain)
    if len(body) > MAX_BYTES:
        raise CaptureError(f"the frame takes {len(body)} bytes; a capture holds up to {MAX_BYTES}")
    return _HEADER.pack(MAGIC, VERSION, len(body)) + zlib.compress(body, 1)


def decode(file: BinaryIO) -> Capture:
    """Every field has its type and its range. `checks.check` sees that they fit together."""
    header = file.read(_HEADER.size)
    if header[: len(MAGIC)] != MAGIC:
        raise CaptureError("this is not a softgl capture; `softgl run --capture FILE` makes one")
    if len(header) < _HEADER.size:
        raise CaptureError("the capture is cut short in its header")
    _, version, size = _HEADER.unpack(header)
    if not 1 <= version <= VERSION:
        raise CaptureError(
            f"the capture has format version {version}, and this softgl reads up to {VERSION}; "
            "upgrade softgl"
        )
    if size > MAX_BYTES:
        raise CaptureError(f"the capture claims {size} bytes; the limit is {MAX_BYTES}")
    unpacker = zlib.decompressobj()
    try:
        body = unpacker.decompress(file.read(), size + 1)
    except zlib.error as error:
        raise CaptureError(f"the capture is damaged: {str(error).partition(': ')[2]}") from None
    if len(body) <= size and not unpacker.eof:
        raise CaptureError(f"the capture is cut short: it has {len(body)} of {size} bytes")
    if len(body) != size or unpacker.unused_data:
        raise CaptureError("the capture is damaged: it is not the size that its header gives")
    try:
        # Not strict, as GL takes 0 and 1 for booleans, and the device keeps them so.
        return msgspec.msgpack.decode(body, type=Capture, strict=False)
    except (ValueError, msgspec.DecodeError, RecursionError) as error:
        raise CaptureError(f"the capture is malformed: {error}") from None

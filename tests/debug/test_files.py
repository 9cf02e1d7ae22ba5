import contextlib
import struct
import zlib
from pathlib import Path

import msgspec
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import softgl
from softgl import debug
from tests.cli.command import refusal
from tests.debug.scenes import with_every_command

HERE = Path(__file__).parent
HEADER = struct.Struct("<4sIQ")


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("captures") / "frame.sgc"
    with softgl.Context(64, 64) as ctx:
        with_every_command().save(path)
        assert np.array_equal(debug.load(path).pixels(), ctx.pixels())
    return path


def loaded(saved, data):
    (path := saved.with_name("changed.sgc")).write_bytes(data)
    return debug.load(path)


def tree_of(saved):
    return msgspec.msgpack.decode(zlib.decompress(saved.read_bytes()[HEADER.size :]))


def sealed(tree):
    body = msgspec.msgpack.encode(tree)
    return HEADER.pack(b"\x89SGC", 1, len(body)) + zlib.compress(body)


def test_a_capture_of_version_1_replays_to_its_bytes(saved):
    """version_1.sgc is never to be made again: it stands for the files that people have."""
    old = debug.load(HERE / "version_1.sgc")
    assert np.array_equal(old.pixels(), debug.load(saved).pixels())
    assert old.pixel(32, 32).trace().lines[-1].assigned["color"]


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda data: b"", "not a softgl capture"),
        (lambda data: b"\x89PNG" + data[4:], "not a softgl capture"),
        (lambda data: data[:10], "cut short in its header"),
        (lambda data: data[:-40], "cut short"),
        (lambda data: data + b"\n", "not the size that its header gives"),
        (lambda data: data[:-2] + bytes([data[-2] ^ 1, data[-1]]), "damaged: incorrect data check"),
        (lambda data: data[:4] + b"\2" + data[5:], "version 2, and this softgl reads up to 1"),
        (lambda data: data[:15] + b"\1" + data[16:], "the limit is"),
        (
            lambda data: HEADER.pack(b"\x89SGC", 1, 9) + zlib.compress(bytes(1 << 20)),
            "not the size",
        ),
        (lambda data: sealed([1, 2]), "malformed"),
    ],
)
def test_a_damaged_file_is_refused_with_the_reason(saved, change, reason):
    with pytest.raises(debug.CaptureError, match=f"changed.sgc: .*{reason}"):
        loaded(saved, change(saved.read_bytes()))
    assert reason in refusal("inspect", saved.with_name("changed.sgc"))
    assert not saved.with_name("changed.html").exists()


def first(tree, kind):
    return next(command for command in tree["commands"] if command["type"] == kind)


def program_with_a_wild_register(tree):
    code = tree["shaders"][0]["vertex"]
    body = code["binary"][16:-2] + b"\xff\x7f"
    code["binary"] = struct.pack("<4sIII", b"\x89SGB", 1, len(body), zlib.crc32(body)) + body


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda t: first(t, "Draw").update(constants=b""), "bytes of constants, and has 0"),
        (lambda t: first(t, "Draw").update(first=1 << 20), "outside their buffer"),
        (lambda t: first(t, "Draw").update(first=-4), "Expected `int` >= 0"),
        (lambda t: first(t, "Draw").update(index_size=3), "index_size"),
        (lambda t: first(t, "Draw").update(instances=2**31 - 1), "more than 2147483647 vertices"),
        (lambda t: first(t, "Upload").update(texels=b"1"), "it has 1 of 256 bytes"),
        (lambda t: first(t, "Fill")["destination"].update(layer=1), "has no layer 1"),
        (lambda t: first(t, "Fill")["destination"].update(image=99), "there is no image 99"),
        (lambda t: t["images"][0].update(width=1 << 20), "each side is from 1 to 16384"),
        (lambda t: t["images"][0]["format"][2][0].__setitem__(0, 999), "format is not one of"),
        (lambda t: t["setups"][0].update(textures=[]), "slot 0 needs a TEXTURE_2D texture"),
        (lambda t: t["setups"][0].update(blocks=[]), "there is no uniform block 0"),
        (lambda t: t["setups"][0].update(attributes=[]), "nothing feeds v0"),
        (lambda t: t["setups"][0]["attributes"][0].update(register=99), "has no register"),
        (lambda t: t["setups"][0]["attributes"][0].update(buffer=None, size=999), "999 bytes"),
        (lambda t: t["setups"][0]["textures"][0].update(levels=[0, 0, 3]), "does not fit"),
        (lambda t: t["setups"][0]["targets"].update(layers=2), "layers that exist"),
        (lambda t: t["shaders"][0].update(vertex=t["shaders"][0]["fragment"]), "needs a vertex"),
        (program_with_a_wild_register, "32767 is past the"),
    ],
)
def test_contents_that_do_not_fit_together_are_refused(saved, change, reason):
    change(tree := tree_of(saved))
    with pytest.raises(debug.CaptureError, match=reason):
        loaded(saved, sealed(tree))


def leaves(node):
    for key, value in node.items() if isinstance(node, dict) else enumerate(node):
        if isinstance(value, dict | list):
            yield from leaves(value)
        elif isinstance(value, int | float | None):
            yield node, key


@settings(max_examples=3 * settings.default.max_examples)
@given(
    st.randoms(), st.sampled_from([None, -1, 0, 1, 2, 4, 7, 65, 4000, 2**31 - 1, -(2**31), np.nan])
)
def test_any_one_number_changed_is_refused_or_replays(saved, random, value):
    tree = tree_of(saved)
    node, key = random.choice(
        [*leaves(tree[random.choice(["images", "stages", "setups", "commands"])])]
    )
    node[key] = value
    with contextlib.suppress(debug.CaptureError):
        frame = loaded(saved, sealed(tree))
        window = frame.images[frame.capture.window]
        assert frame.pixels(frame.capture.window).shape == (window.height, window.width, 4)


def test_labels_cannot_drive_a_terminal(saved):
    tree = tree_of(saved)
    tree["places"][0]["file"] = tree["images"][0]["label"] = "\x1b[2J"
    assert "\x1b" not in str(loaded(saved, sealed(tree)).commands())

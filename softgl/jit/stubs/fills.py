"""The machine code that records a clear again, with another colour and scissor."""

from __future__ import annotations

from softgl.jit.stubs.builtin import BYTES_DATA, SIZE, TUPLE_ITEMS, TYPE, Stub, item
from softgl.jit.stubs.records import DRAW_BYTES, FILL, FILL_COLOR_OFFSET, OperationDraw
from softgl.jit.stubs.repeating import grow, keep, require_room
from softgl.jit.stubs.rows import store_floats
from softgl.jit.stubs.words import Fields, Number


def _four_items(stub: Stub, sequence: Number) -> Number:
    stub.require((sequence + TYPE).load() == stub.links.PyTuple_Type)
    stub.require((sequence + SIZE).load() == 4)
    items: Number = sequence + TUPLE_ITEMS
    return items


def _integers(stub: Stub, sequence: Number) -> list[Number]:
    items = _four_items(stub, sequence)
    return [stub.integer((items + 8 * n).load()) for n in range(4)]


def fill(stub: Stub) -> None:
    """Not a GL call. It takes a MEMORY, a FILL, a colour, and a scissor box inside the area.

    With None for the colour, that stays as it was.
    """
    memory, plan, color, scissor = ((stub.arguments + 8 * n).load() for n in range(4))
    is_new = color != stub.links._Py_NoneStruct
    with stub.when(is_new):
        stub.read_numbers(_four_items(stub, color), stub.word(4))
    x, y, width, height = _integers(stub, scissor)
    left, bottom, right, top = _integers(stub, item(plan, FILL, "area"))
    stub.require_no_error()
    for start, length, low, high in (x, width, left, right), (y, height, bottom, top):
        stub.require((start >= low) & (start < high) & (length - 1 < high - start))
    require_room(stub, memory, stub.word(1))
    old = item(plan, FILL, "arguments")
    new = stub.own(stub.call("PyBytes_FromStringAndSize", old + BYTES_DATA, (old + SIZE).load()))
    with stub.when(is_new):
        store_floats(new + BYTES_DATA + FILL_COLOR_OFFSET, stub.numbers(4))
    keep(stub, memory, item(plan, FILL, "operation"))
    keep(stub, memory, new)
    place = grow(stub, memory, "draws", DRAW_BYTES)
    with stub.repeat(stub.word(DRAW_BYTES // 8)) as n:
        (place + n * 8).store(0)
    draw = Fields(OperationDraw, place)
    draw.routine, draw.arguments = stub.integer(item(plan, FILL, "routine")), new + BYTES_DATA
    draw.x0, draw.y0, draw.x1, draw.y1 = x, y, x + width, y + height
    stub.succeed()

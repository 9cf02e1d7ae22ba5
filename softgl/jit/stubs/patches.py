"""The machine code that copies a few pixels into an image."""

from __future__ import annotations

from llvmlite import ir

from softgl.jit.stubs.builtin import TYPE, VIEW_LENGTH, Stub, item
from softgl.jit.stubs.records import PATCH
from softgl.jit.stubs.words import INT, WORD

_CONTIGUOUS = 0x38
_OPERATION = ir.FunctionType(ir.VoidType(), [WORD, INT, INT, INT, INT])


def patch(stub: Stub) -> None:
    """Not a GL call. It takes a PATCH, its pixels, x, y, and four numbers that describe a plane."""
    plan, pixels, *numbers = ((stub.arguments + 8 * n).load() for n in range(8))
    for number in numbers:
        stub.require((number + TYPE).load() == stub.links.PyLong_Type)
    x, y, address, row_bytes, width, height = map(stub.integer, numbers)
    stub.require_no_error()
    routine, columns, rows, texel, stored_texel, start, stride, end = (
        stub.integer(item(plan, PATCH, name)) for name in PATCH[2:]
    )
    stub.require((x < width) & (x + columns <= width) & (y < height) & (y + rows <= height))
    kind, view = (pixels + TYPE).load(), stub.view
    with stub.when(kind != stub.links.PyBytes_Type):
        stub.require(kind == stub.known("ndarray"))
        stub.require(stub.attribute(pixels, "dtype") == item(plan, PATCH, "dtype"))
    stub.require(stub.call("PyObject_GetBuffer", pixels, view, _CONTIGUOUS, result=INT) == 0)
    is_enough = (view + VIEW_LENGTH).load() >= end
    with stub.when(is_enough):
        to = address + y * row_bytes + x * stored_texel
        sides = to, stored_texel, row_bytes, 0, view.load() + start, texel, stride, 0, 1
        for n, word in enumerate(sides):  # a TRANSFER
            (stub.values + 8 * n).store(word)
        area = INT(0), INT(0), *(each.to("trunc", INT).value for each in (columns, rows))
        target = routine.to("inttoptr", _OPERATION.as_pointer()).value
        stub.builder.call(target, [stub.values.value, *area])
    stub.call("PyBuffer_Release", view)
    stub.require(is_enough)
    stub.succeed()

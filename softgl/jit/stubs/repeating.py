"""The machine code that records draws, as copies of ones that Python has recorded."""

from __future__ import annotations

from softgl.jit.stubs import records
from softgl.jit.stubs.builtin import BYTES_DATA, SIZE, TUPLE_ITEMS, Stub, item
from softgl.jit.stubs.records import DRAW_BYTES, MEMORY, TEMPLATE, Draw
from softgl.jit.stubs.rows import gathered_bytes
from softgl.jit.stubs.words import INT, WORD, Code, Fields, Number

_STRETCH_BYTES = records.DRAWS_A_STRETCH * DRAW_BYTES


LIST_ITEMS = SIZE + 8
_MOST_ARGUMENTS = 16


def size_of(memory: Number, name: str) -> Number:
    return (item(memory, MEMORY, name) + SIZE).load()


def require_room(stub: Stub, memory: Number, draws: Number) -> None:
    end = size_of(memory, "draws") % _STRETCH_BYTES + draws * DRAW_BYTES
    stub.require(
        (end < _STRETCH_BYTES) & (size_of(memory, "constants") < records.CONSTANT_BYTES_BUDGET)
    )


def keep(stub: Stub, memory: Number, entry: Number) -> None:
    stub.require(stub.call("PyList_Append", item(memory, MEMORY, "kept"), entry, result=INT) == 0)


def grow(stub: Stub, memory: Number, name: str, size: Number | int) -> Number:
    """Returns the address of the new bytes."""
    array, start = item(memory, MEMORY, name), size_of(memory, name)
    stub.require(stub.call("PyByteArray_Resize", array, start + size, result=INT) == 0)
    address: Number = stub.call("PyByteArray_AsString", array) + start
    return address


def _add_constants(stub: Stub, memory: Number, template: Number) -> Number:
    """Returns where they start."""
    uniforms, plan = (item(template, TEMPLATE, name) for name in ("uniforms", "plan"))
    start, size = size_of(memory, "constants"), (uniforms + SIZE).load()
    keep(stub, memory, template)
    place = grow(stub, memory, "constants", size + gathered_bytes(plan))
    stub.copy_words(place, stub.call("PyByteArray_AsString", uniforms), size)
    stub.call_part("gather", plan, place + size)
    return start


def template_for(stub: Stub, registers: Fields, mode: Number) -> Number:
    stub.require(registers.templates != 0)
    template = ((registers.templates + LIST_ITEMS).load() + mode * 8).load()
    stub.require(template != stub.links._Py_NoneStruct)
    return template


def resumed(stub: Stub, mode: Number) -> Fields:
    """The registers, with the templates brought up to date if a setter has put them aside."""
    registers = stub.registers()
    is_open = (registers.intercept != 0) & (registers.inside == 0)
    with stub.when(is_open & (registers.templates == registers.no_templates)):
        found = stub.own(stub.call_python(registers.resume, stub.context(), mode))
        _same_registers(stub, registers)
        registers.templates = found
    return registers


def _same_registers(stub: Stub, registers: Fields) -> None:
    """Python may have let in another thread, which has armed its own."""
    stub.require(stub.links.registers == registers.address_of("thread"))


def intercept(stub: Stub) -> None:
    """It takes a function and its arguments, while a batch is open."""
    function, arguments = stub.arguments.load(), (stub.arguments + 8).load()
    kind, count = (
        stub.integer(stub.look_up(stub.spelling.helper, function)),
        (arguments + SIZE).load(),
    )
    context, registers = stub.context(), stub.registers()
    stub.require((count < _MOST_ARGUMENTS) & (registers.intercept != 0))
    stub.require((kind == records.ITS_OWN) | (registers.inside == 0))
    with stub.when((kind == records.SETTER) | (kind == records.OTHER)):
        queue_run(stub, registers)
        stub.require(kind == records.SETTER)  # Python ends the batch
        registers.templates, registers.mode = registers.no_templates, records.NO_MODE
        registers.elements = registers.map_axes = 0
    stub.values.store(context)
    stub.copy_words(stub.values + 8, arguments + TUPLE_ITEMS, count * 8)
    result = stub.call("PyObject_Vectorcall", function, stub.values, count + 1, 0)
    stub.call("Py_DecRef", context)
    stub.builder.ret(result.value)


def _write_draw(
    code: Code, registers: Fields, to: Number, template: Number, own: Number, constants: Number
) -> Fields:
    draw = Fields(Draw, to)
    code.copy_words(to, (own + TUPLE_ITEMS).load() + BYTES_DATA, code.word(DRAW_BYTES))
    streams, binding = draw.streams, item(template, TEMPLATE, "binding") + BYTES_DATA
    code.copy_words(to, binding, code.word(Draw.dials.offset))
    code.copy_words(to + Draw.dials.offset, registers.dials, code.word(Draw.dials.size))
    draw.streams, draw.constants = streams, constants
    return draw


def queue_run(stub: Stub, registers: Fields) -> None:
    """Record the complete blocks, if there are any, before the state that they need changes."""
    with stub.when(registers.blocks != 0):
        stub.require(stub.call_part("run", stub.itself, registers.address_of("thread"), 0, 0) != 0)


def run(stub: Stub) -> None:
    """Not a builtin, but what they all share of `queue_run`. It returns null if it cannot."""
    registers = Fields(records.Registers, stub.arguments)
    memory, template = registers.memory, template_for(stub, registers, registers.mode)
    own = stub.look_up(registers.records, item(template, TEMPLATE, "wanted"))
    is_joined = registers.element("groups", registers.mode) != 0
    stub.require(is_joined | (registers.blocks <= records.FEW_BLOCKS))
    skipped = (registers.blocks - 1) * is_joined.to("zext", WORD)
    count = registers.blocks - skipped
    require_room(stub, memory, count)
    keep(stub, memory, own)
    constants = _add_constants(stub, memory, template)
    place = grow(stub, memory, "draws", count * DRAW_BYTES)
    with stub.repeat(count) as n:
        first, end = registers.first, (registers.ends + (skipped + n) * 8).load()
        draw = _write_draw(stub, registers, place + n * DRAW_BYTES, template, own, constants)
        draw.topology = registers.mode
        draw.first, draw.count, registers.first = first, end - first, end
    registers.blocks = 0
    stub.builder.ret(place.value)


def geometry(stub: Stub) -> None:
    """The state comes from a template, and the rest from the geometry's own record."""
    stub.require(stub.count == 1)
    drawn = stub.arguments.load()
    stub.require(stub.call("PyObject_IsInstance", drawn, stub.spelling.helper, result=INT) == 1)
    mode, known = (stub.attribute(drawn, name) for name in ("mode", "records"))
    registers = resumed(stub, mode)
    stub.require((registers.inside == 0) & (stub.integer(mode) < records.MODES))
    template = template_for(stub, registers, stub.integer(mode))
    own = stub.look_up(known, item(template, TEMPLATE, "wanted"))
    queue_run(stub, registers)
    memory = registers.memory
    require_room(stub, memory, stub.word(1))
    keep(stub, memory, own)
    constants = _add_constants(stub, memory, template)
    _write_draw(stub, registers, grow(stub, memory, "draws", DRAW_BYTES), template, own, constants)
    stub.finish()

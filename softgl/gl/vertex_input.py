"""From a vertex array and what a program reads of it, to the device's vertex input.

Whatever changes from draw to draw travels behind the draw's uniforms, where it needs no device
object of its own: first current attribute values, then small buffers that are new, then those that
keep being rewritten, then small client arrays.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cache, partial
from operator import itemgetter
from typing import TYPE_CHECKING, Any

import numpy as np

from softgl import device
from softgl.device.memory import round_up
from softgl.gl import dirty
from softgl.gl import enums as gl
from softgl.gl.arrays import DTYPES, as_bytes, type_name
from softgl.gl.caches import remember
from softgl.gl.errors import InvalidOperation
from softgl.gl.linkage import SLOT_BYTES, Executable
from softgl.gl.vertex_arrays import PACKED_TYPES, POSITION, VertexArray
from softgl.isa.interface import VERTEX_IDS
from softgl.lang import types
from softgl.lang.link.results import CONVENTIONAL_ATTRIBUTES
from softgl.tuples import NamedTuple
from softgl.units import formats
from softgl.units.formats import Format, Kind

if TYPE_CHECKING:
    from softgl.gl.buffer_objects import Buffer
    from softgl.gl.context import Context

_MOST_INLINED_BYTES = 1 << 16
_KNOWN_INPUTS, _MOST_PREPARED = 4096, 64
_UNLIMITED = 2**31 - 1
_PADDING = [bytes(-used % SLOT_BYTES) for used in range(SLOT_BYTES)]


@cache
def vertex_format(size: int, type: int, normalized: bool, integer: bool) -> Format:
    order = "bgra" if size == gl.GL_BGRA else "rgba"[:size]
    widths: tuple[int, ...]
    if type in PACKED_TYPES:
        widths, number = (10, 10, 10, 2), "i" if type == gl.GL_INT_2_10_10_10_REV else "u"
    else:
        widths, number = (8 * DTYPES[type].itemsize,) * len(order), DTYPES[type].kind
    unsigned = Kind.UINT if integer else Kind.UNORM if normalized else Kind.USCALED
    signed = Kind.SINT if integer else Kind.SNORM if normalized else Kind.SSCALED
    return formats.packed(order, widths, {"f": Kind.FLOAT, "u": unsigned, "i": signed}[number])


class _Source(NamedTuple):
    register: int
    slot: int
    format: Format
    stride: int
    divisor: int


class Inputs:
    """One program's view of one arrangement of arrays. It is dropped if a buffer in it changes.

    Of the `new` buffers it knows only the sizes, so it serves any others like them: each draw
    first puts their contents in `copies`.
    """

    def __init__(
        self,
        ctx: Context,
        executable: Executable,
        array: VertexArray,
        key: tuple[Any, ...],
        new: list[Buffer],
    ) -> None:
        self.stale = False  # dropped, or a buffer in it has been mapped
        self.copies: list[Any] = []
        self.leaves_dirty = dirty.VERTICES if new else 0
        self.available = _UNLIMITED  # how many vertices every buffer has
        self.clients: list[_Source] = []
        self._known, self._key = ctx.drawing.known_inputs, key
        self._fixed: list[device.Attribute] = []
        self._buffers: set[Buffer] = set()
        self._layouts: dict[tuple[int, ...], device.VertexInput] = {}
        self._renumbers = not executable.reads(VERTEX_IDS)

        slots = _slots(executable.registers, array.enabled)
        unfed = tuple(r for r, slot in slots.items() if not array.enabled >> slot & 1)
        # Without a vertex shader, it is a position that makes a vertex.
        self.is_empty = 0 in unfed and not (ctx.linkage and ctx.linkage.linked.vertex)
        self._end = SLOT_BYTES * executable.linked.constants
        for register in unfed:
            self._fixed.append(_inline(_Source(register, 0, formats.RGBA32F, 0, 0), self._end, 16))
            self._end += SLOT_BYTES
        inlined: dict[Buffer, int] = {}  # where each starts
        for buffer in new:
            inlined[buffer] = self._end
            self._end += round_up(buffer.extent, SLOT_BYTES)
        for register, slot in slots.items():
            if register not in unfed:
                self._add(register, slot, array, inlined, new)
        self._spans = [(c.slot, c.format.size, c.stride, c.divisor) for c in self.clients]
        linked = executable.linked
        read_state = ctx.classic.state_reader(ctx, linked, unfed) if linked.state or unfed else None
        rewritten = list(inlined)[len(new) :]
        self.snapshot = _snapshot(
            executable.constants, read_state, self.copies if new else None, rewritten
        )
        self.vertices = None if self.clients or self.is_empty else device.VertexInput(self._fixed)
        for buffer in self._buffers:
            buffer.add_reader(self)

    def _add(
        self,
        register: int,
        slot: int,
        array: VertexArray,
        inlined: dict[Buffer, int],
        new: list[Buffer],
    ) -> None:
        attribute, divisor = array.attributes[slot], array.divisors[slot]
        format, buffer, offset = vertex_format(*attribute[:4]), attribute.buffer, attribute.offset
        source = _Source(register, slot, format, attribute.stride or format.size, divisor)
        if buffer is None:
            self.clients.append(source)
            return
        buffer.check_unmapped()
        if not divisor:
            self._renumbers = False
            elements = (buffer.size - offset - format.size) // source.stride + 1
            self.available = min(self.available, max(elements, 0))
        if buffer in new:
            self._fixed.append(_inline(source, inlined[buffer] + offset, buffer.extent - offset))
            return
        self._buffers.add(buffer)
        if offset + format.size <= buffer.inlined:
            if buffer not in inlined:
                inlined[buffer] = self._end
                self._end += round_up(buffer.inlined, SLOT_BYTES)
            self._fixed.append(_inline(source, inlined[buffer] + offset, buffer.inlined - offset))
        else:
            self._fixed.append(_stored(source, buffer.lend(), offset))

    def resume(self) -> None:
        for buffer in self._buffers:
            buffer.check_unmapped()
        self.stale = False

    def drop(self) -> None:
        """Leave the caches, and let go of the storage."""
        self._known.pop(self._key, None)
        for buffer in self._buffers:
            buffer.remove_reader(self)
        self.stale, self.vertices, self._key = True, None, ()
        self._fixed, self._buffers, self._layouts = [], set(), {}

    def with_client_arrays(
        self, ctx: Context, lowest: int, end: int, instances: int
    ) -> tuple[device.VertexInput, bytes, int]:
        """Copy the vertices from `lowest` up to `end` out of the user's memory.

        Returns the vertex input, the draw's constants, and what to subtract from vertex numbers.
        """
        if lowest < 0 or not self._renumbers:
            lowest = 0
        memories = ctx.vertices.array.clients
        parts: list[Any] = []
        for slot, element, stride, divisor in self._spans:
            first, count = (0, -(-instances // divisor)) if divisor else (lowest, end)
            size, memory = element + (count > 0 and (count - 1) * stride), memories[slot]
            if type(memory) is not np.ndarray or len(memory) < size:
                memory = _client_memory(ctx, self.clients[len(parts)], memory, count, size)
            parts.append(memory[first * stride : size])
        sizes = tuple(map(len, parts))
        total = sum(sizes)
        if total > _MOST_INLINED_BYTES:
            ctx.commands.retain(total)
            copies = (device.Storage.holding(part) for part in parts)
            stored = map(_stored, self.clients, copies, [0] * len(parts))
            return device.VertexInput([*self._fixed, *stored]), bytes(self.snapshot()), lowest
        vertices = self._layouts.get(sizes) or remember(self._layouts, sizes, self._lay(sizes), 64)
        return vertices, b"".join((self.snapshot(), *parts, _PADDING[total % SLOT_BYTES])), lowest

    def _lay(self, sizes: tuple[int, ...]) -> device.VertexInput:
        starts = (self._end + sum(sizes[:i]) for i in range(len(sizes)))
        return device.VertexInput([*self._fixed, *map(_inline, self.clients, starts, sizes)])


def _inline(source: _Source, offset: int, size: int) -> device.Attribute:
    register, _, format, stride, divisor = source
    return device.Attribute(register, format, None, offset, stride, divisor, size)


def _stored(source: _Source, storage: device.Storage, offset: int) -> device.Attribute:
    register, _, format, stride, divisor = source
    return device.Attribute(register, format, storage, offset, stride, divisor)


def _snapshot(
    uniforms: bytearray,
    read_state: Callable[[], bytes] | None,
    copies: list[Any] | None,
    inlined: list[Buffer],
) -> Callable[[], bytes | bytearray]:
    if inlined or copies is not None:
        pieces = [
            piece
            for buffer in inlined
            for piece in (buffer.peek().bytes.data[: buffer.inlined], bytes(-buffer.inlined % 16))
        ]
        if read_state or copies is not None:
            state, first = read_state or bytes, [] if copies is None else copies
            return lambda: b"".join([uniforms, state(), *first, *pieces])
        return partial(b"".join, (uniforms, *pieces))
    if read_state:
        return lambda: uniforms + read_state()
    return uniforms.copy


def _client_memory(ctx: Context, source: _Source, client: Any, count: int, size: int) -> Any:
    if client is None:
        raise InvalidOperation(
            f"the array of {_describe(ctx.drawing.executable, source.register)} is enabled, but "
            "points at nothing; bind a buffer to GL_ARRAY_BUFFER before setting the pointer"
        )
    if not isinstance(client, np.ndarray):
        return as_bytes(client, size)
    if len(client) < size:
        held = max((len(client) - source.format.size) // source.stride + 1, 0)
        raise InvalidOperation(
            f"the draw reads {count} elements of "
            f"{_describe(ctx.drawing.executable, source.register)}, but its array holds {held}"
        )
    return client.data


def _slots(registers: tuple[int, ...], enabled: int) -> dict[int, int]:
    """The slot that feeds each register that the program reads."""
    return {r: r if r or enabled & 1 else POSITION for r in registers}


@cache
def _picker(registers: tuple[int, ...], enabled: int) -> Callable[[list[Any]], tuple[Any, ...]]:
    """What takes the items of the slots that feed these registers."""
    slots = list(_slots(registers, enabled).values())
    if len(slots) == 1:
        return lambda items: (items[slots[0]],)
    return itemgetter(*slots) if slots else lambda _: ()


def _declared(executable: Executable, register: int) -> tuple[str, types.Type] | None:
    for each in executable.linked.attributes:
        kind = types.BY_NAME[each.type]
        if 0 <= each.location <= register < each.location + kind.columns * (each.length or 1):
            return each.name, kind
    return None


def _describe(executable: Executable, register: int) -> str:
    if declared := _declared(executable, register):
        return f"attribute {register} ({declared[0]!r})"
    names = (name for name, at in CONVENTIONAL_ATTRIBUTES.items() if at == register)
    return next(names, "the edge flag")


def _mistake(executable: Executable, array: VertexArray, register: int, slot: int) -> str | None:
    """What is probably wrong with an attribute, in a way that GL has no error for."""
    attribute, declared = array.attributes[slot], _declared(executable, register)
    if not array.enabled >> slot & 1:
        if slot == POSITION and not declared:
            return (
                "has no array enabled; call glEnableClientState(GL_VERTEX_ARRAY), or glUseProgram"
            )
        if (
            declared
            and array.attributes[register].buffer
            and not array.ever_enabled >> register & 1
        ):
            return "has a pointer that was never enabled; call glEnableVertexAttribArray"
        return None
    source = attribute.buffer.filled_from if attribute.buffer else None
    if source is not None and source.kind in "fi" and source.itemsize == 8:
        if attribute.type != gl.GL_DOUBLE:
            return (
                f"is read as {type_name(attribute.type)}, but its buffer was filled from an array "
                f"of {source}; give that array the right dtype"
            )
    elif declared and attribute.integer != (declared[1].base != "float"):
        right = "glVertexAttribPointer" if attribute.integer else "glVertexAttribIPointer"
        return f"is of type {declared[1].name}, so its array must be set with {right}"
    return None


def mistakes(executable: Executable, array: VertexArray) -> Iterator[str]:
    for register, slot in _slots(executable.registers, array.enabled).items():
        if mistake := _mistake(executable, array, register, slot):
            yield f"{_describe(executable, register)} {mistake}"


def find_inputs(ctx: Context) -> Inputs:
    """The slow way to what is in `array.prepared`."""
    array, drawing = ctx.vertices.array, ctx.drawing
    reader, enabled = drawing.choice.reader, array.enabled
    pick = _picker(drawing.executable.registers, enabled & 1)
    key = reader, enabled, pick(array.divisors), pick(array.attributes)
    inputs = drawing.known_inputs.get(key)
    if inputs is None:
        if passing := _with_new_buffers(ctx, key):
            return passing
        inputs = _add_inputs(ctx, key, [])
    elif inputs.stale:
        inputs.resume()
    return remember(array.prepared, (reader, enabled), inputs, _MOST_PREPARED)


def _with_new_buffers(ctx: Context, whole_key: tuple[Any, ...]) -> Inputs | None:
    """Inputs for this draw alone, if it is among the first of a buffer's new contents.

    Many are replaced right after, and would not repay the making of their own.
    """
    new: list[Buffer] = []
    key = whole_key[:3]
    for attribute in whole_key[3]:
        buffer = attribute.buffer
        if buffer and buffer.first_draws and not buffer.mapped:
            if buffer not in new:
                new.append(buffer)
            place = attribute[:5], attribute.offset, new.index(buffer)
            key += place, buffer.size, buffer.extent, buffer.filled_from
        else:
            key += (attribute,)
    if not new or ctx.commands.is_observed:  # a capture shows buffers as buffers
        return None
    key += (ctx.vertices.array.ever_enabled,)
    inputs = ctx.drawing.known_inputs.get(key) or _add_inputs(ctx, key, new)
    if inputs.stale:
        inputs.resume()
    copies = inputs.copies
    copies.clear()
    for buffer in new:
        buffer.first_draws -= 1
        contents = buffer.own.bytes[: buffer.extent] if buffer.own else buffer.first_contents
        copies += contents, _PADDING[buffer.extent % SLOT_BYTES]
    return inputs


def _add_inputs(ctx: Context, key: tuple[Any, ...], new: list[Buffer]) -> Inputs:
    array, executable, known = ctx.vertices.array, ctx.drawing.executable, ctx.drawing.known_inputs
    for mistake in mistakes(executable, array):
        ctx.warn_once(mistake)
    if len(known) >= _KNOWN_INPUTS:
        next(iter(known.values())).drop()
    inputs = known[key] = Inputs(ctx, executable, array, key, new)
    return inputs

"""Runs a program over numpy arrays, on the reference interpreter."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from softgl.isa import interface
from softgl.isa.interpreter import Array, Interpreter, Resources
from softgl.isa.program import Program, Role, Stage
from softgl.isa.symbols import registers, shape
from softgl.isa.verifier import verify
from softgl.lanes import F32, U32

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from softgl.units.texture import Texture

_FIRST_PLACES = {Role.ATTRIBUTE: "v", Role.COLOR: "o", Role.UNIFORM: "c"}


def run(
    program: Program,
    values: Mapping[str, ArrayLike],
    *,
    textures: Mapping[int, Texture] | None = None,
    blocks: Mapping[int, bytes] | None = None,
) -> dict[str, Array]:
    """Run a program once for each row of its inputs.

    `values` has inputs, as (n,) or (n, components), and constants, by register ("v4", "c0") or by
    the program's own names. A constant of several rows fills the slots that follow. What is not
    given is zero. Arrays of dtype int32, uint32 or bool go in as integers, as does anything with
    an integer name's type; all else as float32. Every four rows make a 2 x 2 quad.

    The result has each output register, as (n, 4) float32 whose `.view` shows integers; each named
    output, with its own type; and "alive", if the program can kill.
    """
    verify(program)
    if program.geometry:
        raise ValueError("a geometry program has no one set of outputs; draw with it")
    if program.stage == Stage.KERNEL:
        raise ValueError(f"{program.name} is a kernel; launch it with softgl.compute.cuda.load")
    textures, usage = textures or {}, program.usage
    if missing := [f"s{use.slot}" for use in usage.samplers if use.slot not in textures]:
        raise ValueError(f"the program reads {', '.join(missing)}: give textures={{slot: texture}}")
    names = named_places(program)
    constants = np.zeros(4 * interface.MAX_CONSTANTS, U32)
    for symbol in program.symbols:
        if symbol.role == Role.UNIFORM:
            constants[4 * symbol.numbers[0] :][: len(symbol.numbers) - 1] = symbol.numbers[1:]
    given: dict[str, tuple[list[int], Array]] = {}
    for name, value in values.items():
        file, places, words = _locate(program, names, name, value)
        if file == "c":
            constants[places] = words[0]
        else:
            given[name] = places, words
    counts = {name: len(words) for name, (_, words) in given.items()}
    if len(set(counts.values())) > 1:
        raise ValueError(f"the inputs must have the same number of rows, not {counts}")
    count = next(iter(counts.values()), 1)
    inputs = np.zeros((4 * interface.FRAGMENT_INPUTS + 1, max(4, count + -count % 4)), U32)
    for places, words in given.values():
        inputs[places, :count] = words.T
    lanes = inputs[:-1].reshape(-1, 4, inputs.shape[1])  # the last row took what has no place
    machine = Interpreter(
        program, lanes, Resources(constants.reshape(-1, 4), textures, blocks or {})
    )
    machine.active[count:] = False
    machine.run()

    def outputs(places: list[int], dtype: Any) -> Array:
        words = np.stack([machine.output(*divmod(n, 4)) for n in places], axis=1)
        typed: Array = words[:count].view(dtype)
        return typed

    written = (n for n in range(interface.VERTEX_OUTPUTS) if usage.outputs >> 4 * n & 15)
    results = {f"o{n}": outputs([*range(4 * n, 4 * n + 4)], F32) for n in written}
    results |= {name: outputs(*rest) for name, (file, *rest) in names.items() if file == "o"}
    return results | {"alive": machine.active[:count]} if usage.kills else results


def named_places(program: Program) -> dict[str, tuple[str, list[int], Any]]:
    """Each symbol's register letter, the place of each of its scalars, and their dtype."""
    names = {}
    for symbol in program.symbols:
        form, first = shape(symbol.type), symbol.numbers[0]
        dtype = {"i": np.int32, "b": np.int32, "u": np.uint32}.get(symbol.type[:1], np.float32)
        if symbol.role == Role.VARYING:
            names[symbol.name] = "ov"[program.stage], list(symbol.numbers), dtype
        elif form and symbol.role in _FIRST_PLACES:
            slots = range(first, first + registers(symbol))
            places = [4 * slot + row for slot in slots for row in range(form.rows)]
            names[symbol.name] = _FIRST_PLACES[symbol.role], places, dtype
    return names


def _locate(
    program: Program, names: dict[str, tuple[str, list[int], Any]], name: str, value: ArrayLike
) -> tuple[str, list[int], Array]:
    """A value's register letter, its scalars' places, and its words as (rows, scalars)."""
    array = np.asarray(value)
    if name in names and names[name][0] != "o":
        file, places, dtype = names[name]
    elif match := re.fullmatch(r"([vc])(\d{1,9})", name):
        file, first = match[1], int(match[2])
        dtype = array.dtype if array.dtype in (np.int32, np.uint32) else F32
        if array.dtype == bool:
            array, dtype = -array.astype(np.int32), np.int32
        width = array.shape[-1] if array.ndim > (file == "v") else 1
        slots = range(first, first + (array.size // max(width, 1) if file == "c" else 1))
        inputs = (
            interface.VERTEX_INPUTS if program.stage == Stage.VERTEX else interface.FRAGMENT_INPUTS
        )
        if width > 4 or slots.stop > (interface.MAX_CONSTANTS if file == "c" else inputs):
            raise ValueError(f"an array of shape {array.shape} does not fit at {name}")
        places = [4 * slot + component for slot in slots for component in range(width)]
    else:
        known = "".join(f"{known}, " for known, (file, *_) in names.items() if file != "o")
        raise ValueError(
            f"the program takes no {name!r}; it takes {known}v0, v1, ... and c0, c1, ..."
        )
    rows = 1 if file == "c" or not array.ndim else len(array)
    if array.size != rows * len(places):
        raise ValueError(f"{name} takes {len(places)} numbers at a time, not shape {array.shape}")
    return file, places, array.astype(dtype).reshape(rows, len(places)).view(U32)

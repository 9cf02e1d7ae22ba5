"""A `__global__` function."""

from __future__ import annotations

import functools
from collections.abc import Mapping, Sequence
from itertools import count
from typing import Any

from softgl.compute.cuda import limits
from softgl.compute.cuda.arguments import Array, Bound, binder
from softgl.compute.cuda.launch import Launch
from softgl.isa import data, kernel
from softgl.isa.instruction import File
from softgl.isa.program import Program, Space
from softgl.jit.kernel_abi import kernel_routine

_LAUNCHES_KEPT = 64


class Kernel:
    """`kernel[blocks, threads, shared_bytes](*arguments)` runs it. `program` is its ISA code."""

    def __init__(
        self, program: Program, variables: Mapping[str, Array], check_races: bool, any_order: bool
    ) -> None:
        self.program, self.name, self.variables = program, program.name, variables
        self.check_races, self.any_order = check_races, any_order
        self.buffers = kernel.buffers(program)
        self.compiled = functools.cache(functools.partial(kernel_routine, program))
        # The numbers of the buffers that it writes; None for one that is chosen as it runs.
        self._written = {
            each.srcs[0].bits[0] if each.srcs[0].file == File.IMMEDIATE else None
            for each in program.instructions
            if each.opcode.startswith(("ST", "AT"))
        }
        parameters = {
            name: data.parse(kind)
            for space, name, kind, _ in program.declarations
            if space == Space.PARAMETER
        }
        self.parameters = tuple(parameters)
        self.words = sum(each.words for each in parameters.values())
        slots = (n for n in count() if self.buffers[n].space == Space.PARAMETER)
        self._binders = [
            binder(name, kind, lambda: next(slots) in self._written)
            for name, kind in parameters.items()
        ]
        self._shared_bytes = sum(size for _, space, size in self.buffers if space == Space.SHARED)
        self._launches: dict[Any, Launch] = {}

    def __repr__(self) -> str:
        return f"<kernel {self.name}({', '.join(self.parameters)})>"

    def __getitem__(self, configuration: Any) -> Launch:
        key = repr(configuration)  # which tells 2.0 from 2, and takes a list
        launch = self._launches.get(key)
        if launch is None:
            launch = Launch(self, *limits.checked(configuration, self._shared_bytes))
            if len(self._launches) >= _LAUNCHES_KEPT:
                self._launches = {}
            self._launches[key] = launch
        return launch

    def __call__(self, *arguments: Any) -> None:
        raise TypeError(f"a kernel needs a launch size: write {self.name}[blocks, threads](...)")

    def may_write(self, buffer: int) -> bool:
        return buffer in self._written or None in self._written

    def bind(self, arguments: Sequence[Any]) -> Bound:
        """Check the arguments, and lay them out."""
        if len(arguments) != len(self._binders):
            missing = ", ".join(f"'{name}'" for name in self.parameters[len(arguments) :])
            raise TypeError(
                f"{self.name}({', '.join(self.parameters)}) takes {len(self._binders)} arguments, "
                f"not {len(arguments)}{missing and f'; give {missing}'}"
            )
        bound = Bound()
        for bind, argument in zip(self._binders, arguments, strict=False):
            bind(argument, bound)
        return bound

"""Object names, and the group of contexts that share them."""

from __future__ import annotations

from array import array
from collections.abc import Callable
from operator import index
from typing import TYPE_CHECKING, Any, Generic, TypeVar
from weakref import WeakKeyDictionary, ref

import numpy as np

from softgl.gl import dirty
from softgl.gl.arrays import Array, as_values, deliver
from softgl.gl.entry import current_context
from softgl.gl.errors import InvalidOperation, InvalidValue, check_not_negative

if TYPE_CHECKING:
    from softgl.gl.buffer_objects import Buffer
    from softgl.gl.context import Context

T = TypeVar("T")
MOST_NAMES_AT_ONCE = 1 << 22


class Names(Generic[T]):
    """One kind of object by name. A generated name has no object until it is first bound."""

    def __init__(self, kind: str, generator: str) -> None:
        self.kind, self.generator = kind, generator  # "buffer" and "glGenBuffers", for messages
        self.objects: dict[int, T] = {}
        self.reserved: set[int] = set()
        self._last = 0

    def generate(self, n: int = 1, out: Array = None) -> Any:
        """The whole of a glGen* call: one name is returned as an int, and others as an array.

        No name is given twice, so that a stale one is an error and not a mix-up.
        """
        if n == 1 and out is None:
            name = self._last + 1
            while name in self.objects:
                name += 1
            self._last = name
            self.reserved.add(name)
            return name
        check_not_negative(n=n)
        if n > MOST_NAMES_AT_ONCE:
            raise InvalidValue(f"n is {n}; the limit is {MOST_NAMES_AT_ONCE} names a call")
        return deliver([self.generate() for _ in range(n)], np.uint32, out)

    def realize(self, name: int, make: Callable[[int], T], generated_only: bool = False) -> T:
        """The object to bind, made if this is the name's first use."""
        if name in self.objects:
            return self.objects[name]
        name = index(name)
        if name < 0 or (generated_only and name not in self.reserved):
            raise InvalidOperation(self.explain_missing(name))
        made = self.objects[name] = make(name)
        self.reserved.discard(name)
        return made

    def create(self, make: Callable[[int], T]) -> int:
        """A new name, which has its object from the start."""
        name: int = self.generate()
        self.realize(name, make)
        return name

    def existing(self, name: int, error: type[Exception] = InvalidOperation) -> T:
        found = self.objects.get(name)
        if found is None:
            raise error(self.explain_missing(name))
        return found

    def explain_missing(self, name: int) -> str:
        if name in self.reserved:
            return f"{self.kind} {name} does not exist until it has been bound once"
        if 0 < name <= self._last:
            return f"{self.kind} {name} has been deleted"
        return f"there is no {self.kind} {name}; names come from {self.generator}"

    def delete(self, n: Any, names: Array = None) -> list[T]:
        """Forget the names of a glDelete*(n, names) or (names) call; returns their objects."""
        deleted = []
        for name in listed(n, names):
            if name not in self.objects:
                self.reserved.discard(name)
            elif name:
                deleted.append(self.objects.pop(name))
        return deleted


def listed(n: Any, names: Array = None) -> list[int]:
    if names is None:
        n, names = None, n
    if type(names) is list and (n is None or n == len(names)):
        if len(names) == 1 and type(names[0]) is int:
            return names
        try:
            return array("I", names).tolist()
        except (TypeError, OverflowError):
            pass  # numpy takes more kinds of number, more slowly
    elif n is not None:
        check_not_negative(n=n)
    result: list[int] = as_values(names, np.uint32, n).tolist()
    return result


class ShareGroup:
    """The objects that contexts made with `share=` have in common."""

    def __init__(self) -> None:
        self._members: list[ref[Context]] = []  # a WeakSet is slow to go through
        self.has_one_member = True
        self.buffers: Names[Buffer] = Names("buffer", "glGenBuffers")
        self.programs: Names[Any] = Names("shader or program", "glCreateShader or glCreateProgram")
        self.assembly_programs: Names[Any] = Names("ARB program", "glGenProgramsARB")
        self.fences: Names[Any] = Names("sync object", "glFenceSync")
        self.lists: dict[int, Any] = {}
        self.labelled_lists: dict[int, object] = {}
        self.labels: WeakKeyDictionary[Any, str] = WeakKeyDictionary()

    @property
    def contexts(self) -> list[Context]:
        return [ctx for member in self._members if (ctx := member())]

    def join(self, ctx: Context) -> None:
        self._members = [ref(each) for each in (*self.contexts, ctx)]
        self.has_one_member = len(self._members) == 1

    def leave(self, ctx: Context) -> None:
        self._members = [ref(each) for each in self.contexts if each is not ctx]
        self.has_one_member = len(self._members) == 1

    def touch(self, bits: int) -> None:
        for member in self._members:
            if ctx := member():
                ctx.dirty |= bits
                if ctx is not current_context():
                    ctx.touched |= bits | dirty.TOUCHED

"""A kernel as the host sees it: the role and the element type of each parameter."""

from __future__ import annotations

from enum import Enum
from typing import NamedTuple

from softgl.lang.call_graph import CallGraph
from softgl.lang.shader import Function, Variable
from softgl.lang.types import VOID, Type

MAX_AXES = 4


class Role(Enum):
    """What a parameter is; the values are for messages."""

    CONSTANT = "constant"
    INPUT = "input stream"
    OUTPUT = "output stream"
    GATHER = "gather array"
    RESULT = "result"


class Gather(Type):
    """The type of `float g[][]`, whose `length` is its number of axes. It has no value."""

    __slots__ = ()

    def __init__(self, element: Type, axes: int) -> None:
        super().__init__(element.name + "[]" * axes, "gather")
        self.element, self.length = element, axes


class Parameter(Variable):
    """`extents` are those that a gather array is declared with, 0 where there is none."""

    __slots__ = ("extents", "role")

    role: Role
    extents: tuple[int, ...]

    @property
    def element(self) -> Type:
        return self.type.element if self.role is Role.GATHER else self.type


class Kernel(NamedTuple):
    name: str
    parameters: tuple[Parameter, ...]
    reduces: bool
    function: Function
    graph: CallGraph

    @classmethod
    def of(cls, function: Function, graph: CallGraph) -> Kernel | None:
        """None for a function that only kernels can call."""
        parameters = tuple(p for p in function.parameters if isinstance(p, Parameter))
        written = [p.role for p in parameters if p.direction != "in"]
        launches = function.qualifiers and function.result is VOID and function.body is not None
        if not (launches and written) or Role.CONSTANT in written:
            return None
        return cls(function.name, parameters, "reduce" in function.qualifiers, function, graph)

"""Recording a kernel: streams are inputs, constants are uniforms, gather arrays are blocks."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any, ClassVar

from softgl.ir.builder import Address, Builder, Scalar, Value
from softgl.ir.code import IN_RANGE, Uniforms
from softgl.ir.constants import ZERO, floats
from softgl.lang import tree
from softgl.lang.brook.checker import Indices, Position
from softgl.lang.brook.kernels import MAX_AXES, Gather, Kernel, Parameter, Role
from softgl.lang.diagnostics import Refusal
from softgl.lang.lowering.expressions import Place
from softgl.lang.lowering.statements import Lowering
from softgl.lang.shader import Variable
from softgl.lang.types import INT, Type

# A gather array's constants: for each axis, x first, its last index and its stride in words; then
# the word at which its first element lies.
GEOMETRY_WORDS = 2 * MAX_AXES + 1
_LARGEST_INT = (1 << 31) - 1
_ROUNDING = floats(0.25)  # Brook's allowance for an index that has come out a little low


def constant_words(parameter: Parameter) -> Iterator[int]:
    """Where each scalar lies, from the parameter's first slot. A vector or a row takes a slot."""
    if parameter.role is Role.GATHER:
        yield from range(GEOMETRY_WORDS)
    else:
        for slot, (_, leaf) in enumerate(parameter.type.leaves()):
            yield from range(4 * slot, 4 * slot + leaf.size)


def _no_globals(variable: Variable) -> tuple[Address, Type]:
    raise AssertionError(f"{variable} was not folded")


class KernelLowering(Lowering):
    """`vectors` lists the numbers of the inputs in groups that should share a register."""

    def __init__(self, kernel: Kernel) -> None:
        super().__init__(Builder(), _no_globals, kernel.graph)
        self.kernel = kernel
        self.vectors: list[range] = []
        self.inputs: dict[Parameter, list[int]] = {}
        self.positions: dict[Parameter, range] = {}
        self.uniforms: dict[Parameter, Uniforms] = {}
        self.gathers = [p for p in kernel.parameters if p.role is Role.GATHER]
        self._origins: dict[Variable, Parameter] = {p: p for p in kernel.parameters}
        self._whole: dict[Scalar, Scalar] = {}  # the exact integer behind each float of indexof
        first = 0
        for parameter in kernel.parameters:
            if parameter.role in (Role.CONSTANT, Role.GATHER):
                uniforms = self.uniforms[parameter] = Uniforms()
                uniforms.words = [first + word for word in constant_words(parameter)]
                first = (uniforms.words[-1] | 3) + 1
                if parameter.role is Role.CONSTANT:
                    bases = (t.base for _, t in parameter.type.leaves() for _ in range(t.size))
                    uniforms.booleans = {n for n, base in enumerate(bases) if base == "bool"}

    def map(self) -> list[Value]:
        """Records the kernel, and gives each output's value."""
        streams = [p for p in self.kernel.parameters if p not in self.uniforms]
        return self._run({parameter: self._read(parameter) for parameter in streams})

    def fold(self, count: int) -> list[Value]:
        """Records a reduction of `count` elements, as a tree that keeps their order."""
        stream, result = (self._with_role(role) for role in (Role.INPUT, Role.RESULT))
        values = [self._read(stream) for _ in range(count)]
        while len(values) > 1:
            pairs = zip(values[::2], values[1::2], strict=False)
            folded = [self._run({result: left, stream: right})[0] for left, right in pairs]
            values = folded + values[2 * len(folded) :]
        return values

    def _with_role(self, role: Role) -> Parameter:
        return next(parameter for parameter in self.kernel.parameters if parameter.role is role)

    def _new_inputs(self, count: int) -> range:
        first = self.vectors[-1].stop if self.vectors else 0
        self.vectors.append(range(first, first + count))
        return self.vectors[-1]

    def _read(self, stream: Parameter) -> Value:
        numbers = [n for _, leaf in stream.type.leaves() for n in self._new_inputs(leaf.size)]
        self.inputs.setdefault(stream, []).extend(numbers)
        return self.builder.input(numbers)

    def _run(self, streams: dict[Parameter, Value]) -> list[Value]:
        for parameter, uniforms in self.uniforms.items():
            place = self.places[parameter] = Place(Address(uniforms), parameter.type)
            if parameter.written:
                self._bind(parameter, self.read(place))
        for parameter, value in streams.items():
            self._bind(parameter, value)
        self.graph.check_size(self.kernel.function)
        self._inline(self.kernel.function)
        return [self.read(self.places[p]) for p in self.kernel.parameters if p.direction != "in"]

    def _call(self, node: tree.Call) -> Value:
        """A stream or a gather array that is handed on is still the kernel's own."""
        function = self.graph.definition(node.function, node.token)
        outer = self._origins
        self._origins = outer | {
            parameter: outer[variable]
            for parameter, argument in zip(function.parameters, node.arguments, strict=True)
            if (variable := tree.root_variable(argument)) and variable in outer
        }
        result = super()._call(node)
        self._origins = outer
        return result

    def _position(self, node: Position) -> Value:
        if self.kernel.reduces:
            raise Refusal(node.token, "a reduction has no indexof: it also folds its own results")
        stream = self._origins.get(node.stream)
        if stream is None or stream.role is not Role.INPUT:
            stream = self._with_role(Role.OUTPUT)
        if stream not in self.positions:
            numbers = [self._new_inputs(1).start for _ in range(MAX_AXES)]
            self.positions[stream] = range(numbers[0], numbers[-1] + 1)
        whole = self.builder.input(self.positions[stream])
        value = self.builder.op("I2F", whole)
        self._whole.update(zip(value, whole, strict=True))
        return value

    def converted(self, value: Value, source: Type, target: Type) -> Value:
        result = super().converted(value, source, target)
        if source.base == "float" and target.base in ("int", "uint"):
            return tuple(map(self._whole.get, value, result))
        return result

    def place(self, node: tree.Expression) -> Place:
        if isinstance(node, tree.Element) and isinstance(node.position, Indices):
            assert isinstance(node.base, tree.Reference)
            return self._gathered(self._origins[node.base.variable], node.position)
        return super().place(node)

    def _gathered(self, array: Parameter, indices: Indices) -> Place:
        assert isinstance(array.type, Gather)
        op, element = self.builder.op, array.type.element
        geometry = self.builder.load(Address(self.uniforms[array]), GEOMETRY_WORDS)
        whole = [n for part in indices.parts for n in self._index(self.value(part), part.type)]
        word: Value = geometry[-1:]
        for axis in reversed(range(array.type.length)):
            nearest = op("IMAX", op("IMIN", (whole[axis],), (geometry[axis],)), (ZERO,))
            word = op("IADD", word, op("IMUL", nearest, (geometry[MAX_AXES + axis],)))
        block = Uniforms(self.gathers.index(array))
        block.words = list(range(element.size + 1))
        value = self.builder.load(Address(block).element(word, 1, IN_RANGE), element.size)
        return Place(value, element)

    def _index(self, value: Value, type: Type) -> Value:
        if type.base == "uint":
            return self.builder.op("UMIN", value, (_LARGEST_INT,))
        if type.base == "int":
            return value
        # Truncation is as good as floor() here, since what is negative clamps to 0.
        rounded = super().converted(self.builder.op("ADD", value, _ROUNDING), type, INT)
        return tuple(map(self._whole.get, value, rounded))

    rules: ClassVar[dict[type, Callable[[Any, Any], Value]]] = {
        **Lowering.rules,
        tree.Call: _call,
        Position: _position,
    }

"""All that a call works out from its arrays' shapes and strides, so that it is done only once."""

from __future__ import annotations

import struct
from collections.abc import Callable, Sequence
from math import prod
from typing import Any

from softgl.compute.brook.arguments import CODES, Stream, bases, gather_of, named, stream_of
from softgl.compute.brook.iterators import Iter
from softgl.compute.brook.jobs import Axes, Job, Schedule
from softgl.device.memory import MAX_BYTES
from softgl.lang.brook import CompiledKernel, Kernel, Parameter, Role
from softgl.lang.brook.kernels import MAX_AXES

_MOST_FOLDED = 16  # elements that one run of a reduction's program folds into one
_FOLDED_SCALARS = 32


class Record:
    """The task's arguments: the job's address, two scratch areas', each parameter's, the blocks,
    and the constants. `values` are what `packing` takes, with zeros where a call fills them in.
    """

    SCRATCH = 1
    ARRAYS = 3

    def __init__(self, kernel: Kernel, compiled: CompiledKernel) -> None:
        self.blocks = self.ARRAYS + len(kernel.parameters)
        self.constants = self.blocks + 2 * len(compiled.gathers)
        self.starts: dict[Parameter, int] = {}  # where each one's constants are among the values
        codes, size, word = "Q" * self.constants, self.constants, 0
        for parameter, words in compiled.constants.items():
            self.starts[parameter] = size
            kinds = ["int"] * len(words) if parameter.role is Role.GATHER else bases(parameter.type)
            for place, base in zip(words, kinds, strict=True):
                codes += f"{4 * (place - word)}x{CODES[base]}"
                size, word = size + 1, place + 1
        self.packing = struct.Struct(f"={codes}{4 * (-word % 4)}x")
        self.values: list[Any] = [0] * size


class Plan:
    """Raises TypeError or ValueError if the arrays do not suit the kernel.

    `repacked` lists the gather arrays that must be copied first; if any, there is no schedule.
    """

    def __init__(
        self,
        kernel: Kernel,
        compiled: Callable[..., CompiledKernel],
        record: Record,
        arguments: Sequence[Any],
    ) -> None:
        self._kernel, self._compiled = kernel, compiled
        self.values = list(record.values)
        self.streams: dict[int, Stream] = {}  # by the number of the parameter
        self.blocks: list[tuple[int, int, int]] = []  # a value is an array's address plus an offset
        self.repacked: list[int] = []
        self.scratch = [0, 0]  # bytes
        self.schedule: Schedule | None = None
        self._iterators: dict[int, Iter] = {}
        for number, (parameter, value) in enumerate(zip(kernel.parameters, arguments, strict=True)):
            if parameter.role is Role.GATHER:
                self.streams[number] = gather_of(kernel, parameter, value)
                self._lay_out_gather(record, number)
            elif parameter.role is Role.INPUT and isinstance(value, Iter) and not kernel.reduces:
                self._iterators[number] = _checked_iterator(kernel, parameter, value)
            elif parameter.role is not Role.CONSTANT:
                self.streams[number] = stream_of(kernel, parameter, value)
        written = [n for n in self.streams if kernel.parameters[n].direction != "in"]
        bounds = {number: stream.bounds for number, stream in self.streams.items()}
        # Two arrays may overlap if the second's address less the first's is strictly in this range.
        self.hazards = [
            (
                output,
                other,
                bounds[output][0] - bounds[other][1],
                bounds[output][1] - bounds[other][0],
            )
            for output in written
            for other in self.streams
            if other not in written or other < output
        ]
        jobs = self._folds(written[0]) if kernel.reduces else self._map(written)
        if jobs and not self.repacked:
            self.schedule = Schedule(jobs, 8 * record.constants, 8 * record.blocks)

    def _lay_out_gather(self, record: Record, number: int) -> None:
        parameter, stream = self._kernel.parameters[number], self.streams[number]
        low, high = stream.bounds
        if prod(stream.shape) * 4 * len(stream.scalars) >= MAX_BYTES:
            raise ValueError(f"{named(self._kernel, parameter)} is past the limit of 4 GiB")
        steps = [s if n > 1 else 0 for n, s in zip(stream.shape, stream.strides, strict=True)]
        adjacent = stream.scalars == tuple(range(0, 4 * len(stream.scalars), 4))
        if high and (not adjacent or any(s % 4 for s in steps) or high - low >= MAX_BYTES):
            self.repacked.append(number)
            return
        unused = [0] * (MAX_AXES - len(steps))
        lasts, strides = [n - 1 for n in stream.shape[::-1]], [s // 4 for s in steps[::-1]]
        geometry, start = [*lasts, *unused, *strides, *unused, -low // 4], record.starts[parameter]
        self.values[start : start + len(geometry)] = geometry
        block = record.blocks + 2 * self._compiled().gathers.index(parameter)
        self.values[block + 1] = high - low
        self.blocks.append((block, Record.ARRAYS + number, low))

    def _map(self, outputs: list[int]) -> list[Job]:
        kernel, compiled = self._kernel, self._compiled()
        first, shape = kernel.parameters[outputs[0]], self.streams[outputs[0]].shape
        shapes = {number: each.shape for number, each in (self.streams | self._iterators).items()}
        streams = {n: p for n, p in enumerate(kernel.parameters) if p in compiled.inputs}
        for number, parameter in streams.items():
            _check_shape(kernel, parameter, shapes[number], first, shape)
        if not prod(shape):
            return []
        job = Job(compiled, prod(shape))
        for number, parameter in streams.items():
            own, inputs = shapes[number], compiled.inputs[parameter]

            def along(axis: int, own: tuple[int, ...] = own) -> Axes:
                return _resized(own, [int(n == axis) for n in range(len(own))], shape)

            if ramps := self._iterators.get(number):
                for component, (low, high) in enumerate(zip(ramps.low, ramps.high, strict=True)):
                    axis = ramps.axis_of(component)
                    job.ramp(along(axis), inputs[component], low, (high - low) / own[axis])
            else:
                _, strides, scalars = self.streams[number]
                job.load(_pointer(number), _resized(own, strides, shape), scalars, inputs)
            for component, input in enumerate(compiled.positions.get(parameter, ())):
                job.count(along(len(own) - 1 - component), input)
        job.shade()
        for number in outputs:
            _, strides, scalars = self.streams[number]
            axes = [*zip(shape, strides, strict=True)]
            job.store(_pointer(number), axes, scalars, compiled.outputs[kernel.parameters[number]])
        return [job]

    def _folds(self, result: int) -> list[Job]:
        """Fold the last axis first, a few elements at a time: the tree depends only on shapes."""
        kernel, target = self._kernel, self.streams[result]
        number = next(n for n, p in enumerate(kernel.parameters) if p.role is Role.INPUT)
        source, pointer = self.streams[number], _pointer(number)
        if prod(target.shape) == 1:
            target = Stream((1,) * len(source.shape), (0,) * len(source.shape), target.scalars)
        _check_blocks(kernel, number, source.shape, result, target.shape)
        if not prod(source.shape):
            return []
        if not source.shape:
            source, target = (each._replace(shape=(1,), strides=(0,)) for each in (source, target))
        size = len(source.scalars)
        most = min(max(_FOLDED_SCALARS // size, 2), _MOST_FOLDED)
        jobs: list[Job] = []
        area = 0
        while True:
            axis = max((n for n, e in enumerate(source.shape) if e != target.shape[n]), default=0)
            blocks = target.shape[axis]
            left = -(-source.shape[axis] // blocks // most)
            shape = (*source.shape[:axis], blocks * left, *source.shape[axis + 1 :])
            if shape == target.shape:
                route = pointer, _pointer(result)
                return jobs + self._fold_axis(source, target, route, axis, blocks, most)
            strides = tuple(4 * size * prod(shape[n + 1 :]) for n in range(len(shape)))
            partial = Stream(shape, strides, tuple(range(0, 4 * size, 4)))
            self.scratch[area] = max(self.scratch[area], partial.bounds[1])
            route = pointer, 8 * (Record.SCRATCH + area)
            jobs += self._fold_axis(source, partial, route, axis, blocks, most)
            source, pointer, area = partial, route[1], 1 - area

    def _fold_axis(
        self,
        source: Stream,
        target: Stream,
        route: tuple[int, int],
        axis: int,
        blocks: int,
        most: int,
    ) -> list[Job]:
        """Within each block along an axis, fold every `most` elements, and then those left over."""
        whole, rest = divmod(source.shape[axis] // blocks, most)

        def view(
            stream: Stream, first: int, groups: int, step: int, count: int
        ) -> tuple[Axes, list[int]]:
            axes, stride = [*zip(stream.shape, stream.strides, strict=True)], stream.strides[axis]
            pitch = stream.shape[axis] // blocks * stride
            axes[axis : axis + 1] = (blocks, pitch), (groups, step * stride)
            return axes, [
                (first * step + n) * stride + s for n in range(count) for s in stream.scalars
            ]

        jobs = []
        for first, groups, count in ((0, whole, most), (whole, 1, rest)):
            if groups and count:
                compiled = self._compiled(count)
                job = Job(compiled, prod(target.shape) // target.shape[axis] * blocks * groups)
                job.load(
                    route[0], *view(source, first, groups, most, count), *compiled.inputs.values()
                )
                job.shade()
                job.store(route[1], *view(target, first, groups, 1, 1), *compiled.outputs.values())
                jobs.append(job)
        return jobs


def _pointer(number: int) -> int:
    return 8 * (Record.ARRAYS + number)


def _resized(own: Sequence[int], strides: Sequence[int], shape: Sequence[int]) -> Axes:
    """The walk on which output i reads input floor(i * n_in / n_out), along each axis."""
    axes: list[tuple[int, int]] = []
    for extent, stride, wanted in zip(own, strides, shape, strict=True):
        if extent < wanted:
            axes += (extent, stride), (wanted // extent, 0)
        else:
            axes.append((wanted, stride * (extent // wanted)))
    return axes


def _checked_iterator(kernel: Kernel, parameter: Parameter, ramps: Iter) -> Iter:
    type = parameter.type
    if type.base != "float" or type.columns != 1 or type.rows != len(ramps.low):
        given = f"float{len(ramps.low)}".removesuffix("1")
        raise TypeError(f"{named(kernel, parameter)} cannot be an iterator over {given}")
    return ramps


def _check_shape(
    kernel: Kernel,
    parameter: Parameter,
    own: tuple[int, ...],
    output: Parameter,
    shape: tuple[int, ...],
) -> None:
    if own == shape:
        return
    if parameter.role is Role.OUTPUT:
        rule = "all outputs have one shape"
    elif len(own) != len(shape):
        rule = "they need as many axes; an axis of 1, as in array[None], repeats"
    elif any(
        a != b and (not (a and b) or (a % b and b % a)) for a, b in zip(own, shape, strict=True)
    ):
        rule = "along each axis, one extent must divide the other"
    else:
        return
    raise ValueError(
        f"{named(kernel, parameter)} has the shape {own}, and the output '{output.name}' has "
        f"{shape}: {rule}"
    )


def _check_blocks(
    kernel: Kernel, stream: int, own: tuple[int, ...], result: int, shape: tuple[int, ...]
) -> None:
    if len(own) != len(shape) or any(
        a and (not b or a % b) for a, b in zip(own, shape, strict=True)
    ):
        raise ValueError(
            f"{named(kernel, kernel.parameters[result])} has the shape {shape}, and "
            f"'{kernel.parameters[stream].name}' has {own}: the result needs as many axes, each of "
            "an extent that divides the input's"
        )

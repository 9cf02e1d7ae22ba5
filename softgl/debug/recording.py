"""Writing down what a command buffer is given, with the memory that it reads."""

from __future__ import annotations

import copy
from collections.abc import Callable, Hashable
from functools import partial
from typing import Any, NamedTuple, TypeVar, cast

from msgspec.structs import replace

from softgl import device
from softgl.debug import programs, records
from softgl.debug.checks import image_formats
from softgl.device.inputs import NO_BLOCKS, NO_TEXTURES
from softgl.gl.linkage import Executable
from softgl.isa import Program
from softgl.lang.link import saved

T = TypeVar("T")

UNNAMED = "an image"

_OPERATIONS: dict[str, Any] = {"copy": records.Copy, "blit": records.Blit}


class Origin(NamedTuple):
    """What GL knows of a binding, and the device does not."""

    label: str
    executable: Executable
    notes: tuple[str, ...]
    unset: Callable[[], tuple[str, ...]]


class Recorder:
    """Builds a capture a pass at a time. Memory is read just before the device reads it."""

    def __init__(self, label: Callable[[device.Image], str]) -> None:
        self.capture = records.Capture()
        self._label = label
        self._numbers: dict[Hashable, int] = {}  # where each thing is in its list in the capture
        self._texels: dict[device.Image, bytes] = {}  # what a replay would have in each image
        self._current: dict[Hashable, int] = {}  # what has been looked at for this pass
        self._written: set[device.Image] = set()

    def number(self, items: list[T], key: Hashable, make: Callable[[], T]) -> int:
        """Where something is in one of the capture's lists, to which it is added once."""
        if key not in self._numbers:
            item = make()
            self._numbers[key] = len(items)
            items.append(item)
        return self._numbers[key]

    def end_pass(self) -> None:
        self._texels.update({image: image.texels.tobytes() for image in self._written})
        self._written.clear()
        self._current.clear()

    def finish(self, window: device.Image | None) -> records.Capture:
        """Add what Python itself has written since the last pass to an image that is shown."""
        for image, number in self._numbers.items():  # a mipmap is made before it has an owner
            if isinstance(image, device.Image) and self.capture.images[number].label == UNNAMED:
                self.capture.images[number] = replace(
                    self.capture.images[number], label=self._label(image)
                )
        if window is not None and self.capture.calls:
            self.capture.window = self._image(window, len(self.capture.calls) - 1)
            self.end_pass()
        return self.capture

    def _buffer(self, storage: device.Storage) -> int:
        if storage not in self._current:
            contents = storage.bytes.tobytes()
            self._current[storage] = self.number(self.capture.buffers, contents, lambda: contents)
        return self._current[storage]

    def _image(self, image: device.Image, call: int, overwritten: bool = False) -> int:
        if image not in self._current:
            shape = image.format, image.width, image.height, image.layers, image.samples
            number = self._current[image] = self.number(
                self.capture.images,
                image,
                lambda: records.Image(self._label(image), *shape),  # type: ignore[arg-type]
            )
            if not overwritten:
                texels = image.texels.tobytes()
                if texels != (self._texels.get(image) or bytes(len(texels))):
                    self.capture.commands.append(records.Upload(call, number, texels))
                    self._texels[image] = texels
        return self._current[image]

    def _view(self, view: device.Attachment, call: int, overwritten: bool = False) -> records.View:
        return records.View(self._image(view.image, call, overwritten), *view[1:4])

    def _target(self, view: device.Attachment | None, call: int) -> records.View | None:
        if view is None:
            return None
        self._written.add(view.image)
        return self._view(view, call)

    def _shaders(self, origin: Origin) -> int:
        executable = origin.executable

        def code(program: Program) -> records.Code:
            return programs.stored(program, programs.symbols_of(executable.linked, program.stage))

        def make() -> records.Shaders:
            codes = code(executable.vertex), code(executable.fragment)
            link = saved.save(executable.request), executable.variant
            return records.Shaders(
                origin.label,
                *codes,
                *link,
                code(executable.geometry) if executable.geometry else None,
            )

        return self.number(self.capture.shaders, executable, make)

    def _setup(self, binding: _Binding, call: int) -> int:
        if binding in self._current:
            return self._current[binding]
        targets, pipeline, capture = binding.targets, binding.pipeline, self.capture
        setup = records.Setup(
            self._shaders(binding.origin),
            records.Targets(
                tuple(self._target(color, call) for color in targets.colors),
                self._target(targets.depth, call),
                self._target(targets.stencil, call),
                targets.layout[:2],
                targets.layers,
            ),
            self.number(capture.stages, pipeline.stages, lambda: records.Stages(*pipeline.stages)),
            tuple(
                records.Attribute(
                    a.register, a.format, self._buffer(a.storage) if a.storage else None, *a[3:]
                )
                for a in binding.vertices.attributes
            ),
            tuple(
                records.Texture(
                    slot,
                    texture.state.target,
                    tuple(self._image(level, call) for level in texture.levels),  # type: ignore[arg-type]
                    texture.sampler,
                )
                for slot, texture in binding.textures.textures.items()
            ),
            tuple(r and (self._buffer(r[0]), r[1], max(r[2], 0)) for r in binding.blocks.ranges),
            binding.origin.notes,
        )
        number = self._current[binding] = self.number(capture.setups, setup, lambda: setup)
        return number

    def draw(self, draw: records.Draw, binding: _Binding, indices: device.Storage | None) -> None:
        """Add a draw, filling in what depends on memory."""
        setup, buffer = self._setup(binding, draw.call), self._buffer(indices) if indices else None
        self.capture.commands.append(replace(draw, setup=setup, indices=buffer))

    def operation(self, call: int, operation: device.Operation) -> None:
        """One from the program's own memory is left out: its result is seen when it is needed."""
        kind, *arguments = operation.recipe
        views = [each for each in arguments if isinstance(each, device.Attachment)]
        formats = {image.format for image in operation.images} | {v.format for v in views}
        command: records.Command
        if kind == "fill":
            view, area, color, channels, bits = arguments
            image = view.image
            whole = area == (0, 0, image.width, image.height) and image.layers == 1
            destination = self._view(view, call, whole and all(channels) and bits & 0xFF == 0xFF)
            command = records.Fill(call, destination, area, tuple(color), tuple(channels), bits)
        elif kind == "copy" and len(operation.images) == 1:
            self.capture.commands.append(
                records.Read(call, self._view(views[0], call), operation.area)
            )
            return
        elif not formats <= image_formats() | {None} or not all(map(_is_own, operation.images)):
            return
        elif kind == "reduce":
            source, destination = (self._view(device.Attachment(i), call) for i in arguments[:2])
            command = records.Reduce(call, source, destination, arguments[2])
        else:
            fields = (
                self._view(a, call) if isinstance(a, device.Attachment) else a for a in arguments
            )
            command = _OPERATIONS[kind](call, *fields)
        self._written.add(operation.images[-1])
        self.capture.commands.append(command)


def _is_own(image: device.Image) -> bool:
    """Whether it has the padding of the device's own images, and so is not the program's memory."""
    return image.memory.nbytes > image.plane_bytes * image.layers * image.samples


class _Binding:
    def __init__(
        self,
        targets: device.Targets,
        pipeline: device.Pipeline,
        vertices: device.VertexInput,
        textures: device.TextureTable,
        blocks: device.UniformBlocks,
        origin: Origin,
    ) -> None:
        self.targets, self.pipeline, self.vertices = targets, pipeline, vertices
        self.textures, self.blocks, self.origin = textures, blocks, origin

    def frozen(self) -> _Binding:
        """With copies of the uniform blocks that may be changed before the pass runs."""
        if not self.blocks.inlined:
            return self
        twin = copy.copy(self)
        twin.blocks = device.UniformBlocks(
            [
                (device.Storage.holding(each[0].bytes[each[1] :][: each[2]]), 0, each[2])
                if each and each[0] not in self.blocks.storages
                else each
                for each in self.blocks.ranges
            ]
        )
        return twin


class RecordingBuffer(device.CommandBuffer):
    """A command buffer that does its work as usual, and tells a recorder of it."""

    is_observed = True

    def __init__(
        self, recorder: Recorder, call: Callable[[], int], origin: Callable[[], Origin]
    ) -> None:
        super().__init__()
        self.draw_count = 0
        self._recorder, self._call, self._origin = recorder, call, origin
        self._pending: list[Callable[[], None]] = []

    def bind(
        self,
        pipeline: device.Pipeline,
        vertices: device.VertexInput,
        textures: device.TextureTable = NO_TEXTURES,
        blocks: device.UniformBlocks = NO_BLOCKS,
        counter: device.Storage | None = None,
        dials: device.Dials | None = None,
    ) -> None:
        if dials:  # a capture has them among the stages
            pipeline = pipeline.dialled(dials)
        super().bind(pipeline, vertices, textures, blocks, counter)
        assert self.targets
        self._noted = _Binding(self.targets, pipeline, vertices, textures, blocks, self._origin())

    def draw(
        self,
        topology: int,
        constants: bytes | bytearray,
        first: int,
        count: int,
        instances: int = 1,
        indices: device.Storage | None = None,
        index_size: int = 0,
        base_vertex: int = 0,
        runs: device.Runs | None = None,
    ) -> bytes:
        shape = device.Topology(runs.topology if runs else topology)
        spans = (
            tuple(zip(runs.firsts.tolist(), runs.counts.tolist(), strict=True)) if runs else None
        )
        draw = records.Draw(
            self._call(), 0, shape, bytes(constants), int(first), int(count), int(instances), None,
            cast(Any, index_size), int(base_vertex), spans, self._noted.origin.unset(),
        )  # fmt: skip
        self._pending.append(partial(self._recorder.draw, draw, self._noted.frozen(), indices))
        self.draw_count += 1
        return super().draw(
            topology, constants, first, count, instances, indices, index_size, base_vertex, runs
        )

    def append(self, operation: device.Operation) -> None:
        self._pending.append(partial(self._recorder.operation, self._call(), operation))
        super().append(operation)

    def run(self, operation: device.Operation) -> None:
        self.flush()
        self._recorder.operation(self._call(), operation)
        super().run(operation)
        self._recorder.end_pass()

    def flush(self) -> None:
        pending, self._pending = self._pending, []
        for note in pending:
            note()
        try:
            super().flush()
        finally:
            self._recorder.end_pass()

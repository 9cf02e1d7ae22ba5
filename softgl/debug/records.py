"""What a capture holds. These types are also its stored form, which every later release must read.

A field may be added only with a default. The device's named tuples are stored by position, so they
may grow only at their ends. Numbers that name something are positions in the lists of `Capture`.
"""

from __future__ import annotations

from typing import Annotated, Literal

from msgspec import Meta, Struct

from softgl.device import DepthStencil, Multisample, Rasterizer, Topology, Viewport
from softgl.isa.program import Symbol
from softgl.isa.span import SourceFile
from softgl.lang.link.results import Variant
from softgl.units.blending import Blend
from softgl.units.formats import Format
from softgl.units.sampling import Filter, Sampler, Target

Count = Annotated[int, Meta(ge=0, lt=2**31)]
Size = Annotated[int, Meta(ge=0, lt=2**32)]
Signed = Annotated[int, Meta(ge=-(2**31), lt=2**31)]
Area = tuple[Signed, Signed, Signed, Signed]


class CaptureError(ValueError):
    """A file that is not a capture that this softgl can replay."""


class Record(Struct, frozen=True, forbid_unknown_fields=True):
    pass


class Place(Record, frozen=True):
    """A line of the user's Python."""

    file: str
    line: int
    text: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


class Call(Struct, array_like=True):
    text: str
    place: Count
    notes: tuple[str, ...] = ()  # its warnings and its error
    lost: str = ""  # why a call that is meant to draw gave the device nothing


class Image(Record, frozen=True):
    """It starts as zeros."""

    label: str
    format: Format
    width: Count
    height: Count
    layers: Count
    samples: Literal[1, 4]

    @property
    def bytes(self) -> int:
        return self.width * self.height * self.layers * self.samples * self.format.size


class View(Record, frozen=True):
    """A `device.Attachment`."""

    image: Count
    layer: Count = 0
    format: Format | None = None
    row: Count | None = None


class Code(Record, frozen=True):
    binary: bytes
    symbols: tuple[Symbol, ...]
    sources: tuple[SourceFile, ...]
    # For each instruction: its source, line, column and length.
    spans: tuple[tuple[Count, Count, Count, Count] | None, ...]


class Shaders(Record, frozen=True):
    """Replaying needs only the code. The link is repeated to see variables by name."""

    label: str
    vertex: Code
    fragment: Code
    request: bytes
    variant: Variant
    geometry: Code | None


class Targets(Record, frozen=True):
    colors: tuple[View | None, ...]
    depth: View | None
    stencil: View | None
    size: tuple[Count, Count]
    layers: Count

    @property
    def views(self) -> list[View]:
        return [view for view in (*self.colors, self.depth, self.stencil) if view]


class Stages(Record, frozen=True):
    viewport: Viewport
    rasterizer: Rasterizer
    tests: DepthStencil
    multisample: Multisample
    blends: tuple[Blend, ...]
    blend_color: tuple[float, float, float, float]


class Attribute(Record, frozen=True):
    """A `device.Attribute`."""

    register: Count
    format: Format
    buffer: Count | None
    offset: Size
    stride: Count
    divisor: Size
    size: Size


class Texture(Record, frozen=True):
    slot: Count
    target: Target
    levels: tuple[Count, ...]
    sampler: Sampler


class Setup(Record, frozen=True):
    """All that is bound for a draw."""

    shaders: Count
    targets: Targets
    stages: Count
    attributes: tuple[Attribute, ...]
    textures: tuple[Texture, ...]
    blocks: tuple[tuple[Count, Size, Size] | None, ...]  # buffer, offset and size
    notes: tuple[str, ...]  # what is probably a mistake, though GL allows it


class _Command(Record, frozen=True, tag=True):
    call: Count


class Draw(_Command, frozen=True):
    """The arguments of `CommandBuffer.draw`."""

    setup: Count
    topology: Topology
    constants: bytes
    first: Size
    count: Count
    instances: Count
    indices: Count | None
    index_size: Literal[0, 1, 2, 4]
    base_vertex: Signed
    runs: tuple[tuple[Count, Count], ...] | None  # each one's first and count
    unset: tuple[str, ...]  # uniforms that had never been given a value


class Upload(_Command, frozen=True):
    """What an image held when the frame first needed it, or after Python changed it."""

    image: Count
    texels: bytes


class Fill(_Command, frozen=True):
    destination: View
    area: Area
    color: tuple[float, float, float, float]
    write_mask: tuple[bool, bool, bool, bool]
    bit_mask: int


class Copy(_Command, frozen=True):
    source: View
    area: Area
    destination: View
    corner: tuple[Signed, Signed]
    flip: bool
    clamp: bool
    average: bool


class Blit(_Command, frozen=True):
    source: View
    source_box: Area
    destination: View
    destination_box: Area
    area: Area
    filter: Filter


class Reduce(_Command, frozen=True):
    source: View
    destination: View
    target: Target


class Read(_Command, frozen=True):
    """A copy to the program's own memory."""

    source: View
    area: Area


Command = Draw | Upload | Fill | Copy | Blit | Reduce | Read


class Capture(Struct, forbid_unknown_fields=True):
    places: list[Place] = []
    calls: list[Call] = []
    buffers: list[bytes] = []  # a buffer that changes becomes a new one
    images: list[Image] = []
    shaders: list[Shaders] = []
    stages: list[Stages] = []
    setups: list[Setup] = []
    commands: list[Command] = []
    window: Count | None = None  # the default framebuffer's colour

    def written(self, command: Command) -> list[View]:
        """The images that a command can change."""
        if isinstance(command, Draw):
            return self.setups[command.setup].targets.views
        if isinstance(command, Upload):
            return [View(command.image)]
        return [] if isinstance(command, Read) else [command.destination]

    def read(self, command: Command) -> list[int]:
        """The images that a command samples or copies."""
        if isinstance(command, Draw):
            return [n for texture in self.setups[command.setup].textures for n in texture.levels]
        return [] if isinstance(command, Upload | Fill) else [command.source.image]

    def place(self, command: Command) -> Place:
        return self.places[self.calls[command.call].place]

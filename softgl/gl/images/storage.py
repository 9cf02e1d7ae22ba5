"""The memory behind a texture level or a renderbuffer, and the ways in and out of it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, ClassVar
from weakref import ref

import numpy as np

from softgl import device
from softgl.device import transfers
from softgl.device.upload import upload
from softgl.gl import dirty
from softgl.gl.arrays import Bytes
from softgl.gl.errors import OutOfMemory, enum_name
from softgl.gl.images import limits, rgtc
from softgl.gl.images.formats import DEPTH, Aspect, InternalFormat
from softgl.tuples import NamedTuple
from softgl.units import pixels
from softgl.units.formats import Kind

if TYPE_CHECKING:
    from softgl.gl.context import Context
    from softgl.gl.images.bindings import Binding
    from softgl.gl.images.client_pixels import Plane
    from softgl.gl.images.framebuffers import Framebuffer
    from softgl.units.sampling import Target

_OVERHEAD = 1 << 12


class Storage:
    """An image for each aspect of the format. Until `allocate`, it is only a description."""

    __slots__ = (
        "__weakref__", "blocks", "border", "fixed_locations", "format",
        "handed_down", "images", "last_copy", "last_job",
        "samples", "size", "spare_bytes", "weight",
    )  # fmt: skip
    last_job: int  # that may have used it, while it is a spare
    weight: int  # the memory that it takes, with the objects around it

    def __init__(
        self,
        format: InternalFormat,
        size: tuple[int, ...],
        samples: int = 0,
        fixed_locations: bool = True,
        border: int = 0,
    ) -> None:
        self.format = format
        self.size = size  # width, height and layers, with the border
        self.border = border  # texels at each end of the axes that mipmaps shrink
        self.samples, self.fixed_locations = samples, fixed_locations
        self.images: dict[Aspect, device.Image] = {}
        self.blocks: Bytes | None = None
        self.spare_bytes = 0  # what it counts for among the `Spares`, once it has been one
        self.last_copy: tuple[Any, ...] = ()  # what `read_pixels` has prepared
        # By `Spares`: a texture's state, its Binding, and its other levels.
        self.handed_down: tuple[tuple[Any, ...], Binding, dict[int, Storage]] | None = None

    @property
    def byte_count(self) -> int:
        texel = 0
        for stored in self.format.parts.values():
            texel += stored.size
        width, height, layers = self.size
        return width * height * layers * (self.samples or 1) * texel

    @property
    def fits_in_memory(self) -> bool:
        return self.byte_count <= limits.IMAGE_BYTES

    def allocate(self, ctx: Context | None = None) -> Storage:
        """Give the context where it may be let go of while recorded draws still use it."""
        size = self.byte_count
        if size > limits.IMAGE_BYTES:
            raise OutOfMemory(
                f"{' x '.join(map(str, self.size))} texels of {enum_name(self.format.enum)} take "
                f"{size} bytes; the limit for one image is {limits.IMAGE_BYTES}"
            )
        if ctx:
            ctx.commands.retain(size)
        width, height, layers = self.size
        self.weight = _OVERHEAD
        for aspect, stored in self.format.parts.items():
            self.images[aspect] = device.Image(stored, width, height, layers, self.samples or 1)
            self.weight += self.images[aspect].memory.size
        if self.format.compressed:
            self.blocks = np.zeros(
                rgtc.blocks_shape(self.size, self.format.channel_count), np.uint8
            )
        return self

    def erase(self) -> None:
        """Be as `allocate` left it. No recorded work may use it."""
        for image in self.images.values():
            image.erase()
        if self.blocks is not None:
            self.blocks.fill(0)

    def write(self, ctx: Context, place: tuple[int, int, int], planes: dict[Aspect, Plane]) -> None:
        """Convert pixels into the box that starts at `place`. sRGB values are taken as they are."""
        for aspect, (texels, given) in planes.items():
            if aspect not in self.images or not texels.size:
                continue
            if self.format.compressed:
                plain = pixels.convert(texels, given, self.format.parts[aspect])
                self.write_blocks(ctx, place, rgtc.compress(plain.view(self._channel_type)))
            else:
                upload(ctx.commands, self.images[aspect], place, texels, given, aspect is DEPTH)

    @property
    def _channel_type(self) -> type[np.int8 | np.uint8]:
        return np.int8 if self.format.parts[Aspect.COLOR].kind is Kind.SNORM else np.uint8

    def write_blocks(self, ctx: Context, place: tuple[int, int, int], blocks: Bytes) -> None:
        assert self.blocks is not None
        x, y, z = place
        _region(self.blocks, (x // rgtc.BLOCK, y // rgtc.BLOCK, z), blocks)[:] = blocks
        texels = rgtc.decompress(blocks, self._channel_type is np.int8).view(np.uint8)
        image = self.images[Aspect.COLOR]
        upload(
            ctx.commands,
            image,
            place,
            texels[:, : image.height - y, : image.width - x],
            image.format,
        )

    def reduce_from(self, ctx: Context, larger: Storage, target: Target) -> None:
        """Become the next mipmap level after `larger`."""
        for aspect, image in self.images.items():
            ctx.commands.submit(transfers.reduce(larger.images[aspect], image, target))
            if self.format.compressed:
                ctx.commands.settle(image)
                blocks = rgtc.compress(image.texels.view(self._channel_type))
                self.write_blocks(ctx, (0, 0, 0), blocks)


def _region(array: Bytes, place: tuple[int, int, int], like: Bytes) -> Bytes:
    (x, y, z), (slices, rows, columns) = place, like.shape[:3]
    return array[z : z + slices, y : y + rows, x : x + columns]


class Surface(NamedTuple):
    """One layer of a storage; with `row`, one layer of a 1D array."""

    storage: Storage
    layer: int = 0
    row: int | None = None

    @property
    def size(self) -> tuple[int, int]:
        return self.storage.size[0], self.storage.size[1] if self.row is None else 1

    def view(self, aspect: Aspect, srgb: bool = False) -> device.Attachment:
        """Without `srgb`, an sRGB image is read and written as plain numbers."""
        image = self.storage.images[aspect]
        seen_as = image.format if srgb else image.format.without_srgb()
        return device.Attachment(image, self.layer, seen_as, self.row)


class Attachable:
    """A texture or a renderbuffer."""

    kind: ClassVar[str]
    target = 0  # a texture's

    def __init__(self, name: int) -> None:
        self.name = name
        self.deleted = False
        self.framebuffers: set[ref[Framebuffer]] = set()  # that it has ever been attached to

    def __str__(self) -> str:
        return f"{self.kind} {self.name}"

    def storage_at(self, level: int, face: int) -> Storage | None:
        raise NotImplementedError

    def attached_to(self, framebuffer: Framebuffer) -> None:
        """A WeakSet would be slow to make and to go through."""
        self.framebuffers.add(ref(framebuffer, self.framebuffers.discard))

    def storage_changed(self, ctx: Context) -> None:
        for each in tuple(self.framebuffers):
            if framebuffer := each():
                framebuffer.forget_images()
                ctx.touch(dirty.TARGETS)

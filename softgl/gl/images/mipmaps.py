"""glGenerateMipmap, and the GL_GENERATE_MIPMAP parameter that calls it for you."""

from __future__ import annotations

from itertools import product
from typing import TYPE_CHECKING

from softgl.gl.entry import entry_point
from softgl.gl.errors import InvalidOperation, check_enum, enum_name
from softgl.gl.images.formats import Aspect
from softgl.gl.images.levels import Level, storage_for
from softgl.gl.images.storage import Storage
from softgl.gl.images.textures import SHAPES, Shape, Texture

if TYPE_CHECKING:
    from softgl.gl.context import Context

_TARGETS = tuple(target for target, shape in SHAPES.items() if shape.shrinking)


def _obstacle(texture: Texture) -> str | None:
    """Why the texture's mipmaps cannot be made."""
    used = texture.level_range()
    if not used:
        return f"level {used.start} of {texture} has no image; call glTexImage first"
    base = texture.faces[0][used.start]
    if any(face.get(used.start) is not base for face in texture.faces):
        return f"the six faces of {texture} must all be given, in one size and format"
    if base.format.is_integer or Aspect.STENCIL in base.format.parts:
        return f"{texture} is {enum_name(base.format.enum)}, which cannot be filtered"
    return None


def _reduce_framed(ctx: Context, shape: Shape, larger: Storage, smaller: Storage) -> None:
    """The inside, and each side and corner of the border, shrinks by itself."""
    (aspect,) = larger.images
    old, new = larger.images[aspect], smaller.images[aspect]
    ctx.commands.settle(old)
    ctx.commands.settle(new)
    for cuts in product((slice(1), slice(1, -1), slice(-1, None)), repeat=shape.shrinking):
        box = (slice(None),) * (3 - shape.shrinking) + cuts
        views = old.texels[box], new.texels[box]
        whole, half = (Storage(larger.format, view.shape[2::-1]).allocate() for view in views)
        whole.images[aspect].texels[:] = views[0]
        half.reduce_from(ctx, whole, shape.device)
        ctx.commands.settle(half.images[aspect])
        views[1][:] = half.images[aspect].texels
    new.note_change()


def _next_storage(
    ctx: Context, texture: Texture, base: Storage, number: int, steps: int
) -> Storage:
    """One that came with a spare is as good as new, since all of it is about to be written."""
    size = texture.level_size(base, steps)
    spare = base.handed_down[2].get(number) if base.handed_down else None
    if spare and spare.size == size and spare.format is base.format and not spare.border:
        return spare
    return storage_for(ctx, texture, number, base.format, size, base.border)


def _generate(ctx: Context, texture: Texture) -> None:
    used, shape = texture.level_range(), texture.shape
    base = larger = texture.faces[0][used.start]
    chain = {}  # all are allocated first, so that running out of memory changes nothing
    for number in used[1:]:
        chain[number] = _next_storage(ctx, texture, base, number, number - used.start)
    for number, smaller in chain.items():
        if base.border:
            _reduce_framed(ctx, shape, larger, smaller)
        else:
            smaller.reduce_from(ctx, larger, shape.device)
        for face in range(len(texture.faces)):
            texture.define(ctx, face, number, smaller)
        larger = smaller


def after_change(ctx: Context, level: Level) -> None:
    """Every call that changes a level's texels ends with this."""
    texture = level.texture
    wanted = texture.parameters.generate_mipmap and level.number == texture.parameters.base_level
    if wanted and not _obstacle(texture):
        _generate(ctx, texture)


@entry_point
def glGenerateMipmap(ctx: Context, target: int) -> None:
    texture = ctx.textures.current(check_enum("target with mipmaps", target, _TARGETS))
    if obstacle := _obstacle(texture):
        raise InvalidOperation(obstacle)
    _generate(ctx, texture)

"""glPixelTransfer and glPixelMap: arithmetic on pixels as they are uploaded, copied or read."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from softgl.gl import enums as gl
from softgl.gl.arrays import Array, as_values, deliver
from softgl.gl.entry import entry_point
from softgl.gl.errors import InvalidValue, bad_enum, check_enum, enum_name
from softgl.gl.images import limits
from softgl.gl.images.formats import Aspect
from softgl.gl.images.pixel_buffers import pack_buffer_bytes, unpack_buffer_bytes
from softgl.gl.state import Group, query, variable
from softgl.tuples import NamedTuple

if TYPE_CHECKING:
    from softgl.gl.context import Context


class TransferModes(NamedTuple):
    red_scale: float = 1.0
    green_scale: float = 1.0
    blue_scale: float = 1.0
    alpha_scale: float = 1.0
    red_bias: float = 0.0
    green_bias: float = 0.0
    blue_bias: float = 0.0
    alpha_bias: float = 0.0
    depth_scale: float = 1.0
    depth_bias: float = 0.0
    index_shift: int = 0
    index_offset: int = 0
    map_color: bool = False
    map_stencil: bool = False


_IDENTITY = TransferModes()
_MODES = {getattr(gl, "GL_" + mode.upper()): mode for mode in TransferModes._fields}
_COLOR_MAPS = tuple(getattr(gl, f"GL_PIXEL_MAP_{c}_TO_{c}") for c in "RGBA")
_INDEX_MAPS = (gl.GL_PIXEL_MAP_I_TO_I, gl.GL_PIXEL_MAP_S_TO_S)  # their entries are integers
_PALETTE_MAPS = tuple(getattr(gl, f"GL_PIXEL_MAP_I_TO_{c}") for c in "RGBA")
_MAPS = (*_INDEX_MAPS, *_PALETTE_MAPS, *_COLOR_MAPS)


class PixelTransfer(Group, path="pixel_transfer", attrib=gl.GL_PIXEL_MODE_BIT):
    modes: TransferModes = variable(_IDENTITY)

    def __init__(self) -> None:
        super().__init__()
        self.maps: dict[int, tuple[float, ...]] = dict.fromkeys(_MAPS, (0.0,))

    @property
    def active(self) -> bool:
        return self.modes is not _IDENTITY and self.modes != _IDENTITY

    def apply(self, aspect: Aspect, values: NDArray[Any]) -> NDArray[Any]:
        """Transform an array whose last axis is RGBA, with depth or stencil in red."""
        modes = self.modes
        if aspect is Aspect.STENCIL:
            return self._stencil(values)
        if values.dtype.kind != "f" or not self.active:
            return values
        if aspect is Aspect.DEPTH:
            scale, bias = np.array([modes.depth_scale, modes.depth_bias], np.float32)
        else:
            scale, bias = np.array([modes[:4], modes[4:8]], np.float32)
        # Along whole rows, since numpy is slow along short axes.
        columns = values.shape[-2]
        rows = values.reshape(*values.shape[:-2], 4 * columns) * np.tile(scale, columns)
        rows += np.tile(bias, columns)
        result: NDArray[np.float32] = rows.reshape(values.shape)
        if modes.map_color and aspect is Aspect.COLOR:
            for channel, name in enumerate(_COLOR_MAPS):
                table = np.array(self.maps[name], np.float32)
                position = np.nan_to_num(result[..., channel]).clip(0, 1) * (len(table) - 1)
                result[..., channel] = table[np.rint(position).astype(np.intp)]
        return result

    def look_up(self, values: NDArray[Any]) -> NDArray[np.float32]:
        """The colours of the indices that are in red. Scale and bias do not apply to them."""
        indices = self._shifted(values[..., 0])
        tables = (np.array(self.maps[name], np.float32) for name in _PALETTE_MAPS)
        return np.stack([table[indices % len(table)] for table in tables], -1)

    def _shifted(self, values: NDArray[Any]) -> NDArray[np.int64]:
        """A float index has a fraction, which a shift to the left brings into its whole part."""
        scale = 2.0 ** min(max(self.modes.index_shift, -32), 32)
        with np.errstate(invalid="ignore"):
            indices = np.nan_to_num(np.floor(values.astype(np.float64) * scale) % 2**32)
        return np.asarray(indices, np.int64) + self.modes.index_offset % 2**32

    def _stencil(self, values: NDArray[Any]) -> NDArray[np.uint32]:
        if values.dtype.kind != "f" and not self.active:
            return values.view(np.uint32)
        indices = self._shifted(values)
        if self.modes.map_stencil:
            table = np.array(self.maps[gl.GL_PIXEL_MAP_S_TO_S]).astype(np.int64)
            indices = table[indices % len(table)]
        return indices.astype(np.uint32)


def _declare_queries() -> None:
    def declare_mode(pname: int, mode: str) -> None:
        query(pname, lambda ctx: getattr(ctx.pixel_transfer.modes, mode))

    def declare_map(name: int) -> None:
        query(
            getattr(gl, enum_name(name) + "_SIZE"), lambda ctx: len(ctx.pixel_transfer.maps[name])
        )

    for pname, mode in _MODES.items():
        declare_mode(pname, mode)
    for name in _MAPS:
        declare_map(name)


@entry_point
def glPixelTransferf(ctx: Context, pname: int, param: float) -> None:
    _set_mode(ctx, pname, param)


@entry_point
def glPixelTransferi(ctx: Context, pname: int, param: int) -> None:
    _set_mode(ctx, pname, param)


def _set_mode(ctx: Context, pname: int, param: float) -> None:
    if pname not in _MODES:
        raise bad_enum("pixel transfer mode", pname)
    mode = _MODES[pname]
    value = type(getattr(_IDENTITY, mode))(param)
    ctx.pixel_transfer.modes = ctx.pixel_transfer.modes._replace(**{mode: value})


def _full_scale(name: int, dtype: DTypeLike) -> float:
    """The entry of this type that stands for 1."""
    is_scaled = name not in _INDEX_MAPS and np.dtype(dtype).kind == "u"
    return 2.0 ** (8 * np.dtype(dtype).itemsize) - 1 if is_scaled else 1.0


def _map_setter(dtype: DTypeLike) -> Callable[[Context, int, int, Array], None]:
    def set_map(ctx: Context, map: int, mapsize: int, values: Array) -> None:
        check_enum("pixel map", map, _MAPS)
        if not 1 <= mapsize <= limits.PIXEL_MAP_SIZE:
            raise InvalidValue(f"mapsize is {mapsize}; it must be 1 to {limits.PIXEL_MAP_SIZE}")
        if map not in _COLOR_MAPS and mapsize & (mapsize - 1):
            raise InvalidValue(f"mapsize is {mapsize}; a map of indices needs a power of two")
        stored = unpack_buffer_bytes(ctx, values, mapsize * np.dtype(dtype).itemsize, dtype)
        given = as_values(values, dtype, mapsize) if stored is None else stored.view(dtype)
        entries = np.nan_to_num(given.astype(np.float64) / _full_scale(map, dtype))
        entries = entries.clip(0, 2**32 - 1 if map in _INDEX_MAPS else 1)
        ctx.pixel_transfer.maps[map] = tuple(entries.tolist())

    return set_map


def _map_getter(dtype: DTypeLike) -> Callable[..., Any]:
    def get_map(ctx: Context, map: int, values: Array = None) -> Any:
        entries = np.array(ctx.pixel_transfer.maps[check_enum("pixel map", map, _MAPS)])
        if np.dtype(dtype).kind == "u":
            entries = np.rint(entries * _full_scale(map, dtype))
        stored = pack_buffer_bytes(ctx, values, len(entries) * np.dtype(dtype).itemsize, dtype)
        return deliver(entries, dtype, values if stored is None else stored.view(dtype))

    return get_map


glPixelMapfv = entry_point(_map_setter(np.float32), "glPixelMapfv")
glPixelMapuiv = entry_point(_map_setter(np.uint32), "glPixelMapuiv")
glPixelMapusv = entry_point(_map_setter(np.uint16), "glPixelMapusv")
glGetPixelMapfv = entry_point(_map_getter(np.float32), "glGetPixelMapfv")
glGetPixelMapuiv = entry_point(_map_getter(np.uint32), "glGetPixelMapuiv")
glGetPixelMapusv = entry_point(_map_getter(np.uint16), "glGetPixelMapusv")
_declare_queries()

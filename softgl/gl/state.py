"""How state is declared, once, for glGet, glEnable and the attribute stacks.

    class Fog(Group, attrib=gl.GL_FOG_BIT, dirty=dirty.PROGRAM, path="classic.fog"):
        enabled: bool = switch(gl.GL_FOG)
        density: float = variable(1.0, gl.GL_FOG_DENSITY)

`path` is where a context keeps the group: here `ctx.classic.fog`. State with another shape (per
light, per texture unit) uses `query` and `capability`, and overrides `save` and `restore`.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from operator import attrgetter
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar, cast

from softgl.gl import enums as gl
from softgl.gl.dirty import AMOUNTS, PIPELINE, PROGRAM, SETTINGS
from softgl.tuples import NamedTuple

if TYPE_CHECKING:
    from softgl.gl.context import Context

T = TypeVar("T")
Getter = Callable[["Context"], Any]


class Query(NamedTuple):
    """`get` gives a number, a sequence, or a (4, 4) array in the order that GL returns it."""

    get: Getter
    normalized: bool  # a colour, depth or normal: as an integer, 1.0 is the largest there is


class Capability(NamedTuple):
    get: Callable[[Context], bool]
    set: Callable[[Context, bool], None]


QUERIES: dict[int, Query] = {}
INDEXED_QUERIES: dict[int, Callable[[Context, int], Any]] = {}
POINTER_QUERIES: dict[int, Getter] = {}
STRINGS: dict[int, Getter] = {}
CAPABILITIES: dict[int, Capability] = {}
GROUPS: list[type[Group]] = []


def query(pname: int, get: Getter, normalized: bool = False) -> None:
    """Let glGet answer `pname`."""
    QUERIES[pname] = Query(get, normalized)


def constants(values: dict[int, Any]) -> None:
    """Let glGet answer with values that never change, such as limits."""
    for pname, value in values.items():
        query(pname, _constant(value))


def _constant(value: Any) -> Getter:
    return lambda _ctx: value


def capability(
    cap: int, get: Callable[[Context], bool], set: Callable[[Context, bool], None]
) -> None:
    """Let glEnable, glDisable, glIsEnabled and glGet take `cap`. `set` marks what is dirty."""
    CAPABILITIES[cap] = Capability(get, set)
    query(cap, get)


class _Field(NamedTuple):
    default: Any
    pnames: tuple[int, ...]
    attrib: int | None
    normalized: bool = False
    is_switch: bool = False
    dirty: int = 0


def variable(
    default: T, *pnames: int, attrib: int | None = None, normalized: bool = False, dirty: int = 0
) -> T:
    """An immutable value that glGet gives for `pnames`. `attrib` replaces the group's.

    `dirty` adds to the group's, unless it is AMOUNTS, which takes its place.
    """
    return cast(T, _Field(default, pnames, attrib, normalized, dirty=dirty))


def switch(cap: int, default: bool = False, attrib: int | None = None, dirty: int = 0) -> bool:
    """What glEnable(cap) sets. GL_ENABLE_BIT saves it too. The rest is as for a `variable`."""
    return cast(bool, _Field(default, (cap,), attrib, is_switch=True, dirty=dirty))


class Group:
    """Related state. `attrib` is its glPushAttrib bit (glPushClientAttrib's, with `client`)."""

    attrib: ClassVar[int]
    client: ClassVar[bool]
    dirty: ClassVar[int]
    path: ClassVar[str]
    of: ClassVar[Getter]
    _defaults: ClassVar[dict[str, Any]]
    _attribs: ClassVar[dict[str, int]]
    _dirties: ClassVar[dict[str, int]]
    _effects: ClassVar[dict[str, tuple[int, str]]]  # bits, and any key in `Context.changed`

    def __init_subclass__(
        cls, *, path: str, attrib: int = 0, dirty: int = 0, client: bool = False
    ) -> None:
        cls.of, cls.attrib, cls.dirty, cls.client = attrgetter(path), attrib, dirty, client
        cls.path, cls._defaults, cls._attribs, cls._dirties, cls._effects = path, {}, {}, {}, {}
        for name, field in list(vars(cls).items()):
            if isinstance(field, _Field):
                delattr(cls, name)
                cls._declare(path, name, field)
        GROUPS.append(cls)

    @classmethod
    def _declare(cls, path: str, name: str, field: _Field) -> None:
        cls._defaults[name] = field.default
        cls._attribs[name] = cls.attrib if field.attrib is None else field.attrib
        cls._dirties[name] = dirties = (
            AMOUNTS if field.dirty == AMOUNTS else cls.dirty | field.dirty
        )
        key = f"{path}.{name}" if dirties & (PROGRAM | PIPELINE) else ""
        cls._effects[name] = (dirties & ~(PROGRAM | PIPELINE) | SETTINGS if key else dirties), key
        get = attrgetter(f"{path}.{name}")
        if not field.is_switch:
            for pname in field.pnames:
                query(pname, get, field.normalized)
            return

        group_of = cls.of

        def set_switch(ctx: Context, on: bool) -> None:
            group_of(ctx).change(ctx, name, on)

        cls._attribs[name] |= gl.GL_ENABLE_BIT
        capability(field.pnames[0], get, set_switch)

    def __init__(self) -> None:
        for name, default in self._defaults.items():
            setattr(self, name, default)

    def change(self, ctx: Context, name: str, value: Any) -> None:
        """Set a field. Setting the value that it has costs the next draw nothing."""
        if getattr(self, name) != value:
            bits, key = self._effects[name]
            ctx.dirty |= bits
            if key:
                ctx.changed[key] = value
            setattr(self, name, value)  # last, since Ctrl-C lands after a call

    @staticmethod
    @cache
    def fields_that_dirty(bit: int) -> Getter:
        """What gives a context's values of all the fields, in any group, that set this bit."""
        return attrgetter(
            *(
                f"{kind.path}.{name}"
                for kind in GROUPS
                for name, bits in kind._dirties.items()
                if bits & bit
            )
        )

    def is_setting(self, name: str) -> bool:
        """Whether `Settings` stand for a field. Whoever writes such a one must see to them."""
        return bool(self._effects[name][1])

    def dirtied_by(self, name: str) -> int:
        return self._effects[name][0]

    def save(self, mask: int) -> dict[str, Any]:
        """What a push of these attribute bits keeps of this group."""
        return {name: getattr(self, name) for name, bits in self._attribs.items() if bits & mask}

    def restore(self, ctx: Context, saved: dict[str, Any]) -> None:
        for name, value in saved.items():
            self.change(ctx, name, value)

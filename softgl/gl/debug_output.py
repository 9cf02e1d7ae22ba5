"""KHR_debug: messages, groups and labels."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from softgl.gl import enums as gl
from softgl.gl import limits
from softgl.gl.arrays import Array, as_text, as_values, deliver, deliver_text, writable_bytes
from softgl.gl.debug_log import MESSAGE_LENGTH, Message, Rule
from softgl.gl.entry import entry_point
from softgl.gl.errors import (
    InvalidOperation,
    InvalidValue,
    StackOverflow,
    StackUnderflow,
    check_enum,
    check_not_negative,
    enum_name,
)
from softgl.gl.programs import Program
from softgl.gl.shaders import Shader, c_length
from softgl.gl.state import POINTER_QUERIES, capability, query

if TYPE_CHECKING:
    from softgl.gl.context import Context

_USER_SOURCES = (gl.GL_DEBUG_SOURCE_APPLICATION, gl.GL_DEBUG_SOURCE_THIRD_PARTY)
_SOURCES = range(gl.GL_DEBUG_SOURCE_API, gl.GL_DEBUG_SOURCE_OTHER + 1)
_TYPES = (
    *range(gl.GL_DEBUG_TYPE_ERROR, gl.GL_DEBUG_TYPE_OTHER + 1),
    *range(gl.GL_DEBUG_TYPE_MARKER, gl.GL_DEBUG_TYPE_POP_GROUP + 1),
)
_SEVERITIES = (
    *range(gl.GL_DEBUG_SEVERITY_HIGH, gl.GL_DEBUG_SEVERITY_LOW + 1),
    gl.GL_DEBUG_SEVERITY_NOTIFICATION,
)
_OBJECTS: dict[int, Callable[[Context], dict[int, Any]]] = {
    gl.GL_BUFFER: lambda ctx: ctx.shared.buffers.objects,
    gl.GL_SHADER: lambda ctx: _only(Shader, ctx.shared.programs.objects),
    gl.GL_PROGRAM: lambda ctx: _only(Program, ctx.shared.programs.objects),
    gl.GL_VERTEX_ARRAY: lambda ctx: ctx.vertices.names.objects,
    gl.GL_QUERY: lambda ctx: ctx.queries.names.objects,
    gl.GL_TEXTURE: lambda ctx: ctx.textures.names.objects,
    gl.GL_SAMPLER: lambda ctx: ctx.textures.sampler_names.objects,
    gl.GL_RENDERBUFFER: lambda ctx: ctx.framebuffers.renderbuffer_names.objects,
    gl.GL_FRAMEBUFFER: lambda ctx: ctx.framebuffers.names.objects,
    gl.GL_DISPLAY_LIST: lambda ctx: ctx.shared.lists,
}


class _ListName:
    """Carries a display list's label."""


def _only(kind: type, objects: dict[int, Any]) -> dict[int, Any]:
    return {name: each for name, each in objects.items() if isinstance(each, kind)}


def _limited(text: Any, length: int, limit: int) -> str:
    result = as_text(text, length)
    if c_length(result) > limit:
        raise InvalidValue(f"the text has {c_length(result) - 1} bytes; the most is {limit - 1}")
    return result


@entry_point
def glDebugMessageCallback(
    ctx: Context, callback: Callable[..., Any] | None, userParam: Any = None
) -> None:
    """The callback gets (source, type, id, severity, length, message as bytes, userParam)."""
    if callback and not callable(callback):
        raise TypeError(f"the callback must be a function or None, not {type(callback).__name__}")
    ctx.debug.callback, ctx.debug.user_parameter = callback or None, userParam


@entry_point
def glDebugMessageControl(
    ctx: Context, source: int, type: int, severity: int, count: int, ids: Array, enabled: int
) -> None:
    check_enum("source", source, (gl.GL_DONT_CARE, *_SOURCES))
    check_enum("type", type, (gl.GL_DONT_CARE, *_TYPES))
    check_enum("severity", severity, (gl.GL_DONT_CARE, *_SEVERITIES))
    check_not_negative(count=count)
    if count and (gl.GL_DONT_CARE in (source, type) or severity != gl.GL_DONT_CARE):
        raise InvalidOperation("ids need one source, one type, and severity GL_DONT_CARE")
    numbers = frozenset(as_values(ids, np.uint32, count).tolist() if count else ())
    rule = Rule(source, type, severity, numbers, bool(enabled))
    ctx.debug.rules = (*(old for old in ctx.debug.rules if old[:4] != rule[:4]), rule)


@entry_point
def glDebugMessageInsert(
    ctx: Context, source: int, type: int, id: int, severity: int, length: int, buf: str | bytes
) -> None:
    check_enum("source", source, _USER_SOURCES)
    check_enum("type", type, _TYPES)
    check_enum("severity", severity, _SEVERITIES)
    ctx.debug.post(Message(source, type, id, severity, _limited(buf, length, MESSAGE_LENGTH)))


@entry_point
def glGetDebugMessageLog(
    ctx: Context,
    count: int,
    bufSize: int,
    sources: Array = None,
    types: Array = None,
    ids: Array = None,
    severities: Array = None,
    lengths: Array = None,
    messageLog: Array = None,
) -> int:
    """Fills the arrays that it is given, and returns how many messages it took from the log."""
    if messageLog is not None:
        check_not_negative(bufSize=bufSize)
    taken, text = [], b""
    for message in list(ctx.debug.messages)[: max(count, 0)]:
        raw = message.text.encode(errors="replace") + b"\0"
        if messageLog is not None and len(text) + len(raw) > bufSize:
            break
        taken.append((*message[:4], len(raw)))
        text += raw
    for column, out in enumerate((sources, types, ids, severities, lengths)):
        deliver([row[column] for row in taken], np.uint32, out)
    if messageLog is not None:
        writable_bytes(messageLog, len(text))[:] = np.frombuffer(text, np.uint8)
    for _ in taken:
        ctx.debug.messages.popleft()
    return len(taken)


@entry_point
def glPushDebugGroup(ctx: Context, source: int, id: int, length: int, message: str | bytes) -> None:
    check_enum("source", source, _USER_SOURCES)
    text = _limited(message, length, MESSAGE_LENGTH)
    if len(ctx.debug.groups) + 1 >= limits.DEBUG_GROUPS:
        raise StackOverflow(f"debug groups nest {limits.DEBUG_GROUPS} deep at most")
    note = Message(source, gl.GL_DEBUG_TYPE_PUSH_GROUP, id, gl.GL_DEBUG_SEVERITY_NOTIFICATION, text)
    ctx.debug.groups.append((note, ctx.debug.rules))
    ctx.debug.post(note)


@entry_point
def glPopDebugGroup(ctx: Context) -> None:
    if not ctx.debug.groups:
        raise StackUnderflow("there is no glPushDebugGroup to match")
    note, ctx.debug.rules = ctx.debug.groups.pop()
    ctx.debug.post(note._replace(type=gl.GL_DEBUG_TYPE_POP_GROUP))


def _object(ctx: Context, identifier: int, name: int) -> Any:
    objects = _OBJECTS[check_enum("kind of object", identifier, _OBJECTS)](ctx)
    if not name or name not in objects:
        raise InvalidValue(f"there is no {enum_name(identifier)} object named {name}")
    if identifier == gl.GL_DISPLAY_LIST:  # a list's commands are replaced whole, and its name stays
        return ctx.shared.labelled_lists.setdefault(name, _ListName())
    return objects[name]


def _label(ctx: Context, target: Any, length: int, label: str | bytes | None) -> None:
    ctx.shared.labels[target] = _limited(label, length, limits.LABEL_LENGTH) if label else ""


@entry_point
def glObjectLabel(
    ctx: Context, identifier: int, name: int, length: int, label: str | bytes | None
) -> None:
    _label(ctx, _object(ctx, identifier, name), length, label)


@entry_point
def glObjectPtrLabel(ctx: Context, ptr: int, length: int, label: str | bytes | None) -> None:
    _label(ctx, ctx.shared.fences.existing(ptr, InvalidValue), length, label)


@entry_point
def glGetObjectLabel(
    ctx: Context,
    identifier: int,
    name: int,
    bufSize: int | None = None,
    length: Array = None,
    label: Array = None,
) -> bytes:
    text = ctx.shared.labels.get(_object(ctx, identifier, name), "")
    return deliver_text(text, bufSize, length, label)


@entry_point
def glGetObjectPtrLabel(
    ctx: Context, ptr: int, bufSize: int | None = None, length: Array = None, label: Array = None
) -> bytes:
    text = ctx.shared.labels.get(ctx.shared.fences.existing(ptr, InvalidValue), "")
    return deliver_text(text, bufSize, length, label)


capability(
    gl.GL_DEBUG_OUTPUT,
    lambda ctx: ctx.debug.output,
    lambda ctx, on: setattr(ctx.debug, "output", on),
)
capability(
    gl.GL_DEBUG_OUTPUT_SYNCHRONOUS,
    lambda ctx: ctx.debug.synchronous,
    lambda ctx, on: setattr(ctx.debug, "synchronous", on),
)
query(gl.GL_DEBUG_LOGGED_MESSAGES, lambda ctx: len(ctx.debug.messages))
query(gl.GL_DEBUG_GROUP_STACK_DEPTH, lambda ctx: len(ctx.debug.groups) + 1)
query(
    gl.GL_DEBUG_NEXT_LOGGED_MESSAGE_LENGTH,
    lambda ctx: len(ctx.debug.messages[0].text.encode()) + 1 if ctx.debug.messages else 0,
)
POINTER_QUERIES[gl.GL_DEBUG_CALLBACK_FUNCTION] = lambda ctx: ctx.debug.callback
POINTER_QUERIES[gl.GL_DEBUG_CALLBACK_USER_PARAM] = lambda ctx: ctx.debug.user_parameter

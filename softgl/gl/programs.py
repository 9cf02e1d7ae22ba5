"""Program objects: building, linking and using them."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from softgl.gl import dirty, limits
from softgl.gl import enums as gl
from softgl.gl.arrays import Array, as_text, as_texts, deliver, deliver_text
from softgl.gl.entry import entry_point
from softgl.gl.errors import (
    InvalidOperation,
    InvalidValue,
    check_enum,
    check_index,
    check_not_negative,
)
from softgl.gl.linkage import Linkage
from softgl.gl.shaders import STAGES, Shader, shader_named
from softgl.gl.state import query
from softgl.gl.validation import forget_programs
from softgl.lang import limits as glsl
from softgl.lang.link.results import LinkError, Request

if TYPE_CHECKING:
    from softgl.gl.context import Context


class Program:
    def __init__(self, name: int) -> None:
        self.name = name
        self.shaders: list[Shader] = []
        self.attribute_bindings: dict[str, int] = {}
        self.output_bindings: dict[str, tuple[int, int]] = {}
        self.captured: tuple[str, ...] = ()
        self.separate = False
        self.linkage: Linkage | None = None  # None unless the last link succeeded
        self.log = ""
        self.validated = False
        self.retrievable = False  # only a hint: every program is
        self.users = 0  # the contexts in which it is current
        self.doomed = False  # deleted, and kept only while it has users

    def release(self, ctx: Context) -> None:
        if self.doomed and not self.users:
            for shader in self.shaders:
                shader.attachments -= 1
                shader.release(ctx)
            del ctx.shared.programs.objects[self.name]
            _forget_everywhere(ctx)

    def linked(self) -> Linkage:
        if self.linkage is None:
            reason = f"its link failed:\n{self.log}" if self.log else "call glLinkProgram first"
            raise InvalidOperation(f"program {self.name} is not linked; {reason}")
        return self.linkage

    def request(self) -> Request:
        """What there is to link, or a LinkError."""
        for shader in self.shaders:
            if shader.compiled is None:
                why = f"did not compile:\n{shader.log}" if shader.log else "has not been compiled\n"
                raise LinkError(f"error: {STAGES[shader.kind]} shader {shader.name} {why}")
        return Request(
            tuple(shader.compiled for shader in self.shaders if shader.compiled),
            tuple(sorted(self.attribute_bindings.items())),
            tuple((name, *where) for name, where in sorted(self.output_bindings.items())),
            self.captured,
            self.separate,
        )

    def link(self, ctx: Context, request: Callable[[], Request]) -> None:
        """After a failure, draws go on with the link before."""
        try:
            linkage = Linkage(request())
        except LinkError as error:
            self.linkage, self.log, self.validated = None, error.log, False
            return
        if self.linkage:
            _forget_everywhere(ctx)
        self.linkage, self.log, self.validated = linkage, linkage.linked.log, False
        for user in ctx.shared.contexts:
            if user.program is self:
                use_program(user, self)
                ctx.touch(dirty.LINKAGE)


def _forget_everywhere(ctx: Context) -> None:
    """Other contexts may be busy in their threads, so they do it at their next draw."""
    ctx.touch(dirty.EVERYTHING | dirty.DEAD_PROGRAM)
    forget_programs(ctx)


def program_named(ctx: Context, name: int) -> Program:
    found = ctx.shared.programs.objects.get(name)
    if not isinstance(found, Program):
        ctx.shared.programs.existing(name, InvalidValue)
        raise InvalidOperation(f"{name} names a shader, and a program is needed here")
    return found


def use_program(ctx: Context, program: Program | None) -> None:
    linkage = program.linked() if program else None
    previous, ctx.program, ctx.linkage = ctx.program, program, linkage
    ctx.uniform_shortcuts = linkage.shortcuts if linkage else {}
    ctx.dirty |= dirty.LINKAGE
    if program:
        program.users += 1
    if previous:
        previous.users -= 1
        if previous.doomed:
            previous.release(ctx)


def _user_name(name: Any) -> str:
    text = as_text(name)
    if text.startswith("gl_"):
        raise InvalidOperation(f"{text!r} cannot be bound: names that start with gl_ are GL's own")
    return text


@entry_point
def glCreateProgram(ctx: Context) -> int:
    return ctx.shared.programs.create(Program)


@entry_point
def glDeleteProgram(ctx: Context, program: int) -> None:
    if program:
        found = program_named(ctx, program)
        found.doomed = True
        found.release(ctx)


@entry_point
def glIsProgram(ctx: Context, program: int) -> bool:
    return isinstance(ctx.shared.programs.objects.get(program), Program)


@entry_point
def glAttachShader(ctx: Context, program: int, shader: int) -> None:
    owner, part = program_named(ctx, program), shader_named(ctx, shader)
    if part in owner.shaders:
        raise InvalidOperation(f"shader {shader} is already attached to program {program}")
    owner.shaders.append(part)
    part.attachments += 1


@entry_point
def glDetachShader(ctx: Context, program: int, shader: int) -> None:
    owner, part = program_named(ctx, program), shader_named(ctx, shader)
    if part not in owner.shaders:
        raise InvalidOperation(f"shader {shader} is not attached to program {program}")
    owner.shaders.remove(part)
    part.attachments -= 1
    part.release(ctx)


@entry_point
def glGetAttachedShaders(
    ctx: Context, program: int, maxCount: int | None = None, count: Array = None, out: Array = None
) -> Any:
    check_not_negative(maxCount=maxCount or 0)
    names = np.array([each.name for each in program_named(ctx, program).shaders], np.uint32)
    names = names[:maxCount]
    deliver(names, np.uint32, out)
    deliver(len(names), np.int32, count)
    return names


@entry_point
def glBindAttribLocation(ctx: Context, program: int, index: int, name: str | bytes) -> None:
    location = check_index("attribute", index, limits.VERTEX_ATTRIBS)
    program_named(ctx, program).attribute_bindings[_user_name(name)] = location


def _bind_output(
    ctx: Context, program: int, colorNumber: int, index: int, name: str | bytes
) -> None:
    index = check_index("index", index, 2)
    most = glsl.MAX_DUAL_SOURCE_DRAW_BUFFERS if index else limits.DRAW_BUFFERS
    number = check_index("colour number", colorNumber, most)
    program_named(ctx, program).output_bindings[_user_name(name)] = number, index


glBindFragDataLocationIndexed = entry_point(_bind_output, "glBindFragDataLocationIndexed")


@entry_point
def glBindFragDataLocation(ctx: Context, program: int, color: int, name: str | bytes) -> None:
    _bind_output(ctx, program, color, 0, name)


@entry_point
def glTransformFeedbackVaryings(
    ctx: Context, program: int, count: int, varyings: Any, bufferMode: int
) -> None:
    found = program_named(ctx, program)
    check_enum("buffer mode", bufferMode, (gl.GL_INTERLEAVED_ATTRIBS, gl.GL_SEPARATE_ATTRIBS))
    separate = bufferMode == gl.GL_SEPARATE_ATTRIBS
    if separate and count > limits.FEEDBACK_BUFFERS:
        raise InvalidValue(
            f"{count} varyings cannot each have a buffer: there are {limits.FEEDBACK_BUFFERS}"
        )
    found.captured, found.separate = tuple(as_texts(varyings, count)), bool(separate)


def check_not_capturing(ctx: Context, program: Program | None) -> None:
    if ctx.feedback.active and ctx.program is program:
        raise InvalidOperation("transform feedback is active; call glEndTransformFeedback first")


@entry_point
def glLinkProgram(ctx: Context, program: int) -> None:
    found = program_named(ctx, program)
    check_not_capturing(ctx, found)
    found.link(ctx, found.request)


@entry_point
def glUseProgram(ctx: Context, program: int) -> None:
    found = ctx.shared.programs.objects.get(program)
    if program and type(found) is not Program:
        program_named(ctx, program)
    if ctx.feedback.active:
        check_not_capturing(ctx, ctx.program)
    if found is not ctx.program or (found and found.linkage is None):
        use_program(ctx, found)


@entry_point
def glValidateProgram(ctx: Context, program: int) -> None:
    found = program_named(ctx, program)
    clash = found.linkage and found.linkage.sampler_clash()
    found.validated = found.linkage is not None and not clash
    if clash:
        found.log = f"error: {clash}\n"


@entry_point
def glGetProgramInfoLog(
    ctx: Context, program: int, bufSize: int | None = None, length: Array = None, out: Array = None
) -> bytes:
    return deliver_text(program_named(ctx, program).log, bufSize, length, out)


query(gl.GL_CURRENT_PROGRAM, lambda ctx: ctx.program.name if ctx.program else 0)

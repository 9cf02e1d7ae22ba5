"""Links GLSL, and runs a stage of it on the reference interpreter."""

from softgl.isa.disassembler import instruction_text
from softgl.isa.running import run
from softgl.lang.link import LinkError, Request, Source, Variant
from softgl.lang.link.export import named_program
from softgl.lang.link.linker import link_or_log


def link(vertex=(), fragment=(), version="330", variant=None, **request):
    """Each stage is a text or several, without the #version line. The disk cache is not used."""
    sources = tuple(
        Source(stage, f"#version {version}\n{text}")
        for stage, texts in (("vertex", vertex), ("fragment", fragment))
        for text in ([texts] if isinstance(texts, str) else texts)
    )
    linked = link_or_log(Request(sources, **request), variant or Variant())
    if isinstance(linked, str):
        raise LinkError(linked)
    return linked


def shade(source, version="330", blocks=None, **values):
    """The outputs of a fragment shader, by name, for rows of its inputs."""
    program = named_program(link(fragment=source, version=version), "fragment")
    return run(program, values, blocks=blocks)


def listing(program):
    return [" ".join(instruction_text(each).split()) for each in program.instructions]


def opcodes(program):
    return [instruction.opcode for instruction in program.instructions]

"""Compiling and linking as GL sees them: text in, programs and reflection out."""

from softgl.lang.link.results import Compiled, Linked, LinkError, Request, Source, Variant

__all__ = ["Compiled", "LinkError", "Linked", "Request", "Source", "Variant", "check", "link"]


def check(source: Source) -> Compiled:
    """What glCompileShader reports."""
    from softgl.lang.link.linker import check_source

    return check_source(source)


def link(request: Request, variant: Variant = Variant()) -> Linked:  # noqa: B008 (immutable)
    """Link shaders that compile, or raise `LinkError`."""
    from softgl.lang.link.linker import link_program

    return link_program(request, variant)

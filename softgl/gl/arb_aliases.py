"""ARB_vertex_program's names for the attribute calls, which became GL's own."""

from softgl.gl import classic, vertex_arrays

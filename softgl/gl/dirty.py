"""Bits of `Context.dirty`: what the next draw has to work out again.

A call that changes state sets them with `ctx.dirty |= ...`. A change to an object that other
contexts may have bound goes through `ctx.shared.touch(...)`.
"""

TARGETS = 1  # the draw framebuffer, or the storage behind it
TEXTURES = 2  # what any texture unit would give a shader
PROGRAM = 4  # anything that selects a program's variant
PIPELINE = 8  # rasterization, depth and stencil
VERTICES = 16  # the vertex array, or the storage of a buffer in it
BLOCKS = 32  # the buffers behind uniform blocks
OUTPUTS = 64  # queries, transform feedback and conditional rendering
LINKAGE = 128  # which program is in use
WINDOW = 256  # the viewport and the scissor box
BLENDING = 512  # blending, the logic operation and the colour masks
EVERYTHING = 1023

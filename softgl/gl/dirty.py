"""Bits of `Context.dirty`: what the next draw has to work out again.

A call that changes state sets them with `ctx.dirty |= ...`. A change to an object that other
contexts may have bound goes through `ctx.touch(...)`.
"""

VERTICES = 1  # the vertex array, or the storage of a buffer in it
TEXTURES = 2  # what any texture unit would give a shader
PROGRAM = 4  # anything that selects a program's variant
PIPELINE = 8  # rasterization, tests and blending
TARGETS = 16  # the draw framebuffer, or the storage behind it
BLOCKS = 32  # the buffers behind uniform blocks
OUTPUTS = 64  # queries, transform feedback and conditional rendering
LINKAGE = 128  # which program is in use
VIEWPORT = 256
SCISSOR = 512
AMOUNTS = 1024  # the point size, line width, polygon offset and blend colour

# Narrower forms of some of those, after which what was worked out before still holds.
SETTINGS = 2048  # PROGRAM or PIPELINE, by no more than what `Context.changed` lists
BINDINGS = 4096  # TEXTURES, by which ones are bound
RANGES = 8192  # BLOCKS, by which ranges are bound

BATCHED = 16384  # by itself: nothing has changed since classic GL chose its templates
TOUCHED = 32768  # in `Context.touched`, so that only a full validation clears that
EVERYTHING = 65535
DEAD_PROGRAM = 65536  # the caches may hold one that another context has deleted, or linked again

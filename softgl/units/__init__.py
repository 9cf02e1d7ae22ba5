"""The fixed-function units: pixel formats, blending, texture sampling and transcendentals.

`formats`, `blending` and `sampling` hold plain hashable state. The other modules hold the
arithmetic, written once against `softgl.lanes`.
"""

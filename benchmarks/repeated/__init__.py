"""One habit at a time, hundreds of times a frame, around draws that cost next to nothing.

These are no pictures that a program would draw: they show what each call costs at its worst. Run
them with `python -m benchmarks.run --module benchmarks.repeated`.
"""

from benchmarks.repeated import buffers, classic, images, state

SCENES = dict(**buffers.SCENES, **state.SCENES, **classic.SCENES, **images.SCENES)

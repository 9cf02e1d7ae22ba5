"""The specification's sampling formulas, one sample at a time, in float64."""

import itertools
import math

import numpy as np

from softgl.units.sampling import Filter, Target, Wrap

# For each face: the major axis, then the axes and signs of s and t.
FACES = np.array(
    [
        [(1, 0, 0), (0, 0, -1), (0, -1, 0)],
        [(-1, 0, 0), (0, 0, 1), (0, -1, 0)],
        [(0, 1, 0), (1, 0, 0), (0, 0, 1)],
        [(0, -1, 0), (1, 0, 0), (0, 0, -1)],
        [(0, 0, 1), (1, 0, 0), (0, -1, 0)],
        [(0, 0, -1), (-1, 0, 0), (0, -1, 0)],
    ]
)
AXES = {Target.TEXTURE_1D: 1, Target.ARRAY_1D: 1, Target.TEXTURE_3D: 3}


def on_cube(direction, face=None):
    face = int(np.argmax(FACES[:, 0] @ direction)) if face is None else face
    major, s, t = FACES[face] @ direction
    return face, np.array([s, t]) / major / 2 + 0.5


def wrap(mode, index, size, filter):
    if mode is Wrap.REPEAT:
        return index % size
    if mode is Wrap.MIRRORED_REPEAT:
        index %= 2 * size
        return min(index, 2 * size - 1 - index)
    if mode is Wrap.CLAMP_TO_EDGE or (mode is Wrap.CLAMP and filter is Filter.NEAREST):
        return min(max(index, 0), size - 1)
    return index


def across_edge(level, face, column, row):
    size = level.shape[1]
    inner = np.clip([column, row], 0, size - 1)
    if column != inner[0] and row != inner[1]:
        three = inner, (column, inner[1]), (inner[0], row)
        return np.mean([across_edge(level, face, *at) for at in three], 0)
    direction = np.array([size, 2 * column + 1 - size, 2 * row + 1 - size]) @ FACES[face]
    face, place = on_cube(direction)
    x, y = (place * size).astype(int)
    return level[face, y, x]


def in_level(level, target, sampler, filter, coordinates, offset, test):
    axes, layer = AXES.get(target, 2), []
    sizes = level.shape[2::-1]
    seamless = target is Target.CUBE and sampler.seamless
    if target is Target.CUBE:
        face, coordinates = on_cube(coordinates)
        layer = [face]
    elif target in (Target.ARRAY_1D, Target.ARRAY_2D):
        layer = [min(max(math.floor(coordinates[axes] + 0.5), 0), sizes[axes] - 1)]
    taps = []
    for axis in range(axes):
        mode, size = Wrap.CLAMP if seamless else sampler.wrap[axis], sizes[axis]
        u = coordinates[axis] * (1 if target is Target.RECTANGLE else size) + offset[axis]
        u = min(max(u, 0), size) if mode is Wrap.CLAMP else u
        first = math.floor(u - 0.5)
        linear = [(first, first + 1.5 - u), (first + 1, u - 0.5 - first)]
        chosen = linear if filter is Filter.LINEAR else [(math.floor(u), 1)]
        taps.append([(wrap(mode, index, size, filter), weight) for index, weight in chosen])
    total = np.zeros(4)
    for corner in itertools.product(*taps):
        x, y, z = [*(index for index, _ in corner), *layer, 0, 0][:3]
        if all(0 <= index < size for index, size in zip((x, y, z), sizes, strict=True)):
            texel = level[z, y, x]
        else:
            texel = across_edge(level, z, x, y) if seamless else np.array(sampler.border)
        total += math.prod(weight for _, weight in corner) * test(texel)
    return total


def sample(levels, target, sampler, coordinates, lod, offset=(0, 0, 0), test=lambda texel: texel):
    """`levels` are shaped (layers, height, width, 4); `test` is applied to each texel."""
    lod = min(max(lod + sampler.lod_bias, sampler.min_lod), sampler.max_lod)
    filter = sampler.min_filter if lod > 0 else sampler.mag_filter

    def at(number):
        level = levels[min(number, len(levels) - 1)]
        return in_level(level, target, sampler, filter, coordinates, offset, test)

    if lod <= 0 or sampler.mip_filter is None:
        return at(0)
    if sampler.mip_filter is Filter.NEAREST:
        return at(math.ceil(lod + 0.5) - 1)
    return (1 - lod % 1) * at(int(lod)) + lod % 1 * at(int(lod) + 1)


def level_of_detail(levels, target, coordinates, changes):
    sizes = np.array(levels[0].shape[2::-1])
    if target is Target.CUBE:
        face, place = on_cube(coordinates)
        changes = [(on_cube(coordinates + 1e-6 * d, face)[1] - place) * 1e6 for d in changes]
    axes = AXES.get(target, 2)
    scale = 1 if target is Target.RECTANGLE else sizes[:axes]
    return math.log2(max(np.linalg.norm(change[:axes] * scale) for change in changes))

"""Random primitives: `scene.attributes` gets a position, colour, normal and coordinates each."""

import numpy as np

from tests.differential.scene import optional

MODES = (
    "POINTS POINTS LINES LINE_STRIP LINE_LOOP TRIANGLES TRIANGLES TRIANGLES TRIANGLES "
    "TRIANGLE_STRIP TRIANGLE_FAN QUADS QUAD_STRIP POLYGON"
)


def _convex(dice, count):
    """The corners of a flat convex polygon, since GL defines no other kind."""
    angles = (np.arange(count) + dice.reals(count, 0, 0.7)) * dice.pick(2, -2) * np.pi / count
    across, up = (
        dice.reals(3, -0.2, 0.2) + np.diag([dice.real(0.3, 0.7), dice.real(0.3, 0.7), 0])[:2]
    )
    return (
        dice.reals(3, -0.4, 0.4) + np.outer(np.cos(angles), across) + np.outer(np.sin(angles), up)
    )


def _band(dice, pairs):
    """A flat strip of quads."""
    along = np.repeat(np.linspace(-0.7, 0.7, pairs), 2) + dice.reals(2 * pairs, -0.08, 0.08)
    side = np.tile([1, -1], pairs) * dice.reals(2 * pairs, 0.3, 0.6)
    turn = dice.real(0, 6.3)
    x, y = along * np.cos(turn) - side * np.sin(turn), along * np.sin(turn) + side * np.cos(turn)
    return np.stack([x, y, dice.real(-0.4, 0.4) * x + dice.real(-0.4, 0.4) * y], -1)


def _points(dice, mode):
    if mode == "QUADS":
        return np.concatenate([_convex(dice, 4) for _ in range(dice.integer(1, 3))])
    if mode == "POLYGON":
        return _convex(dice, dice.integer(3, 7))
    if mode == "QUAD_STRIP":
        return _band(dice, dice.integer(2, 4))
    count = {"POINTS": 24, "TRIANGLES": dice.pick(3, 6, 9, 10)}.get(mode, dice.integer(4, 7))
    return dice.reals((count, 3), -0.9, 0.9)


def primitives(s, gl, dice):
    s.mode = dice.word(MODES)
    points = _points(dice, s.mode)
    count = len(points)
    shares = dice.reals((count, 7))
    if s.mode == "QUADS":  # values that lie in a plane look the same whichever way a quad is cut
        shares = 0.5 + points @ dice.reals((3, 7), -0.2, 0.2)
    s.attributes = {
        "position": np.column_stack([points, np.ones(count)]),
        "color": shares[:, :4],
        "normal": dice.reals((count, 3), -1, 1),
        "coordinates": np.column_stack([shares[:, 4:] * 2.2 - 0.6, np.ones(count)]),
    }


@optional(0.5)
def perspective(s, gl, dice):
    if s.mode != "QUADS":
        s.attributes["position"] *= dice.reals((len(s.attributes["position"]), 1), 0.6, 2.5)


@optional(0.25)
def past_the_frustum(s, gl, dice):
    s.attributes["position"][:, :3] *= dice.reals(3, 1, 2)


@optional(0.06)
def behind_the_eye(s, gl, dice):
    """A projective map, which keeps polygons flat and convex."""
    position = s.attributes["position"]
    position[:, 3] += position[:, :3] @ dice.reals(3, -1.5, 1.5)


def line_ends(s, gl, dice):
    """GL lets a line's fragments be off by one from the diamond rule's, and as many or one more."""
    segments = len(s.attributes["position"])
    if s.outlined or "LINE" in s.mode:
        s.stray_pixels += int(segments * (2 if s.outlined else 1) * s.line_width)


SHAPING = primitives, perspective, past_the_frustum, behind_the_eye

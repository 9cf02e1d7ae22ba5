from types import SimpleNamespace

import numpy as np

from softgl import transforms
from softgl.kit.camera import Orbit
from softgl.kit.frames import Frame, Input

SCREEN = SimpleNamespace(width=200, height=100)


def after(*inputs, **options):
    orbit = Orbit()
    for index, given in enumerate(inputs):
        frame = Frame(SCREEN, orbit, index, index, 1, given)
        frame.orbit(yaw=0, pitch=0, **options)  # asking twice moves it once
        camera = frame.orbit(yaw=0, pitch=0, **options)
    return camera


def drag(x, y, button="left"):
    return Input(buttons=frozenset([button]), motion=(x, y))


def test_dragging_right_carries_the_near_side_right():
    assert transforms.apply(after(drag(10, 0)).matrix, (0, 0, 1))[0] > 0.1


def test_it_stops_at_the_pole_and_comes_straight_back():
    assert np.allclose(after(drag(0, 900)).eye, (0, 5, 0))
    assert after(drag(0, 900), drag(0, -10)).eye[2] > 1


def test_the_target_follows_the_pointer_in_a_pan():
    assert np.allclose(
        transforms.apply(after(drag(20, 10, "right")).matrix, (0, 0, 0))[:2], (0.2, -0.2)
    )


def test_scrolling_away_zooms_in():
    assert np.allclose(after(Input(scroll=2)).eye, (0, 0, 5 * 0.81))


def test_it_spins_until_the_first_click():
    assert np.allclose(after(Input(), Input(), drag(0, 0), Input(), spin=90).eye, (5, 0, 0))

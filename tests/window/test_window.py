import shutil
import signal

import numpy as np
import pytest
from PIL import Image

from tests.examples import ROOT, examples

DRAW = """
import softgl
from softgl.gl import *

def draw():
    glClearColor(0.1, 0.2, 0.3, 0)
    glClear(GL_COLOR_BUFFER_BIT)
    glBegin(GL_TRIANGLES)
    for color, corner in ((1, 0, 0), (-1, -1)), ((0, 1, 0), (0.9, -0.7)), ((0, 0, 1), (-0.2, 1)):
        glColor3f(*color)
        glVertex2f(*corner)
    glEnd()
    softgl.text("top left", 2, 2)
"""
REPORTER = """
window = softgl.Window(201, 101, "Reporter é")
for frame in window:
    draw()
    print(f"size {frame.width}x{frame.height} scale {window.scale:g} mouse {frame.mouse}",
          f"keys {sorted(frame.keys)} pressed {sorted(frame.pressed)}",
          f"buttons {sorted(frame.buttons)} scroll {frame.scroll:g}")
window.save("last.png")
"""


@pytest.fixture
def shows_the_drawing(make_context):
    def at_size(width, height):
        ctx = make_context(width, height)
        exec(DRAW + "draw()", {})
        expected = ctx.pixels()[..., :3]
        return lambda screen: np.array_equal(screen[:height, :width], expected)

    return at_size


def test_it_shows_the_picture_takes_input_resizes_and_closes(desktop, shows_the_drawing, tmp_path):
    desktop.start("-c", DRAW + REPORTER)
    desktop.expect("size 201x101 scale 1")
    window = desktop.focus("Reporter")
    desktop.await_screen(shows_the_drawing(201, 101))
    for action, report in [
        ("mousemove 30 70", "mouse (30.0, 70.0)"),
        ("keydown w", "keys ['w'] pressed ['w']"),
        ("key space", "keys ['space', 'w'] pressed ['space']"),
        ("keyup w", "keys [] pressed []"),
        ("mousedown 3", "buttons ['right']"),
        ("mouseup 3", "buttons []"),
        ("click 1", "buttons ['left']"),
        ("click 4", "scroll 1"),
        ("click 5", "scroll -1"),
        (f"windowsize {window} 333 222", "size 333x222"),
    ]:
        desktop.run("xdotool", *action.split())
        desktop.expect(report)
    desktop.await_screen(shows_the_drawing(333, 222))
    desktop.run("xdotool", "key", "Escape")
    assert desktop.finish()[0] == 0
    assert shows_the_drawing(333, 222)(np.asarray(Image.open(tmp_path / "last.png")))


@pytest.mark.skipif(not shutil.which("xprop"), reason="needs xprop")
def test_a_dense_screen_gets_more_pixels_and_ctrl_c_is_clean(desktop, shows_the_drawing, tmp_path):
    desktop.run(
        "xprop", "-root", "-f", "RESOURCE_MANAGER", "8s", "-set", "RESOURCE_MANAGER", "Xft.dpi: 192"
    )
    desktop.start("-c", DRAW + REPORTER)
    desktop.expect("size 402x202 scale 2")
    desktop.focus("Reporter")
    desktop.await_screen(shows_the_drawing(402, 202))
    desktop.process.send_signal(signal.SIGINT)
    status, said = desktop.finish()
    assert (status, "Traceback" in said) == (0, False)
    assert (tmp_path / "last.png").exists()


def test_the_rate_is_capped_and_a_loop_can_resize_and_resume(desktop):
    script = """
with softgl.Window(50, 50, max_fps=25) as window:
    for frame in window:
        if frame.index == 5:
            break
    print("five frames took their time:", frame.time > 0.19)
    window.resize(80, 60)
    for frame in window:
        print(frame.index, frame.width, frame.height, *glGetIntegerv(GL_VIEWPORT))
        window.close()
"""
    desktop.start("-c", DRAW + script)
    assert desktop.finish() == (0, "five frames took their time: True\n0 80 60 0 0 80 60\n")


def test_the_manuals_example_moves_when_it_is_dragged(desktop):
    desktop.start("-c", examples("windows.md")[0])
    desktop.focus("Teapot")
    desktop.await_screen(lambda screen: screen[260:340, 480].all() and not screen[440, 480].any())
    desktop.run("xdotool", "mousemove", 400, 300, "mousedown", 3, "mousemove", 400, 470)
    desktop.await_screen(lambda screen: screen[440, 480].all())
    desktop.run("xdotool", "mouseup", 3, "key", "Escape")
    assert desktop.finish() == (0, "")


def test_shade_reloads_and_keeps_the_last_good_shader(desktop, tmp_path):
    def save(color):
        (tmp_path / "a.frag").write_text(
            f"void mainImage(out vec4 c, vec2 p) {{ c = vec4({color}); }}"
        )

    def shows(*color):
        return lambda screen: (screen[50:100, :100] == color).all()

    save("1, 0, 0, 1")
    desktop.start("-m", "softgl", "shade", "a.frag", "--size", "100x100")
    desktop.focus("a.frag")
    desktop.await_screen(shows(255, 0, 0))
    save("oops")
    assert desktop.expect("error").startswith("a.frag:1:")
    desktop.await_screen(shows(255, 0, 0))
    save("0, iMouse.xy == vec2(20, 70), 1, 1")
    desktop.await_screen(shows(0, 0, 255))
    desktop.run("xdotool", "mousemove", 20, 30, "click", 1)
    desktop.await_screen(shows(0, 255, 255))
    desktop.run("xdotool", "key", "Escape")
    assert desktop.finish()[0] == 0


def test_with_no_display_the_error_says_how_to_write_a_file(no_desktop):
    no_desktop.start("-c", "import softgl; softgl.Window(64, 64)")
    line = no_desktop.expect("NoDisplayError: cannot open a window")
    assert "softgl.Context(width, height)" in line
    assert "softgl.record(" in line


def test_with_no_display_a_demo_writes_a_file_and_replaces_none(no_desktop, tmp_path):
    (tmp_path / "triangle.png").write_text("mine")
    no_desktop.start(ROOT / "demos/triangle.py", "--size", "64x48")
    no_desktop.expect("No window")
    assert no_desktop.finish() == (0, "wrote triangle-2.png\n")
    assert Image.open(tmp_path / "triangle-2.png").size == (64, 48)
    assert (tmp_path / "triangle.png").read_text() == "mine"

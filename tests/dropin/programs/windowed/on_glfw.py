import glfw
from OpenGL.GL import *


def reshape(_window, width, height):
    glViewport(0, 0, width, height)
    print("size", width, height)


def key(window, code):
    print("key", chr(code))
    glfw.set_window_should_close(window, chr(code) == "q")


assert glfw.init()
window = glfw.create_window(120, 80, "Subject", None, None)
glfw.make_context_current(window)
glfw.set_framebuffer_size_callback(window, reshape)
glfw.set_char_callback(window, key)
frames = 0
while not glfw.window_should_close(window):
    frames += 1
    glClearColor(min(frames, 5) / 5, 0, 0, 0)
    glClear(GL_COLOR_BUFFER_BIT)
    glColor3f(0, 1, 0)
    glRectf(-1, 0, 0, 1)
    glfw.swap_buffers(window)
    glfw.poll_events()
glfw.terminate()

import pyglet

window = pyglet.window.Window(120, 80, "Subject", resizable=True)
frames = 0


@window.event
def on_draw():
    global frames
    frames += 1
    pyglet.gl.glClearColor(min(frames, 5) / 5, 0, 0, 0)
    window.clear()
    width, height = window.width / 2, window.height / 2
    pyglet.shapes.Rectangle(0, height, width, height, (0, 255, 0)).draw()


@window.event
def on_resize(width, height):
    print("size", width, height)


@window.event
def on_key_press(symbol, modifiers):
    print("key", pyglet.window.key.symbol_string(symbol).lower(), modifiers)
    if symbol == pyglet.window.key.Q:
        window.close()


@window.event
def on_mouse_drag(*arguments):
    print("drag", *arguments)


pyglet.app.run()

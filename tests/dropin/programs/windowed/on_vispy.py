from vispy import app, gloo

canvas = app.Canvas(title="Subject", size=(120, 80), show=True)
program = gloo.Program(
    "attribute vec2 at; void main() { gl_Position = vec4(at, 0, 1); }",
    "void main() { gl_FragColor = vec4(0, 1, 0, 1); }",
)
program["at"] = [(-1, 0), (0, 0), (-1, 1), (0, 1)]
frames = 0


@canvas.connect
def on_draw(_event):
    global frames
    frames += 1
    gloo.set_viewport(0, 0, *canvas.physical_size)
    gloo.clear((min(frames, 5) / 5, 0, 0, 0))
    program.draw("triangle_strip")


@canvas.connect
def on_resize(event):
    print("size", *event.size)


@canvas.connect
def on_key_press(event):
    print("key", event.text)
    timer.start()
    if event.text == "q":
        canvas.close()


timer = app.Timer(connect=canvas.update)
app.run()

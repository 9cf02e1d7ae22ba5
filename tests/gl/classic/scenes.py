"""A small picture of each classic feature. Each takes a `gl` namespace, so llvmpipe can draw it."""

from itertools import pairwise

import numpy as np

from softgl.units.angles import sin_cos_degrees

SIZE = 96
SCENES = {}
RED, GREEN, BLUE, WHITE = (1, 0.2, 0.2), (0.2, 0.9, 0.3), (0.3, 0.4, 1), (1, 1, 1)


def scene(draw):
    def whole(gl):
        gl.glClearColor(0.1, 0.1, 0.15, 1)
        gl.glClear(gl.GL_COLOR_BUFFER_BIT | gl.GL_DEPTH_BUFFER_BIT | gl.GL_STENCIL_BUFFER_BIT)
        draw(gl)

    SCENES[draw.__name__] = whole


def cells(gl, columns, rows=None):
    """Steps the viewport over a grid, from the top left."""
    whole = gl.glGetIntegerv(gl.GL_VIEWPORT)[2:].tolist()
    width, height = whole[0] // columns, whole[1] // (rows or columns)
    for n in range(columns * (rows or columns)):
        gl.glViewport(n % columns * width, whole[1] - (n // columns + 1) * height, width, height)
        yield n


def enable(gl, *names):
    for name in names:
        gl.glEnable(getattr(gl, f"GL_{name}"))


def perspective(gl, distance=3.0):
    gl.glMatrixMode(gl.GL_PROJECTION)
    gl.glFrustum(-0.4, 0.4, -0.4, 0.4, 1, 30)
    gl.glMatrixMode(gl.GL_MODELVIEW)
    gl.glTranslatef(0, 0, -distance)
    gl.glEnable(gl.GL_DEPTH_TEST)


def blend(gl):
    gl.glEnable(gl.GL_BLEND)
    gl.glBlendFunc(gl.GL_SRC_ALPHA, gl.GL_ONE_MINUS_SRC_ALPHA)


def ball(gl, steps=12):
    rings = [sin_cos_degrees(180 * n / steps) for n in range(steps + 1)]
    for pair in pairwise(rings):
        gl.glBegin(gl.GL_QUAD_STRIP)
        for n in range(2 * steps + 1):
            sine, cosine = sin_cos_degrees(180 * n / steps)
            for radius, height in pair:
                gl.glNormal3f(radius * sine, height, radius * cosine)
                gl.glVertex3f(radius * sine, height, radius * cosine)
        gl.glEnd()


def square(gl, colors=(RED, GREEN, BLUE, WHITE), size=0.875):
    gl.glBegin(gl.GL_TRIANGLE_FAN)
    for color, (s, t) in zip(colors, ((0, 0), (1, 0), (1, 1), (0, 1)), strict=True):
        gl.glColor(*color)
        gl.glTexCoord2f(s, t)
        gl.glMultiTexCoord2f(gl.GL_TEXTURE1, t, s)
        gl.glVertex2f(size * (2 * s - 1), size * (2 * t - 1))
    gl.glEnd()


def picture(size=8):
    y, x = np.mgrid[:size, :size]
    ramp, chequer = 255 // (size - 1), (x // 2 + y // 2) % 2
    return np.dstack([x * ramp, y * ramp, 60 + 190 * chequer, 255 - 200 * chequer]).astype(np.uint8)


def texture(gl, internal="RGBA"):
    target = gl.GL_TEXTURE_2D
    gl.glBindTexture(target, name := gl.glGenTextures(1))
    format = getattr(gl, f"GL_{internal}")
    gl.glTexImage2D(target, 0, format, 8, 8, 0, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE, picture())
    gl.glTexParameteri(target, gl.GL_TEXTURE_MIN_FILTER, gl.GL_LINEAR)
    gl.glEnable(target)
    return name


def use_program(gl, **stages):
    program = gl.glCreateProgram()
    for stage, text in stages.items():
        shader = gl.glCreateShader(getattr(gl, f"GL_{stage.upper()}_SHADER"))
        gl.glShaderSource(shader, text)
        gl.glCompileShader(shader)
        gl.glAttachShader(program, shader)
    gl.glLinkProgram(program)
    gl.glUseProgram(program)
    return program


def every_mode(gl):
    zigzag = [(-0.8, -0.7), (-0.7, 0.7), (-0.3, -0.6), (-0.2, 0.8), (0.3, -0.8), (0.7, 0.6)]
    ring = [(0.1, -0.8), (0.8, -0.4), (0.7, 0.5), (0, 0.8), (-0.7, 0.4), (-0.8, -0.5)]
    gl.glPointSize(3)
    for mode, _ in zip(range(10), cells(gl, 4, 3), strict=False):
        strips = gl.GL_LINE_STRIP, gl.GL_TRIANGLE_STRIP, gl.GL_QUAD_STRIP
        gl.glBegin(mode)
        for n, corner in enumerate(zigzag if mode in strips else ring):
            gl.glColor3fv((RED, GREEN, BLUE, WHITE)[n % 4])
            gl.glVertex2fv(corner)
        gl.glEnd()


@scene
def primitive_modes(gl):
    every_mode(gl)


@scene
def flat_shading(gl):
    gl.glShadeModel(gl.GL_FLAT)
    every_mode(gl)


@scene
def matrix_stack(gl):
    def branch(depth):
        gl.glColor3f(1 - depth / 5, 0.4 + depth / 8, 0.3)
        gl.glRectf(-0.06, 0, 0.06, 0.6)
        for angle in (-40, 25) if depth < 4 else ():
            gl.glPushMatrix()
            gl.glTranslatef(0, 0.6, 0)
            gl.glRotatef(angle, 0, 0, 1)
            gl.glScalef(0.72, 0.72, 1)
            branch(depth + 1)
            gl.glPopMatrix()

    gl.glTranslatef(-0.1, -0.9, 0)
    branch(0)


@scene
def display_lists(gl):
    inner, outer = gl.glGenLists(1), gl.glGenLists(1)
    gl.glNewList(inner, gl.GL_COMPILE)
    gl.glBegin(gl.GL_TRIANGLES)
    for corner in (0.1, 0), (0.7, -0.2), (0.7, 0.2):  # in the colour that is current later
        gl.glVertex2fv(corner)
    gl.glEnd()
    gl.glColor3fv(WHITE)
    gl.glRectf(0.8, -0.1, 0.9, 0.1)
    gl.glRotatef(40, 0, 0, 1)
    gl.glEndList()
    gl.glNewList(outer, gl.GL_COMPILE_AND_EXECUTE)
    for color in RED, GREEN, BLUE:
        gl.glColor3fv(color)
        gl.glCallList(inner)
    gl.glEndList()
    gl.glCallLists([outer, outer])


@scene
def client_arrays(gl):
    corners = np.array([(-0.9, -0.9), (0.9, -0.9), (0.9, 0.9), (-0.9, 0.9)], np.float32)
    colors = np.array([(255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 0)], np.uint8)
    interleaved = np.hstack([colors / 255, corners * 0.7, np.zeros((4, 1))]).astype(np.float32)
    gl.glVertexPointer(2, gl.GL_FLOAT, 0, corners)
    gl.glColorPointer(3, gl.GL_UNSIGNED_BYTE, 0, colors)
    gl.glEnableClientState(gl.GL_VERTEX_ARRAY)
    gl.glEnableClientState(gl.GL_COLOR_ARRAY)
    grid = cells(gl, 2)
    next(grid)
    gl.glDrawArrays(gl.GL_POLYGON, 0, 4)
    next(grid)
    gl.glNewList(1, gl.GL_COMPILE)
    gl.glDrawElements(gl.GL_TRIANGLES, 3, gl.GL_UNSIGNED_BYTE, np.array([1, 2, 3], np.uint8))
    gl.glEndList()
    gl.glCallList(1)
    next(grid)
    gl.glBegin(gl.GL_TRIANGLES)
    for index in 0, 1, 3:
        gl.glArrayElement(index)
    gl.glEnd()
    next(grid)
    gl.glInterleavedArrays(gl.GL_C3F_V3F, 0, interleaved)
    gl.glDrawArrays(gl.GL_TRIANGLE_FAN, 0, 4)


@scene
def lights(gl):
    perspective(gl)
    enable(gl, "LIGHTING", "LIGHT0", "LIGHT3", "LIGHT7")
    gl.glLightModeli(gl.GL_LIGHT_MODEL_LOCAL_VIEWER, 1)
    gl.glMaterialfv(gl.GL_FRONT, gl.GL_SPECULAR, (0.7, 0.7, 0.7, 1))
    gl.glMaterialf(gl.GL_FRONT, gl.GL_SHININESS, 30)
    gl.glLightfv(gl.GL_LIGHT0, gl.GL_POSITION, (-1, 1, 0.6, 0))
    gl.glLightfv(gl.GL_LIGHT0, gl.GL_DIFFUSE, (0.7, 0.2, 0.1, 1))
    gl.glLightfv(gl.GL_LIGHT3, gl.GL_POSITION, (2, 1, 1, 1))
    gl.glLightfv(gl.GL_LIGHT3, gl.GL_DIFFUSE, (0, 1.5, 0.3, 1))
    gl.glLightf(gl.GL_LIGHT3, gl.GL_QUADRATIC_ATTENUATION, 0.4)
    gl.glLightfv(gl.GL_LIGHT7, gl.GL_POSITION, (0, -0.4, 3, 1))
    gl.glLightfv(gl.GL_LIGHT7, gl.GL_DIFFUSE, (0.1, 0.2, 1, 1))
    gl.glLightf(gl.GL_LIGHT7, gl.GL_SPOT_CUTOFF, 11)
    gl.glLightf(gl.GL_LIGHT7, gl.GL_SPOT_EXPONENT, 20)
    ball(gl, 24)


@scene
def materials_between_vertices(gl):
    enable(gl, "LIGHTING", "LIGHT0")
    gl.glBegin(gl.GL_TRIANGLES)
    for color, corner in (RED, (-0.9, -0.8)), (GREEN, (0.9, -0.8)), (BLUE, (0, 0.9)):
        gl.glMaterialfv(gl.GL_FRONT, gl.GL_AMBIENT_AND_DIFFUSE, (*color, 1))
        gl.glVertex2fv(corner)
    gl.glEnd()
    gl.glRectf(0.6, 0.6, 0.9, 0.9)  # in the last of them


@scene
def clip_planes_and_two_sides(gl):
    perspective(gl)
    enable(gl, "LIGHTING", "LIGHT0", "COLOR_MATERIAL", "CLIP_PLANE0", "CLIP_PLANE5")
    gl.glLightModeli(gl.GL_LIGHT_MODEL_TWO_SIDE, 1)
    gl.glColorMaterial(gl.GL_FRONT, gl.GL_DIFFUSE)
    gl.glMaterialfv(gl.GL_BACK, gl.GL_AMBIENT_AND_DIFFUSE, (*RED, 1))
    gl.glColor3fv(GREEN)
    gl.glRotatef(30, 1, 1, 0)
    gl.glClipPlane(gl.GL_CLIP_PLANE0, (0, 0, -1, 0.7))
    gl.glClipPlane(gl.GL_CLIP_PLANE5, (0, -1, 0, 0.6))
    ball(gl)


@scene
def fog(gl):
    perspective(gl, 0)
    gl.glEnable(gl.GL_FOG)
    gl.glFogfv(gl.GL_FOG_COLOR, (0.8, 0.8, 0.9, 1))
    gl.glFogf(gl.GL_FOG_START, 2)
    gl.glFogf(gl.GL_FOG_END, 9)
    gl.glFogf(gl.GL_FOG_DENSITY, 0.2)
    gl.glColor3fv(RED)
    for n in cells(gl, 2):
        gl.glFogi(gl.GL_FOG_MODE, (gl.GL_LINEAR, gl.GL_EXP, gl.GL_EXP2, gl.GL_LINEAR)[n])
        gl.glFogi(gl.GL_FOG_COORD_SRC, gl.GL_FOG_COORD if n == 3 else gl.GL_FRAGMENT_DEPTH)
        gl.glBegin(gl.GL_QUADS)
        for x, y, z in (-0.7, -0.7, -2), (0.7, -0.7, -2), (0.9, 3, -10), (-0.9, 3, -10):
            gl.glFogCoordf(5 + 5 * x)
            gl.glVertex3f(x, y, z)
        gl.glEnd()


@scene
def alpha_test(gl):
    gl.glEnable(gl.GL_ALPHA_TEST)
    for n in cells(gl, 2):
        gl.glAlphaFunc((gl.GL_GREATER, gl.GL_LEQUAL)[n % 2], (0.3, 0.7)[n // 2])
        square(gl, [(*RED, 0), (*GREEN, 1), (*BLUE, 0), (*WHITE, 1)])


@scene
def texture_environments(gl):
    blend(gl)
    gl.glTexEnvfv(gl.GL_TEXTURE_ENV, gl.GL_TEXTURE_ENV_COLOR, (1, 0.8, 0, 0.5))
    modes = gl.GL_MODULATE, gl.GL_REPLACE, gl.GL_DECAL, gl.GL_BLEND, gl.GL_ADD
    cases = [("RGBA", mode) for mode in modes] + [("RGB", gl.GL_REPLACE)]
    cases += [("ALPHA", gl.GL_MODULATE), ("LUMINANCE", gl.GL_MODULATE), ("INTENSITY", gl.GL_BLEND)]
    for (internal, mode), _ in zip(cases, cells(gl, 3), strict=True):
        texture(gl, internal)
        gl.glTexEnvi(gl.GL_TEXTURE_ENV, gl.GL_TEXTURE_ENV_MODE, mode)
        square(gl, [(0.9, 0.5, 0.4, 0.9)] * 4)


@scene
def texture_combiners(gl):
    texture(gl)
    gl.glActiveTexture(gl.GL_TEXTURE1)
    texture(gl)
    gl.glTexEnvfv(gl.GL_TEXTURE_ENV, gl.GL_TEXTURE_ENV_COLOR, (0, 0, 0, 0.3))
    gl.glTexEnvi(gl.GL_TEXTURE_ENV, gl.GL_TEXTURE_ENV_MODE, gl.GL_COMBINE)
    for n in cells(gl, 2):
        settings = [
            {"COMBINE_RGB": gl.GL_INTERPOLATE},
            {"COMBINE_RGB": gl.GL_DOT3_RGB, "SRC1_RGB": gl.GL_TEXTURE0},
            {"COMBINE_RGB": gl.GL_SUBTRACT, "RGB_SCALE": 2, "SRC0_RGB": gl.GL_PRIMARY_COLOR},
            {
                "COMBINE_RGB": gl.GL_ADD_SIGNED,
                "RGB_SCALE": 1,
                "OPERAND1_RGB": gl.GL_ONE_MINUS_SRC_ALPHA,
            },
        ][n]
        for name, value in settings.items():
            gl.glTexEnvi(gl.GL_TEXTURE_ENV, getattr(gl, f"GL_{name}"), value)
        square(gl)


@scene
def generated_coordinates(gl):
    perspective(gl)
    texture(gl)
    enable(gl, "TEXTURE_GEN_S", "TEXTURE_GEN_T")
    gl.glTexGenfv(gl.GL_S, gl.GL_EYE_PLANE, (0.5, 0.3, 0, 0.5))
    gl.glRotatef(50, 1, 0, 1)
    for n in cells(gl, 2):
        mode = (gl.GL_OBJECT_LINEAR, gl.GL_EYE_LINEAR, gl.GL_SPHERE_MAP, gl.GL_NORMAL_MAP)[n]
        gl.glTexGeni(gl.GL_S, gl.GL_TEXTURE_GEN_MODE, mode)
        gl.glTexGeni(gl.GL_T, gl.GL_TEXTURE_GEN_MODE, mode)
        ball(gl)


@scene
def texture_matrix(gl):
    texture(gl)
    gl.glMatrixMode(gl.GL_TEXTURE)
    gl.glLoadMatrixf([1, 0, 0, 0, 0, 1, 0, -0.5, 0, 0, 1, 0, 0, 0, 0, 1])
    gl.glRotatef(20, 0, 0, 1)
    square(gl, [WHITE] * 4)


@scene
def separate_specular(gl):
    perspective(gl)
    texture(gl)
    enable(gl, "LIGHTING", "LIGHT0", "RESCALE_NORMAL")
    gl.glMaterialfv(gl.GL_FRONT, gl.GL_SPECULAR, (1, 1, 1, 1))
    gl.glMaterialf(gl.GL_FRONT, gl.GL_SHININESS, 12)
    gl.glLightModeli(gl.GL_LIGHT_MODEL_COLOR_CONTROL, gl.GL_SEPARATE_SPECULAR_COLOR)
    gl.glTexCoord2f(0.8, 0.1)
    gl.glScalef(0.8, 0.8, 0.8)
    ball(gl)


@scene
def stipple(gl):
    enable(gl, "LINE_STIPPLE", "POLYGON_STIPPLE")
    y, x = np.mgrid[:32, :32]
    gl.glPolygonStipple(np.packbits((x + 2 * y) % 32 < 12 + y // 4).tobytes())
    gl.glRectf(-0.875, -0.875, 0.875, 0)
    gl.glOrtho(0, SIZE, 0, SIZE, -1, 1)
    for row, (factor, pattern) in enumerate([(1, 0x00FF), (2, 0x1C47), (3, 0xAAAA)]):
        gl.glLineStipple(factor, pattern)
        gl.glColor3fv((RED, GREEN, BLUE)[row])
        gl.glBegin(gl.GL_LINE_STRIP)
        for x, y in (6, 0), (40, 0), (90, 0):
            gl.glVertex2f(x + 0.25, 58.5 + 14 * row + y)
        gl.glEnd()


@scene
def smooth_points_and_lines(gl):
    blend(gl)
    enable(gl, "POINT_SMOOTH", "LINE_SMOOTH")
    for n in range(4):
        gl.glPointSize(3 + 5 * n)
        gl.glLineWidth(1 + n)
        gl.glBegin(gl.GL_POINTS)
        gl.glVertex2f(-0.8 + 0.5 * n, 0.65)
        gl.glEnd()
        gl.glBegin(gl.GL_LINES)
        gl.glVertex2f(-0.85 + 0.45 * n, -0.85)
        gl.glVertex2f(-0.7 + 0.5 * n, 0.2)
        gl.glEnd()


@scene
def point_sprites(gl):
    perspective(gl, 0)
    texture(gl)
    gl.glEnable(gl.GL_POINT_SPRITE)
    gl.glTexEnvi(gl.GL_POINT_SPRITE, gl.GL_COORD_REPLACE, gl.GL_TRUE)
    gl.glPointSize(64)
    gl.glPointParameterfv(gl.GL_POINT_DISTANCE_ATTENUATION, (0, 0, 1))
    for origin, y in (gl.GL_UPPER_LEFT, 0.2), (gl.GL_LOWER_LEFT, -0.2):
        gl.glPointParameteri(gl.GL_POINT_SPRITE_COORD_ORIGIN, origin)
        gl.glBegin(gl.GL_POINTS)
        for x, distance in (-0.2, 2), (0.1, 4), (0.3, 8):
            gl.glVertex3f(x * distance, y * distance, -distance)
        gl.glEnd()


@scene
def edge_flags(gl):
    gl.glPolygonMode(gl.GL_FRONT_AND_BACK, gl.GL_LINE)
    gl.glBegin(gl.GL_POLYGON)
    for n in range(8):
        sine, cosine = sin_cos_degrees(45 * n + 10)
        gl.glEdgeFlag(n % 3 > 0)
        gl.glVertex2f(0.9 * cosine, 0.9 * sine)
    gl.glEnd()


@scene
def attribute_stack(gl):
    grid = cells(gl, 2)
    next(grid)
    gl.glColor3fv(GREEN)
    gl.glPushAttrib(gl.GL_ALL_ATTRIB_BITS)
    for _ in grid:
        texture(gl)
        blend(gl)
        square(gl)
    gl.glPopAttrib()
    gl.glRectf(-0.5, -0.5, 0.5, 0.5)


@scene
def bitmaps(gl):
    letter = bytes([0xC0, 0xC0, 0xC0, 0xC0, 0xFC, 0xFC, 0xC0, 0xC0, 0xFF, 0xFF])
    gl.glPixelStorei(gl.GL_UNPACK_ALIGNMENT, 1)
    gl.glNewList(ord("F"), gl.GL_COMPILE)
    gl.glBitmap(8, 10, 0, 2, 11, 1.5, letter)
    gl.glEndList()
    for color, y in (RED, 0.5), (GREEN, 0), (BLUE, 5):  # the last is clipped
        gl.glColor3fv(color)
        gl.glRasterPos2f(-0.75, y)
        gl.glCallLists(b"FFFFFF")
    enable(gl, "LIGHTING", "LIGHT0")
    gl.glNormal3f(0, 0.8, 0.6)
    gl.glRasterPos2f(-0.75, -0.5)
    gl.glBitmap(8, 10, 0, 0, 0, 0, letter)
    gl.glWindowPos2i(-3, 3)
    gl.glCallLists(b"FF")


@scene
def drawn_and_copied_pixels(gl):
    def draw(x, y, zoom_x, zoom_y):
        gl.glWindowPos2i(x, y)
        gl.glPixelZoom(zoom_x, zoom_y)
        gl.glDrawPixels(16, 16, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE, picture(16))

    draw(4, 4, 1, 1)
    draw(24, 36, 3, -2)
    gl.glPixelTransferf(gl.GL_RED_SCALE, 0.3)
    draw(84, 4, 2, 2)
    gl.glPixelTransferf(gl.GL_RED_SCALE, 1)
    blend(gl)
    draw(4, 44, 3, 3)
    gl.glWindowPos2i(58, 50)
    gl.glPixelZoom(1, 2)
    gl.glCopyPixels(2, 2, 34, 20, gl.GL_COLOR)


@scene
def drawn_depth_and_stencil(gl):
    y, x = np.mgrid[:16, :16]
    gl.glPixelZoom(5, 5)
    gl.glColor3fv(BLUE)
    gl.glWindowPos2i(8, 8)
    enable(gl, "DEPTH_TEST", "STENCIL_TEST")
    gl.glDrawPixels(16, 16, gl.GL_DEPTH_COMPONENT, gl.GL_FLOAT, ((x + y + 0.5) / 32).astype("f"))
    gl.glDrawPixels(16, 16, gl.GL_STENCIL_INDEX, gl.GL_UNSIGNED_BYTE, (x % 4).astype("B"))
    gl.glStencilFunc(gl.GL_NOTEQUAL, 1, 0xFF)
    square(gl, [RED] * 4, 1)


@scene
def built_in_uniforms(gl):
    perspective(gl)
    gl.glLightfv(gl.GL_LIGHT1, gl.GL_POSITION, (1, 1, 1, 0))
    gl.glLightfv(gl.GL_LIGHT1, gl.GL_DIFFUSE, (1, 0.8, 0.3, 1))
    gl.glFogfv(gl.GL_FOG_COLOR, (0, 0, 0.6, 1))
    gl.glEnable(gl.GL_COLOR_MATERIAL)
    gl.glColor3f(0.9, 0.7, 1)
    gl.glRotatef(70, 0, 1, 0)
    use_program(
        gl,
        vertex="""void main() {
            gl_Position = ftransform();
            vec3 normal = gl_NormalMatrix * gl_Normal;
            vec4 eye = gl_ModelViewMatrixInverse * vec4(0, 0, 0, 1);
            float facing = max(dot(normal, gl_LightSource[1].halfVector.xyz), 0.0);
            gl_FrontColor = gl_FrontLightModelProduct.sceneColor
                + gl_FrontLightProduct[1].diffuse * facing
                + gl_Fog.color * (1.0 - dot(gl_Normal, normalize(eye.xyz)));
        }""",
    )
    ball(gl)


@scene
def fixed_vertices_for_a_fragment_shader(gl):
    use_program(gl, fragment="void main() { gl_FragColor = gl_Color * gl_TexCoord[0].tttt; }")
    gl.glEnable(gl.GL_ALPHA_TEST)
    gl.glAlphaFunc(gl.GL_GREATER, 0.25)
    square(gl)
    gl.glTexCoord2f(0, 0.9)
    gl.glWindowPos2i(30, 4)
    gl.glDrawPixels(16, 16, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE, picture(16))

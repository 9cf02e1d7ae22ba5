"""Three gears in display lists, after Brian Paul's. Drag to turn; space stops them."""

from itertools import pairwise

import softgl
from softgl import transforms
from softgl.gl import *


def polar(radius, degrees):
    return radius * transforms.rotate(degrees, (0, 0, 1))[:2, 0]


def wall(points, back, front, normals=None):
    """Sweep a path along z. It is flat between its points, unless they have `normals`."""
    glBegin(GL_QUADS)
    for n, (a, b) in enumerate(pairwise(points)):
        for at, z in (n, front), (n, back), (n + 1, back), (n + 1, front):
            glNormal3f(*(normals[at] if normals else (b[1] - a[1], a[0] - b[0])), 0)
            glVertex3f(*points[at], z)
    glEnd()


def gear(teeth, hole, width, color):
    """A display list. All teeth are one size, so the gears mesh: the radius is teeth / 5."""
    root, tip, step, half = teeth / 5 - 0.36, teeth / 5 + 0.3, 360 / teeth, width / 2
    corners = (root, -0.5), (root, -0.31), (tip, -0.13), (tip, 0.13), (root, 0.31), (root, 0.5)
    outline = [polar(radius, share * step) for radius, share in corners]
    inward = [polar(-1, share * step) for _, share in corners]
    bore = [-hole * direction for direction in inward]
    name = glGenLists(1)
    glNewList(name, GL_COMPILE)
    glMaterialfv(GL_FRONT_AND_BACK, GL_AMBIENT_AND_DIFFUSE, (*color, 1))
    for _ in range(teeth):
        wall(outline, -half, half)
        wall(bore[::-1], -half, half, inward[::-1])
        for side in 1, -1:
            glNormal3f(0, 0, side)
            glBegin(GL_QUAD_STRIP)
            for inner, outer in zip(bore[::side], outline[::side], strict=True):
                glVertex3f(*inner, side * half)
                glVertex3f(*outer, side * half)
            glEnd()
        glRotatef(step, 0, 0, 1)
    glEndList()
    return name


show = softgl.Show("Gears", samples=4)
GEARS = [  # the list, its place, its starting angle and its speed
    (gear(20, 1.1, 1.0, (0.92, 0.17, 0.13)), (-2, -1.6), 0, 1),
    (gear(10, 0.5, 1.9, (0.13, 0.78, 0.30)), (4, -1.6), 18, -2),
    (gear(10, 1.1, 0.6, (0.16, 0.40, 1.00)), (-2, 4.4), 0, -2),
]
for switch in GL_DEPTH_TEST, GL_CULL_FACE, GL_NORMALIZE, GL_LIGHTING, GL_LIGHT0, GL_LIGHT1:
    glEnable(switch)
glLightfv(GL_LIGHT0, GL_POSITION, (-9, 8, -11, 1))
glLightfv(GL_LIGHT1, GL_POSITION, (0.8, 0.1, 0.5, 0))
glLightfv(GL_LIGHT1, GL_DIFFUSE, (0.3, 0.33, 0.4, 1))
glLightModeli(GL_LIGHT_MODEL_LOCAL_VIEWER, True)
glMaterialfv(GL_FRONT_AND_BACK, GL_SPECULAR, (0.45, 0.45, 0.45, 1))
glMaterialf(GL_FRONT_AND_BACK, GL_SHININESS, 40)
glClearColor(0.07, 0.08, 0.11, 1)

angle, running = 0, True
for frame in show:
    running ^= "space" in frame.pressed
    angle += 54 * frame.dt * running
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT)
    frame.orbit(distance=20.5, target=(0, 0.1, 0), yaw=28, pitch=20).load()
    for name, (x, y), start, speed in GEARS:
        glPushMatrix()
        glTranslatef(x, y, 0)
        glRotatef(start + speed * angle, 0, 0, 1)
        glCallList(name)
        glPopMatrix()

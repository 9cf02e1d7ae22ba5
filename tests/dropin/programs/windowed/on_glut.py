from OpenGL.GL import *
from OpenGL.GLUT import *

frames = 0


def display():
    global frames
    frames += 1
    glClearColor(min(frames, 5) / 5, 0, 0, 0)
    glClear(GL_COLOR_BUFFER_BIT)
    glColor3f(0, 1, 0)
    glRectf(-1, 0, 0, 1)
    glutSwapBuffers()


def reporter(name):
    return lambda *arguments: print(name, *arguments)


def reshape(width, height):
    glViewport(0, 0, width, height)
    print("size", width, height)


def key(character, _x, _y):
    print("key", character.decode(), glutGetModifiers())
    glutIdleFunc(glutPostRedisplay)
    if character == b"q":
        glutLeaveMainLoop()


glutInit()
glutInitDisplayMode(GLUT_DOUBLE)
glutInitWindowSize(120, 80)
glutCreateWindow(b"Subject")
glutDisplayFunc(display)
glutReshapeFunc(reshape)
glutKeyboardFunc(key)
glutKeyboardUpFunc(reporter("up"))
glutSpecialFunc(reporter("special"))
glutMouseFunc(reporter("click"))
glutMotionFunc(reporter("drag"))
inner = glutCreateMenu(reporter("inner"))
glutAddMenuEntry("Two", 2)
glutCreateMenu(reporter("outer"))
glutAddMenuEntry("One", 1)
glutAddSubMenu("More", inner)
glutAttachMenu(GLUT_RIGHT_BUTTON)
glutMainLoop()

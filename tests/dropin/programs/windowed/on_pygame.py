import pygame
from OpenGL.GL import *

pygame.display.init()
pygame.display.set_caption("Subject")
pygame.display.set_mode((120, 80), pygame.OPENGL | pygame.DOUBLEBUF | pygame.RESIZABLE, vsync=1)
frames, running = 0, True
while running:
    for event in pygame.event.get():
        if event.type == pygame.VIDEORESIZE:
            glViewport(0, 0, *event.size)
            print("size", *event.size)
        elif event.type == pygame.KEYDOWN:
            print("key", event.unicode)
            running = event.unicode != "q"
    frames += 1
    glClearColor(min(frames, 5) / 5, 0, 0, 0)
    glClear(GL_COLOR_BUFFER_BIT)
    glColor3f(0, 1, 0)
    glRectf(-1, 0, 0, 1)
    pygame.display.flip()
pygame.quit()

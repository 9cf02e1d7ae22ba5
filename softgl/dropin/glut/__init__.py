"""GLUT as PyOpenGL presents it, with freeglut's additions and behaviour. It has no overlays."""

"""OpenGL 3.3 in Python, with no GPU, driver or system library."""

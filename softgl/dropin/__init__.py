"""softgl as the OpenGL of programs written for other libraries (docs/existing-programs.md)."""

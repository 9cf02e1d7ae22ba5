"""GL's C types, for programs that build their arrays and callbacks with ctypes."""

import ctypes
from ctypes import sizeof as sizeof

GLboolean = GLubyte = ctypes.c_ubyte
GLbyte = ctypes.c_byte
GLchar = ctypes.c_char
GLshort = ctypes.c_short
GLushort = GLhalf = ctypes.c_ushort
GLint = GLsizei = ctypes.c_int
GLuint = GLenum = GLbitfield = ctypes.c_uint
GLint64 = ctypes.c_int64
GLuint64 = ctypes.c_uint64
GLintptr = GLsizeiptr = ctypes.c_ssize_t
GLfloat = GLclampf = ctypes.c_float
GLdouble = GLclampd = ctypes.c_double
GLvoidp = ctypes.c_void_p

GLDEBUGPROC = ctypes.CFUNCTYPE(
    None, GLenum, GLenum, GLuint, GLenum, GLsizei, ctypes.c_char_p, GLvoidp
)

"""Runs piglit's shader, compiler and assembly cases on softgl or on llvmpipe."""

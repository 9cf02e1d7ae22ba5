"""What the tests of softgl.gl have in common."""

from contextlib import contextmanager

import pytest

from softgl import gl


@contextmanager
def refused(code, match=None):
    """The block raises this GL error, which is then taken from glGetError."""
    with pytest.raises(gl.GLError, match=match) as caught:
        yield
    assert caught.value.err == code, str(caught.value)
    assert gl.glGetError() == code

import pytest

from softgl import gl
from tests.gl.classic.scenes import SCENES, SIZE


@pytest.mark.parametrize("name", SCENES)
def test_feature(name, make_context, golden):
    ctx = make_context(SIZE, SIZE)
    SCENES[name](gl)
    golden.check(ctx)

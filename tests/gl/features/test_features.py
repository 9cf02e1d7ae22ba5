"""One small golden image for each feature of modern GL, and llvmpipe's opinion of it."""

import pytest

from softgl.testing import assert_matches
from tests.gl.features import drawing, texturing  # noqa: F401 (they register their scenes)
from tests.gl.features.stage import SCENES, render

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize("name", SCENES)
def test_feature(golden, name):
    golden.check(render("softgl", SCENES[name]))


@pytest.mark.parametrize("name", SCENES)
def test_llvmpipe_draws_the_same(peer, name):
    peer.ask(render, "llvmpipe", SCENES[name])
    assert_matches(render("softgl", SCENES[name]), peer.answer(), *SCENES[name].tolerance)

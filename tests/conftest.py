"""Fixtures and settings for every test."""

import os

import pytest
from hypothesis import HealthCheck, settings

import softgl
from tests.desktop import desktop, no_desktop  # noqa: F401

# `--hypothesis-profile=thorough` searches further, and differently each time.
settings.register_profile(
    "thorough", max_examples=2000, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.register_profile(
    "quick", settings.get_profile("thorough"), max_examples=40, derandomize=True, database=None
)
settings.load_profile("quick")


@pytest.fixture
def make_context():
    """Makes current contexts, and closes them after the test. A GL error left in one fails it."""
    from softgl import gl

    made = []

    def make(width=64, height=64, **options):
        made.append(softgl.Context(width, height, **options))
        return made[-1]

    yield make
    errors = []
    for context in reversed(made):
        if not context.closed:
            context.make_current()
            errors.append(gl.glGetError())
        context.close()
    assert not any(errors), f"the test left a GL error: {[hex(error) for error in errors]}"


@pytest.fixture
def ctx(make_context):
    """A current context of 64 x 64."""
    return make_context()


@pytest.fixture(scope="session")
def peer():
    """Mesa's llvmpipe in another process. A test that asks for it is skipped where it is absent."""
    if not os.environ.get("MESA_PREFIX"):  # a system's own Mesa may be old enough to differ
        pytest.skip("MESA_PREFIX is not set; benchmarks/peer.sh installs llvmpipe and sets it")
    from tests.differential.peer import Peer, Unavailable

    try:
        process = Peer()
    except Unavailable as reason:
        pytest.skip(f"llvmpipe is not installed ({reason})")
    yield process
    process.close()

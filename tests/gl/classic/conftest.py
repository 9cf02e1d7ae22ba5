import pytest

from softgl.jit import stubs


@pytest.fixture(params=["python", "native"])
def either_way(request, monkeypatch):
    """Runs a test with the per-vertex calls left to Python, then with the stubs' machine code."""
    stubs.load()
    if request.param == "python":
        stubs.disarm()
        monkeypatch.setattr(stubs, "arm", lambda registers: None)

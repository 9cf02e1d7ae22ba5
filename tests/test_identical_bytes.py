import os
import platform
import subprocess
import sys

import pytest

import softgl
from tests import hashed_scenes


def check_elsewhere(**environment):
    command = [sys.executable, "-m", "tests.hashed_scenes"]
    folder = hashed_scenes.HASHES.parents[1]
    return subprocess.run(
        command, cwd=folder, env=os.environ | environment, capture_output=True, text=True
    )


@pytest.mark.parametrize("threads", [1, 2, 7])
def test_on_any_number_of_threads(threads):
    softgl.set_threads(threads)
    try:
        assert hashed_scenes.hashes() == hashed_scenes.stored()
    finally:
        softgl.set_threads(None)


@pytest.mark.skipif(platform.machine() not in ("x86_64", "AMD64"), reason="these are x86 CPUs")
@pytest.mark.parametrize("cpu", ["x86-64", "haswell"])
def test_on_other_cpus(cpu):
    done = check_elsewhere(SOFTGL_CPU=cpu)
    if "this machine can run" in done.stderr:
        pytest.skip(f"this machine cannot run code for {cpu}")
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("name", ["SOFTGL_THREADS", "SOFTGL_CPU"])
def test_a_bad_setting_is_named(name):
    message = check_elsewhere(**{name: "plenty"}).stderr.splitlines()[-1]
    assert name in message
    assert "plenty" in message

"""A virtual screen of the tests' own, with programs on it that xdotool types into."""

import os
import queue
import shutil
import subprocess
import sys
import threading
import time

import numpy as np
import pytest
from PIL import ImageGrab, features

from tests.examples import ROOT

PATIENCE = 120  # seconds; only a failing test waits this long


class Desktop:
    def __init__(self, display, folder):
        self.display, self._folder = display, folder
        hidden = "DISPLAY", "WAYLAND_DISPLAY", "XDG_SESSION_TYPE"
        self.env = {name: value for name, value in os.environ.items() if name not in hidden}
        self.env |= {"PYTHONPATH": str(ROOT), "XDG_RUNTIME_DIR": str(folder)}
        if display:
            self.env["DISPLAY"] = display
        self.process, self.heard = None, []

    def start(self, *arguments):
        self.process = subprocess.Popen(
            [sys.executable, "-u", *arguments], cwd=self._folder, env=self.env, text=True,
            stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
        )  # fmt: skip
        self._lines = queue.Queue()
        threading.Thread(target=self._listen, args=(self.process, self._lines), daemon=True).start()

    def expect(self, text):
        """Wait for a line of the program's output that holds `text`."""
        while (line := self._lines.get(timeout=PATIENCE)) is not None:
            self.heard.append(line)
            if text in line:
                return line
        pytest.fail(f"the program ended without saying {text!r}:\n{''.join(self.heard)}")

    def finish(self):
        """The exit status, and what the program has said since the last `expect`."""
        status = self.process.wait(PATIENCE)
        return status, "".join(iter(self._lines.get, None))

    def run(self, *command):
        done = subprocess.run(
            map(str, command), env=self.env, capture_output=True, timeout=PATIENCE, check=True
        )
        return done.stdout.decode().strip()

    def focus(self, title):
        """Put the window in the top left corner, under the pointer."""
        window = self.run("xdotool", "search", "--sync", "--onlyvisible", title)
        self.run("xdotool", "windowmove", window, 0, 0, "mousemove", 5, 5, "windowfocus", window)
        return window

    def await_screen(self, wanted):
        """Wait until the screen, as an RGB array, satisfies `wanted`."""
        deadline = time.monotonic() + PATIENCE
        while not wanted(np.asarray(ImageGrab.grab(xdisplay=self.display))):
            assert self.process.poll() is None, self.finish()
            assert time.monotonic() < deadline, "the screen never showed it"
            time.sleep(0.02)

    @staticmethod
    def _listen(process, lines):
        with process.stdout:
            for line in process.stdout:
                lines.put(line)
        lines.put(None)

    def stop(self):
        if self.process:
            self.process.kill()
            self.process.wait()


@pytest.fixture
def desktop(tmp_path, request):
    """Its pixels have 24 bits, or as many as an indirect parameter says."""
    needs = shutil.which("Xvfb"), shutil.which("xdotool"), features.check("xcb")
    if not all(needs):
        pytest.skip("needs Xvfb and xdotool")
    command = [
        "Xvfb",
        "-displayfd",
        "1",
        "-screen",
        "0",
        f"1000x600x{getattr(request, 'param', 24)}",
        "-nolisten",
        "tcp",
        "-noreset",
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        made = Desktop(f":{server.stdout.readline().decode().strip()}", tmp_path)
        yield made
        made.stop()
        server.terminate()


@pytest.fixture
def no_desktop(tmp_path):
    if sys.platform != "linux":
        pytest.skip("this system always has a display")
    made = Desktop(None, tmp_path)
    yield made
    made.stop()

"""`softgl run` is `python`, as far as the program can tell."""

import pytest

from tests.dropin.running import output, python, run, write

ABOUT = """
import atexit, pickle, sys
class Own: pass
print(sys.argv, sys.path[0], __name__, __file__, __spec__ and __spec__.name)
atexit.register(lambda: print(pickle.loads(pickle.dumps(Own())).__class__))
"""
PROGRAMS = {
    "arguments": ABOUT,
    "a status": "import sys; sys.exit(7)",
    "a message": "raise SystemExit('no')",
    "an exception": "def f():\n    raise ValueError('mine')\nf()",
    "an interrupt": "raise KeyboardInterrupt",
    "a syntax error": "x = = 1",
    "a warning": "import warnings; warnings.warn('mine')",
    "a hook": "import sys; sys.excepthook = lambda *a: print(a[2].tb_lineno); 1 / 0",
    "a BOM and CRLF": "\ufeff# é\r\nprint(len('é'))\r\n",
    "annotations": "x: int = 1\nprint(__annotations__)",
}


def assert_like_python(folder, *arguments):
    ours, plain = (start(*arguments, cwd=folder) for start in (run, python))
    assert (ours.stdout, ours.stderr) == (plain.stdout, plain.stderr)
    assert ours.returncode == plain.returncode


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_script(tmp_path, name):
    write(tmp_path / "sub" / "script.py", PROGRAMS[name])
    assert_like_python(tmp_path, "sub/script.py", "--", "-m", "--help", "-o", "two words")


@pytest.mark.parametrize("start", [("-m", "package"), ("package",), ("-m", "absent")])
def test_a_module_or_a_folder(tmp_path, start):
    write(tmp_path / "package" / "__main__.py", ABOUT + "raise ValueError")
    assert_like_python(tmp_path, *start, "-h", "--frames")


@pytest.mark.parametrize(("arguments", "cause"), [((), "name a script"), (("no.py",), "no.py")])
def test_a_missing_script(arguments, cause):
    done = run(*arguments)
    assert done.returncode == 2
    (line,) = done.stderr.splitlines()
    assert cause in line


def test_a_native_library_is_warned_of(tmp_path):
    write(tmp_path / "open3d.py", "")
    done = run(write(tmp_path / "script.py", "import open3d"))
    assert "Open3D calls OpenGL from native code" in done.stderr
    assert done.returncode == 0


@pytest.fixture
def stand_in(tmp_path):
    """A folder with just enough of glcontext for its adapter."""
    write(tmp_path / "glcontext.py", "default_backend = None")
    return tmp_path


def test_workers_get_softgl(stand_in):
    script = """
        import multiprocessing, subprocess, sys

        def backend():
            import glcontext
            return glcontext.default_backend().__module__.partition(".")[0]

        if __name__ == "__main__":
            import softgl
            softgl.install()
            softgl.install()
            for method in multiprocessing.get_all_start_methods():
                with multiprocessing.get_context(method).Pool(1) as pool:
                    print(pool.apply(backend), flush=True)
            subprocess.run([sys.executable, "-c", "import script; print(script.backend())"])
    """
    lines = output(python(write(stand_in / "script.py", script), cwd=stand_in)).split()
    assert len(lines) >= 2
    assert set(lines) == {"softgl"}


def test_a_worker_still_runs_its_own_sitecustomize(tmp_path):
    write(tmp_path / "site" / "sitecustomize.py", "print('own')")
    script = "import subprocess, sys; subprocess.run([sys.executable, '-c', 'print(1)'])"
    done = run(write(tmp_path / "script.py", script), PYTHONPATH=str(tmp_path / "site"))
    assert sorted(output(done).split()) == ["1", "own", "own"]
    assert not done.stderr


def test_install_says_which_import_came_first(tmp_path):
    write(tmp_path / "OpenGL" / "platform.py", "")
    write(tmp_path / "pyrender.py", "import OpenGL.platform")
    done = python("-c", "import pyrender, softgl; softgl.install()", cwd=tmp_path)
    assert "too late: pyrender was imported first" in done.stderr

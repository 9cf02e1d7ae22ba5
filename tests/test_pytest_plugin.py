from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import softgl.testing.report  # pytester would unload what a run imports first, Pillow included
from softgl.jit import cache
from tests.examples import examples

Image.init()
CACHE = cache.folder()  # pytester moves the home folder

TEST = """
import numpy as np, pytest

def picture(spot=0, width=8):
    pixels = np.full((6, width, 3), 100, np.uint8)
    pixels[2, 3] += spot
    return pixels
"""


class Project:
    """A user's project in a scratch folder."""

    def __init__(self, pytester):
        self.pytester, self.root = pytester, pytester.path

    def write(self, body, module="test_scene"):
        self.pytester.makepyfile(**{module: TEST + body})

    def check(self, arguments):
        self.write(f"def test_it(golden): golden.check({arguments})")

    def run(self, *arguments, fresh_process=False):
        run = self.pytester.runpytest_subprocess if fresh_process else self.pytester.runpytest
        return run("-p", "softgl.pytest_plugin", *arguments)

    def files(self, folder):
        found = (self.root / folder).rglob("*")
        return sorted(p.relative_to(self.root / folder).as_posix() for p in found if p.is_file())


@pytest.fixture
def project(pytester, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(softgl.__file__).parents[1]))
    monkeypatch.setenv("SOFTGL_CACHE_DIR", str(CACHE))
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    monkeypatch.setattr("sys.dont_write_bytecode", True)  # tests are rewritten within a second
    return Project(pytester)


def test_a_golden_is_missing_then_written_then_matched_then_missed(project):
    project.check("picture()")
    result = project.run()
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines(["*no golden image yet; --golden-update writes it"])
    assert project.files("golden_images") == []

    project.run("--golden-update").assert_outcomes(passed=1)
    assert project.files("golden_images") == ["test_scene/test_it.png"]
    project.run().assert_outcomes(passed=1)
    assert project.files("golden_failures") == []

    project.check("picture(spot=3)")
    result = project.run()
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines(["*1 of 48 pixels differ by more than 0 levels*difference is 3"])
    evidence = project.files("golden_failures")
    roles = "actual", "difference", "expected"
    assert evidence == ["report.html", *(f"test_scene/test_it.{role}.png" for role in roles)]
    for file in evidence:
        assert str(project.root / "golden_failures" / file) in result.stdout.str()
    difference = np.asarray(Image.open(project.root / "golden_failures" / evidence[2]))
    assert np.argwhere(difference[..., 0] == 255).tolist() == [[2, 3]]


@pytest.mark.parametrize(
    ("arguments", "passes"),
    [
        ("picture(spot=3), levels=3", True),
        ("picture(spot=3), levels=2", False),
        ("picture(spot=90), pixels=1", True),
        ("picture(width=9), pixels=1000", False),
    ],
)
def test_update_writes_only_what_fails(project, arguments, passes):
    project.check("picture()")
    project.run("--golden-update")
    golden = project.root / "golden_images/test_scene/test_it.png"
    Image.open(golden).convert("L").save(golden)  # as an optimiser would
    optimised = golden.read_bytes()
    project.check(arguments)
    assert (project.run().ret == 0) == passes
    project.run("--golden-update").assert_outcomes(passed=1)
    assert (golden.read_bytes() == optimised) == passes


def test_a_damaged_golden_fails_and_can_be_rewritten(project):
    project.check("picture()")
    project.run("--golden-update")
    golden = project.root / "golden_images/test_scene/test_it.png"
    golden.write_bytes(golden.read_bytes()[:45])
    project.run().stdout.fnmatch_lines(["*the golden image is damaged*"])
    project.run("--golden-update")
    project.run().assert_outcomes(passed=1)


def test_an_interrupted_update_keeps_the_old_golden(project, monkeypatch):
    def half_write(image, file, kind):
        Path(file).write_bytes(b"\x89PNG")
        raise OSError("disk full")

    project.check("picture()")
    project.run("--golden-update")
    project.check("picture(spot=1)")
    with monkeypatch.context() as patch:
        patch.setattr(Image.Image, "save", half_write)
        project.run("--golden-update").assert_outcomes(failed=1)
    assert project.files("golden_images") == ["test_scene/test_it.png"]
    project.check("picture()")
    project.run().assert_outcomes(passed=1)


def test_a_second_picture_of_one_name_is_held_to_the_first(project):
    project.write("def test_it(golden):\n  for spot in 0, 1: golden.check(picture(spot), 'a')")
    project.run("--golden-update").stdout.fnmatch_lines(["*already checked a picture named 'a'"])


def test_workers_share_the_folders_and_one_report(project):
    project.pytester.makeini("[pytest]\ngolden_dir = refs\ngolden_failures_dir = out")
    body = """
@pytest.mark.parametrize("name", ["../../up", "<script>alert(1)</script>"])
def test_it(golden, name):
    golden.check(picture(len(name) + {0}))
    golden.check(picture({0}))
    golden.check(picture(2 * {0}), name)
"""
    project.write(body.format(1), "test_one")
    project.write(body.format(2), "test_two")
    project.run("--golden-update").assert_outcomes(passed=4)
    assert len(project.files("refs")) == len(list(project.root.parent.rglob("refs/**/*.png"))) == 12
    project.write(body.format(3), "test_two")
    result = project.run("-p", "xdist.plugin", "-n", "2", "--golden-unused", fresh_process=True)
    result.assert_outcomes(passed=2, failed=2)
    result.stdout.fnmatch_lines(["no unused golden images"])
    report = (project.root / "out/report.html").read_text()
    assert report.count("<img") == 6
    assert "<script>" not in report
    assert "test_two.py::test_it[&lt;script&gt;alert(1)&lt;/script&gt;]" in report


@pytest.mark.parametrize(
    ("arguments", "unused"),
    [
        ([], ["test_gone/test_a", "test_scene/test_a+old", "test_scene/test_removed"]),
        (["-k", "test_a"], ["test_gone/test_a", "test_scene/test_a+old"]),
        (["test_other.py"], ["test_gone/test_a"]),
    ],
)
def test_only_goldens_known_to_be_unused_are_listed(project, arguments, unused):
    one = "def test_{}(golden): golden.check(picture(), {!r})\n".format
    project.write(one("a", "old") + one("removed", None) + one("skipped", None))
    project.write(one("a", None), "test_gone")
    project.write(one("b", None), "test_other")
    project.run("--golden-update")
    (project.root / "test_gone.py").unlink()
    project.write(one("a", "new") + "@pytest.mark.skip\n" + one("skipped", None))
    lines = project.run("--golden-update", "--golden-unused", *arguments).outlines
    folder = project.root / "golden_images"
    assert [line for line in lines if line.startswith("unused")] == [
        f"unused: {folder / name}.png" for name in unused
    ]


def test_a_project_that_does_not_use_it_pays_nothing(project):
    project.pytester.makepyfile(
        "import sys\n"
        "def test_it():\n"
        "  assert not {'numpy', 'PIL', 'softgl.gl', 'softgl.testing'} & set(sys.modules)"
    )
    result = project.run(fresh_process=True)
    result.assert_outcomes(passed=1)
    assert "golden images" not in result.stdout.str()
    assert not list(project.root.glob("golden*"))


def test_the_manuals_examples_run(project):
    project.write("\n".join(examples("golden-images.md")))
    project.run("--golden-update", fresh_process=True).assert_outcomes(passed=1)
    sky = Image.open(project.root / "golden_images/test_scene/test_sky.png")
    assert np.abs(np.subtract(sky, [0.3 * 255, 0.5 * 255, 0.9 * 255])).max() <= 0.5

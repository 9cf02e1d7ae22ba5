"""The pages whose examples need no setting up; other tests run the others'."""

import re
import subprocess
import sys

import pytest

from tests.examples import ROOT, examples

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]


@pytest.mark.parametrize("page", ["../README.md", "gl.md", "classic-gl.md", "existing-programs.md"])
def test_the_examples_save_a_picture(page, tmp_path, monkeypatch):
    source = "\n".join(examples(page))
    if "from OpenGL" in source:
        pytest.importorskip("OpenGL")
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    subprocess.run([sys.executable, "-W", "error", "-c", source], cwd=tmp_path, check=True)
    assert list(tmp_path.glob("*.png"))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text("utf-8"), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []

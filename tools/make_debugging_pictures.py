"""Run the walk-through in docs/debugging.md, and photograph its page. Needs chromium on PATH."""

import contextlib
import shutil
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from softgl import cli
from tests.examples import ROOT, examples

IMAGES = ROOT / "docs" / "images"


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        Path("ball.py").write_text(script := "".join(examples("debugging.md")))
        exec(compile(script, "ball.py", "exec"), {})
        cli.main(["inspect", "ball.sgc"])
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page(viewport={"width": 1320, "height": 1260})
            page.goto(Path("ball.html").absolute().as_uri())
            for view in "depth", "overdraw", "wireframe", "colour":
                page.get_by_role("button", name=view, exact=True).click()
                page.wait_for_selector(f'canvas[data-shows$="{view}"]')
                page.locator("canvas").screenshot(path=IMAGES / f"inspect-{view}.png")
            page.get_by_text("float diffuse").hover()
            page.screenshot(path=IMAGES / "inspect.png")


if __name__ == "__main__":
    main()

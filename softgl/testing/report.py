"""The HTML page that shows a run's failed golden checks."""

from __future__ import annotations

import re
from html import escape
from pathlib import Path
from urllib.parse import quote, unquote

from softgl.kit.files import replacing
from softgl.testing.golden import REPORT_NAME, Check

_TITLE = '<!doctype html><meta charset="utf-8"><title>Golden images that failed</title>'
_HEAD = """
<style>
body { font: 15px system-ui, sans-serif; margin: 2em; color-scheme: light dark }
h2 { font: bold 1.1em ui-monospace, monospace; margin: 2em 0 0; overflow-wrap: anywhere }
div { display: grid; grid-template-columns: repeat(3, 1fr); gap: 1em }
figure { margin: 0 }
img { width: 100%; image-rendering: pixelated;
      background: repeating-conic-gradient(#999 0 25%, #ccc 0 50%) 0 0 / 16px 16px }
</style>
<h1>Golden images that failed</h1>
<p>In a difference, red is beyond the tolerance and blue within it.
Accept the new pictures with <code>pytest --golden-update</code>.
"""


def write_report(failed: list[Check], folder: Path) -> Path:
    """Write the page beside the pictures that the checks left in `folder`; returns its path."""
    sections = [_section(check) for check in sorted(failed, key=lambda check: check["golden"])]
    with replacing(folder / REPORT_NAME) as scratch:
        scratch.write_text(_TITLE + _HEAD + "".join(sections), "utf-8", "backslashreplace")
    return folder / REPORT_NAME


def remove_stale(failed: list[Check], folder: Path) -> None:
    """Remove an earlier run's report and the pictures it shows, unless this run rewrote them."""
    report = folder / REPORT_NAME
    page = report.read_text("utf-8", "replace") if report.is_file() else ""
    if _TITLE not in page:
        return
    shown = {folder / unquote(link) for link in re.findall('<img src="([^"]+)"', page)}
    fresh = {folder / file for check in failed for file in check["evidence"].values()}
    for stale in shown.intersection(folder.rglob("*.png")) - fresh:
        stale.unlink()
    report.unlink()


def _section(check: Check) -> str:
    figures = "".join(
        f'<figure><a href="{quote(file)}"><img src="{quote(file)}" alt="{role}"></a>'
        f"<figcaption>{role}</figcaption></figure>"
        for role, file in check["evidence"].items()
    )
    return (
        f"<h2>{escape(check['test'])}</h2>\n"
        f"<p><code>{escape(check['golden'])}</code>: {escape(check['problem'] or '')}\n"
        f"<div>{figures}</div>\n"
    )

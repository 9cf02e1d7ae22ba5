"""The code in the manual."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[1]


def examples(page, language="python"):
    text = (ROOT / "docs" / page).read_text("utf-8")
    found = re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)
    assert found, f"{page} has no {language} example"
    return found

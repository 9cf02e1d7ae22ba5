"""Where a test's golden images lie. Stored goldens depend on these names: never change them."""

from __future__ import annotations

import hashlib
import re
from pathlib import PurePosixPath

_LONGEST = 60


def module_folder(test_id: str) -> PurePosixPath:
    """`tests/test_a.py::test_b` keeps its goldens in `tests/test_a`."""
    module = test_id.partition("::")[0].removesuffix(".py")
    return PurePosixPath(*(_safe(part) for part in module.split("/")))


def stem_of(test_id: str) -> PurePosixPath:
    """`tests/test_a.py::TestB::test_c[d]` is `tests/test_a/TestB.test_c[d]`."""
    name, bracket, parameters = test_id.partition("::")[2].partition("[")
    stem = _safe(name.replace("::", "."))
    if bracket:
        stem += f"[{_safe_in_any_case(parameters.rpartition(']')[0])}]"
    return module_folder(test_id) / stem


def golden_path(test_id: str, name: str | None, number: int) -> PurePosixPath:
    """The file for a test's picture called `name`, or else for its `number`th unnamed one."""
    if name is not None:
        label = f"+{_safe_in_any_case(name)}"
    else:
        label = f"++{number}" if number > 1 else ""
    return PurePosixPath(f"{stem_of(test_id)}{label}.png")


def owner_of(golden: PurePosixPath) -> PurePosixPath:
    """The `stem_of` the test that a golden belongs to."""
    return golden.with_name(golden.stem.partition("+")[0] or golden.stem)


def _safe(text: str, readable: str | None = None) -> str:
    """One part of a path on any system. Where that alters the text, a hash keeps it distinct."""
    safe = re.sub(r"[^A-Za-z0-9_.-]|^\.|\.$", "_", readable or text)[:_LONGEST]
    if safe and safe == text:
        return safe
    return f"{safe}~{hashlib.sha256(text.encode(errors='backslashreplace')).hexdigest()[:8]}"


def _safe_in_any_case(text: str) -> str:
    """macOS and Windows take `[a]` and `[A]` for one file."""
    return _safe(text, text.lower())

"""Finding the golden images that no test uses, even from a run of only some tests."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path, PurePosixPath

from softgl.testing import names


def unused_goldens(
    folder: Path,
    used: set[str],
    passed: dict[str, bool],
    seen_whole: Callable[[PurePosixPath], bool],
) -> list[Path]:
    """The pictures in `folder` that this run shows to be unused.

    `passed` has the id of each test that ran, and of each module that could not be collected.
    `seen_whole` tells whether the run would have met every test that keeps goldens in a subfolder.
    """
    tests = {names.stem_of(test): ok for test, ok in passed.items() if "::" in test}
    broken = {names.module_folder(module) for module in passed if "::" not in module}

    def is_unused(golden: PurePosixPath) -> bool:
        if str(golden) in used or broken.intersection(golden.parents):
            return False
        # A test that failed or was skipped may have stopped short of its checks.
        return tests.get(names.owner_of(golden), seen_whole(golden.parent))

    return [
        path
        for path in sorted(folder.rglob("*.png"))
        if is_unused(PurePosixPath(path.relative_to(folder).as_posix()))
    ]

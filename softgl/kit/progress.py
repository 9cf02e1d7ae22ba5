"""A progress bar, where somebody is there to see it."""

from __future__ import annotations

import sys
from collections.abc import Iterable
from typing import TypeVar

from tqdm import tqdm

T = TypeVar("T")


def in_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


def progress(frames: Iterable[T], label: str, count: int) -> tqdm[T]:
    hidden = not (in_notebook() or sys.stderr.isatty())
    return tqdm(frames, label, count, unit="frame", disable=hidden)

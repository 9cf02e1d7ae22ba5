"""Reading text files, and writing a file whole or not at all."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

StrPath = str | os.PathLike[str]


@contextmanager
def replacing(path: StrPath) -> Iterator[Path]:
    """Yields a scratch file, which takes the place of `path` only if the block succeeds."""
    target = Path(path).resolve()
    scratch = target.with_name(f".{os.urandom(6).hex()}.partial")
    try:
        scratch.touch()
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None
    try:
        yield scratch
        scratch.replace(target)
    finally:
        scratch.unlink(missing_ok=True)


def read_text(path: StrPath) -> str:
    """Source text, with Unix line ends. Stray bytes, as in an old file's comments, do no harm."""
    text = Path(path).read_text("utf-8-sig", "replace")
    if "\0" in text:
        raise ValueError(f"{path}: this is not UTF-8 text; if it is UTF-16, save it as UTF-8")
    return text

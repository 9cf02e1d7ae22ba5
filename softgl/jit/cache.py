"""The one disk cache, for everything that is compiled.

Entries are named by a digest of what they were made from, never by paths or times, so they
outlive a reinstall. Each carries a checksum, because loading a damaged object aborts the process.
"""

from __future__ import annotations

import contextlib
import functools
import hashlib
import os
from collections.abc import Callable, Iterator
from pathlib import Path

import platformdirs

_PACKAGE = Path(__file__).parents[1]
_CHECKSUM_BYTES = 32


def folder() -> Path:
    return Path(os.environ.get("SOFTGL_CACHE_DIR") or platformdirs.user_cache_dir("softgl"))


@functools.cache
def source_digest(*patterns: str) -> str:
    """A digest of the package's files that match these glob patterns, such as "units/*.py"."""
    digest = hashlib.sha256()
    for pattern in patterns:
        for path in sorted(_PACKAGE.glob(pattern)):
            digest.update(path.read_bytes())
    return digest.hexdigest()


def _path(kind: str, key: object) -> Path:
    return folder() / f"{kind}-{hashlib.sha256(repr(key).encode()).hexdigest()[:40]}"


def read(kind: str, key: object) -> bytes | None:
    """The entry for `key`, whose `repr` must say everything that the entry depends on."""
    try:
        stored = _path(kind, key).read_bytes()
    except OSError:
        return None
    checksum, content = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
    return content if hashlib.sha256(content).digest() == checksum else None


def _make_folder() -> None:
    folder().mkdir(mode=0o700, parents=True, exist_ok=True)


def write(kind: str, key: object, content: bytes) -> None:
    """Store an entry, whole or not at all. A cache that cannot be written only costs time."""
    path = _path(kind, key)
    partial = path.with_suffix(f".{os.urandom(8).hex()}.partial")
    with contextlib.suppress(OSError):
        _make_folder()
        try:
            partial.write_bytes(hashlib.sha256(content).digest() + content)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)


@contextlib.contextmanager
def _only_maker(kind: str, key: object) -> Iterator[None]:
    import filelock  # slow to import, and a warm process never needs it

    # Entries share a few lock files, which are never deleted: deleting one would race.
    lock = filelock.FileLock(folder() / f"{_path(kind, key).name[: len(kind) + 2]}.lock")
    with contextlib.ExitStack() as held:
        with contextlib.suppress(OSError):
            _make_folder()
            held.enter_context(lock)
        yield


def fetch(kind: str, key: object, make: Callable[[], bytes]) -> bytes:
    """The entry for `key`, made first if need be. Of several processes, one makes it.

    `make` must not fetch another entry of the same kind.
    """
    content = read(kind, key)
    if content is None:
        with _only_maker(kind, key):
            content = read(kind, key)
            if content is None:
                content = make()
                write(kind, key, content)
    return content
